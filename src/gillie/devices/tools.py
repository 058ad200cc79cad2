"""Other devices as tools. A home that is not paired has none of these, and loads none of their code."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gillie.core.actions import Action, Risk
from gillie.core.charters import POSTS, Charter
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Json
from gillie.core.sharing import Returned
from gillie.core.tools import Result, Tool, Wait, tool
from gillie.core.words import brief
from gillie.devices import tables
from gillie.journal.store import Journal

if TYPE_CHECKING:
    from gillie.devices.service import Devices

LIST = "list_tools"
MOST_DESCRIBED = 12
SEND_SECONDS = 120  # a sleeping device may have to be woken first
LONGEST_ARGUMENTS = 1_000_000  # characters


def everywhere(tools: Iterable[Tool]) -> list[Tool]:
    return [replace(each, everywhere=True) for each in tools]


def is_lent(tool: Tool) -> bool:
    """Whether another device may call it. What works alike on every device is done by the caller itself."""
    return not (tool.plumbing or tool.everywhere) and bool({"chat", "device"} & set(tool.posts))


class Abroad:
    """See `core.sharing.Abroad`."""

    def __init__(
        self, journal: Journal, devices: Callable[[], "Devices"], labels_of: Callable[[Path], Labels]
    ) -> None:
        self._journal, self._devices, self._labels_of = journal, devices, labels_of
        self._names: str | None = None
        self._tools: Sequence[Tool] = ()
        self.has_files = True  # to send, and a workspace to receive them in

    def supply(self) -> Sequence[Tool]:
        if (names := tables.peers(self._journal)) != self._names:
            self._names, self._tools = names, self._made(names.split()) if names else ()
        return self._tools

    def redirect(self, tool: Tool, device: str) -> Tool:
        return self.stand_in(tool, lambda: device) if is_lent(tool) else tool

    def stand_in(self, tool: Tool, device: Callable[[], str]) -> Tool:
        """To a model it is the same tool, and it runs on that device."""

        async def function(context: Context, **arguments: Any) -> Result:
            return await self._call(context, device(), tool.name, arguments)

        def describe(context: Context, **arguments: Any) -> Action:
            return self._describe(context, device(), tool.name, arguments)

        function.__name__ = tool.name
        shown = {name: getattr(tool, name) for name in ("group", "listed", "labels")}
        moved = Tool(function, describe, untouched=self._untouched, timeout=SEND_SECONDS, **shown)
        vars(moved).update(parameters=tool.parameters, spec=tool.spec)  # some have a schema and no signature
        return moved

    def collect(self, call: str, *, last: bool = False) -> Returned | Wait | None:
        sent = tables.was_sent(self._journal, call)
        return self._devices().calling.collect(call, last=last) if sent else None

    def _made(self, names: list[str]) -> Sequence[Tool]:
        from gillie.devices import files

        cues = f"(?<![@＠])(?:{'|'.join(map(re.escape, names))})"  # after an @, the usual tools do

        def describe(context: Context, device: str, tool: str, arguments: Json | None) -> Action:
            return self._describe(context, device, tool, arguments or {})

        async def on_device(
            context: Context, device: str, tool: str, arguments: dict[str, Any] | None = None
        ) -> Result:
            return await self._call(context, device, tool, arguments or {})

        said = (
            f"Call a tool on another of the owner's devices: {', '.join(names)}. You are on "
            f"{self._devices().roster.me.name}. They have your tools, and {LIST} shows their others."
        )
        caller = Tool(
            on_device,
            describe,
            timeout=SEND_SECONDS,
            description=said,
            untouched=self._untouched,
            cues=cues,
            everywhere=True,
        )
        if not self.has_files:
            return [caller]
        return [
            caller,
            files.sender(self._journal, lambda: self._devices().calling, self._labels_of, cues),
            files.receiver(self._journal),
            self._lister(),
        ]

    def _describe(self, context: Context, device: str, name: str, arguments: Json) -> Action:
        """What it does is for that device's Sentinel to judge. Here it only counts as a change."""
        member = self._devices().calling.callee(device, context.labels)
        if not self._may_use(context, name):
            raise ToolError(f"{brief(name, 60)} is not among your tools here. Do without it.")
        given = json.dumps(arguments, ensure_ascii=False, default=str)
        if len(given) > LONGEST_ARGUMENTS or len(name) > 200:
            raise ToolError(
                f"A call on another device may have {LONGEST_ARGUMENTS:,} characters. Use send_file."
            )
        summary = f"Call {brief(name, 60)} on {member.name}"
        return Action(summary=summary, risk=Risk.WRITE, preview=given, facts={"device": member.seat})

    def _may_use(self, context: Context, name: str) -> bool:
        """A run has no tool elsewhere that it lacks here."""
        parts, reply = self._devices().parts, self._journal.find(context.reply)
        conversations = parts.runner.conversations
        charter = conversations.charter(conversations.run(reply.run)) if reply else Charter()
        known = parts.sentinel.tools.get(name)
        admitted = name == LIST or charter.admits(name, known.posts if known else POSTS)
        return admitted and not parts.sentinel.judge.policy().disables(name)

    async def _call(self, context: Context, device: str, name: str, arguments: Json) -> Result:
        calling = self._devices().calling
        await calling.call(context, calling.callee(device, context.labels), name, arguments)

    def _untouched(self, context: Context, action: Action) -> bool:
        return not tables.was_sent(self._journal, context.key)

    def _lister(self) -> Tool:
        def describe(context: Context, words: str) -> Action:
            return Action(summary="List the tools", risk=Risk.READ)

        @tool(describe, posts=("device",))
        async def list_tools(context: Context, words: str = "") -> Result:
            """The tools that this device lends."""
            lent = filter(is_lent, self._devices().parts.sentinel.judge.tools(Charter()))
            wanted = words.casefold().split()
            found = [e for e in lent if all(w in f"{e.name} {e.spec.description}".casefold() for w in wanted)]
            return Result(_listing(found), NO_LABELS.union(*(each.labels for each in found)))

        return list_tools


def _listing(tools: Sequence[Tool]) -> str:
    if len(tools) > MOST_DESCRIBED:
        return (
            f'{", ".join(each.name for each in tools)}\nFor their arguments, ask again with {{"words": "…"}}.'
        )
    lines = (f"{each.name}: {each.spec.description} {json.dumps(each.spec.parameters)}" for each in tools)
    return "\n".join(lines) or "No tool there has those words."
