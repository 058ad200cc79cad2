"""The tool that sends the owner a file. It exists only while a channel is paired."""

import asyncio
import mimetypes
from collections.abc import Callable
from pathlib import Path

from gillie.channels import answering
from gillie.channels.contract import LARGEST_FILE, Address, ChannelError, File, Part, Unknown
from gillie.channels.events import Link
from gillie.channels.sending import Sender
from gillie.channels.service import Channels
from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.charters import whole
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE, Labels
from gillie.core.records import well_formed
from gillie.core.tools import Result, Tool, tool


def tools(
    channels: Channels, labels_of: Callable[[Path], Labels], scrub: Callable[[str], str]
) -> tuple[Tool, ...]:
    def describe(context: Context, path: str) -> Action:
        file, (link, _) = _file(context, path), _recipient(channels, context)
        return Action(
            summary=well_formed(f"Send you {context.folders.show(file)} on {link.name}"),
            risk=Risk.WRITE,
            # Like a reply, it goes to the owner alone, so what is judged is the read.
            effects=(Effect(kind=Kind.READ, target=well_formed(str(file))),),
        )

    @tool(describe, timeout=150, posts=("chat", "routine", "task"), everywhere=True)
    async def send_to_chat(context: Context, path: str) -> Result:
        """Send the owner a file from the workspace, in their chat app."""
        file, (link, to) = _file(context, path), _recipient(channels, context)
        if why := channels.queue.barred(link, context.labels | labels_of(file) | PRIVATE):
            raise ToolError(f"Not sent. {why}")
        data = await asyncio.to_thread(file.read_bytes)
        if scrub(text := data.decode(errors="replace")) != text:
            raise ToolError("Not sent, since the file holds one of the owner's secrets.")
        media_type = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        part = Part(context.key, file=File(well_formed(file.name), media_type, data))
        try:
            async with channels.opened(link) as adapter:
                await Sender(channels, link, adapter).send(to, part)
        except Unknown as error:
            return Result(f"It may not have arrived. {channels.explain(link, error)}", unknown=True)
        except ChannelError as error:
            raise ToolError(f"Not sent. {channels.explain(link, error)}") from None
        return Result(f"Sent on {link.name}.")

    return (send_to_chat,)


def _file(context: Context, path: str) -> Path:
    file = context.folders.resolve(path)
    if not file.is_relative_to(context.folders.workspace) or context.folders.off_limits(file):
        raise ToolError("Only a file in the workspace can be sent. Copy it there first.")
    if not file.is_file():
        raise ToolError("There is no such file. Check its name.")
    if not 0 < file.stat().st_size <= LARGEST_FILE:
        raise ToolError(f"It is empty, or has over {LARGEST_FILE // 10**6} MB. Tell the owner where it is.")
    return file


def _recipient(channels: Channels, context: Context) -> tuple[Link, Address]:
    """Where the request came from, or else where the outbox goes."""
    reply = channels.journal.find(context.reply)
    ways = [(e.link, e.to) for e in answering.routes(channels) if reply and e.run == whole(reply.run)]
    for link in sorted(channels.all(), key=lambda each: not each.notify) if not ways else ():
        ways += [(link, Address(each.chat, each.sender)) for each in channels.people.owners(link)]
    for link, to in ways:
        carries = link.kind in channels.kinds and channels.kinds.load(link.kind).traits.files
        if carries and channels.people.is_owner(link, to.person):
            return link, to
    raise ToolError("No file can be sent to where the owner is. Tell them where it lies instead.")
