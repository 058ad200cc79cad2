"""Commands for MCP servers."""

import asyncio
import contextlib
import getpass
import os
import re
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cyclopts
from cyclopts import Parameter

from gillie.app import App
from gillie.cli import mcp_showing as showing
from gillie.cli.terminal import (
    FAILED,
    JsonFlag,
    interactive,
    opened,
    print_json,
    print_list,
    read_input,
    tell,
)
from gillie.core.errors import GillieError
from gillie.desk import mcp as desk
from gillie.hands.mcp import importing
from gillie.hands.mcp.adding import Access, New
from gillie.hands.mcp.records import Server
from gillie.hands.mcp.service import Servers
from gillie.sentinel.vault import LONGEST_SECRET

mcp = cyclopts.App(name="mcp", help="Connect MCP servers, or be one for other agents.")
mcp.command(
    "gillie.cli.mcp_serve:serve", name="serve", help="Offer memory, agenda and tasks to another agent."
)

Many = Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reach:
    host: Many = ()
    """A site that it may send to and fetch from, with its secrets."""
    download: Many = ()
    """A site that it may only download from, such as a package registry."""
    read: Many = ()
    """A folder that it may read."""
    write: Many = ()
    """A folder that it may change. Its changes are judged, and can be undone."""
    unsandboxed: bool = False
    """Run it outside the sandbox, with your full power over this computer."""
    real_secrets: bool = False
    """Hand it its secrets themselves, and not stand-ins."""

    def access(self) -> Access:
        return Access(
            hosts=self.host,
            downloads=self.download,
            reads=self.read,
            writes=self.write,
            unsandboxed=self.unsandboxed,
            real_secrets=self.real_secrets,
        )


@mcp.default
@mcp.command(name="list")
async def list_servers(*, json: JsonFlag = False) -> None:
    """List the servers, each with its state."""
    async with _opened() as (app, servers):
        rows = [desk.summary(app, each) for each in servers.store.all().values()]
    empty = "No MCP servers yet: add one with gillie mcp add NAME -- COMMAND, or gillie mcp import FILE."
    print_list(rows if json else list(map(showing.row, rows)), showing.COLUMNS, json, empty)


@mcp.command
async def add(
    name: str,
    /,
    *command: str,
    header: Many = (),
    env: Many = (),
    secret: Many = (),
    cwd: str = "",
    sse: bool = False,
    timeout: Annotated[float, Parameter(validator=cyclopts.validators.Number(gt=0, lte=86_400))] = 300,
    reach: Reach | None = None,
    json: JsonFlag = False,
) -> int:
    """Add a server and try it: gillie mcp add NAME -- COMMAND, or gillie mcp add NAME URL.

    Parameters
    ----------
    name
        Its tools are called NAME__TOOL.
    command
        The program and its arguments, after --. Or an address.
    header
        "Name: value", for a remote server. A key in it goes to the vault.
    env
        NAME=VALUE, for a local server. A key goes to the vault.
    secret
        NAME or NAME@HOST: a variable for the vault, from the environment or standard input.
    cwd
        The folder that it starts in.
    sse
        It speaks the older transport, HTTP with SSE.
    timeout
        Seconds for a call.
    """
    url = ""
    if len(command) == 1 and re.match(r"https?://", command[0]):
        url, command = command[0], ()
    new = New(
        name=name,
        command=command,
        url=url,
        cwd=cwd,
        sse=sse,
        seconds=timeout,
        access=(reach or Reach()).access(),
    )
    new = new.model_copy(
        update={"env": _pairs(env, "=", "--env"), "headers": _pairs(header, ":", "--header")}
    )
    named = [each.partition("@") for each in secret]
    secrets = {variable: (os.environ.get(variable) or _value(variable), host) for variable, _, host in named}
    async with opened() as app:
        return _report(app, await desk.add(app, new, Path.cwd(), secrets), json)


@mcp.command(name="import")
async def bring_in(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)], /, *, json: JsonFlag = False
) -> int:
    """Add the servers in another program's settings: mcpServers, or VS Code's servers.

    Parameters
    ----------
    file
        Such as claude_desktop_config.json or .vscode/mcp.json. - is standard input.
    """
    path = None if file == "-" else Path(os.path.expanduser(file))  # noqa: PTH111
    text = importing.read_file(path) if path else read_input(importing.LARGEST)
    async with opened() as app:
        rows = await desk.bring_in(app, text, path)
    print_json(rows) if json else showing.imported(rows)
    return FAILED * all(each["state"] == "skipped" for each in rows)


@mcp.command
async def show(name: str, /, *, json: JsonFlag = False) -> None:
    """Show what a server may reach, its tools, and what has changed in them."""
    async with _opened() as (app, servers):
        found = desk.view(app, servers.store.get(name))
    print_json(found) if json else showing.whole(found)


@mcp.command
async def refresh(name: str, /, *, json: JsonFlag = False) -> int:
    """Start a server anew, and read its tools again."""
    async with _opened() as (app, servers):
        return _report(app, await servers.refresh(name), json)


@mcp.command
async def allow(name: str, /, *, reach: Reach | None = None, json: JsonFlag = False) -> int:
    """Let a local server reach a site or a folder, or leave the sandbox."""
    async with _opened() as (app, servers):
        return _report(app, await servers.allow(name, _some(reach)), json)


@mcp.command
async def disallow(name: str, /, *, reach: Reach | None = None, json: JsonFlag = False) -> None:
    """Take back what you allowed a local server, with the same flags."""
    async with _opened() as (app, servers):
        _report(app, await servers.disallow(name, _some(reach)), json)


@mcp.command(name="secret")
async def set_secret(name: str, variable: str, /, *, host: str = "", json: JsonFlag = False) -> int:
    """Give a server a secret, or a new value for one. It is asked for, or read from standard input.

    Parameters
    ----------
    host
        The only site that it may go to. Without it: any that the server may send to.
    """
    async with _opened() as (app, servers):
        servers.store.get(name)
        return _report(app, await servers.set_secret(name, variable, _value(variable), host), json)


@mcp.command(name="read-only")
async def read_only(
    name: str, /, *tools: str, claimed: bool = False, off: bool = False, json: JsonFlag = False
) -> None:
    """Mark tools that change nothing, so that they run without asking.

    Parameters
    ----------
    claimed
        All those that the server itself calls read-only.
    off
        Take the mark away.
    """
    if not (tools or claimed):
        raise GillieError(f"Name the tools, or give --claimed: gillie mcp show {name} lists them.")
    async with _opened() as (app, servers):
        listed = desk.view(app, servers.store.get(name))["tools"]
        seen = {each["name"]: each["digest"] for each in listed if claimed and each["claims_read_only"]}
        found = desk.view(app, servers.mark(name, seen | dict.fromkeys(tools, ""), read_only=not off))
    marked = ", ".join(each["name"] for each in found["tools"] if each["read_only"])
    print_json(found) if json else tell(f"Marked as read-only: {marked or 'none'}.")


@mcp.command
async def accept(name: str, /, *tools: str, json: JsonFlag = False) -> None:
    """Accept tools that are new or changed, or all of them. It prints what it accepts."""
    async with _opened() as (app, servers):
        listed = desk.view(app, servers.store.get(name))["tools"]
        chosen = [e for e in listed if e["change"] and (not tools or {e["name"], e["original"]} & {*tools})]
        seen = dict.fromkeys(tools, "") | {each["name"]: each["digest"] for each in chosen}
        found = desk.view(app, servers.accept(name, seen))
    if json:
        return print_json(found)
    showing.changes(chosen)
    return tell(
        f"Accepted: {', '.join(each['name'] for each in chosen)}." if chosen else "Nothing has changed."
    )


@mcp.command
async def login(name: str, /, *, client_id: str = "", port: int = 0, json: JsonFlag = False) -> int:
    """Sign in to a remote server with a browser.

    Parameters
    ----------
    client_id
        Where the server wants a client that you registered. Its secret, if it has one, is asked for.
    port
        Of the redirect address that you registered.
    """
    from gillie.cli import signing

    async with _opened() as (app, servers):
        secret = _value("Client secret, if it has one") if client_id else ""
        url, pasted = await servers.sign_in(name, client_id, secret, port), asyncio.Queue[str]()
        tell(f"Sign in with a browser:\n{url}")
        tell("If it is on another computer, paste here the address of the page at which it fails to load.")
        signing._open_browser(url)
        following = (asyncio.get_running_loop(), pasted.put_nowait)
        threading.Thread(target=signing._follow_input, args=following, daemon=True).start()
        while not await servers.signed_in(name, 0.5):
            while not pasted.empty():
                try:
                    await servers.signed_in(name, 0, pasted.get_nowait())
                except GillieError as error:
                    tell(str(error))
        return _report(app, servers.store.get(name), json)


@mcp.command
async def logout(name: str, /, *, json: JsonFlag = False) -> None:
    """Sign out of a remote server."""
    async with _opened() as (app, servers):
        found = desk.view(app, await servers.sign_out(name))
    print_json(found) if json else tell(f"Signed out of {name}.")


@mcp.command
async def remove(name: str, /, *, json: JsonFlag = False) -> None:
    """Remove a server, with its secrets, its grants and the files that it kept for itself."""
    async with _opened() as (_, servers):
        await servers.remove(name)
    print_json({"removed": name}) if json else tell(f"Removed {name}.")


@contextlib.asynccontextmanager
async def _opened() -> AsyncIterator[tuple[App, Servers]]:
    async with opened() as app:
        yield app, Servers(app.kit, Path.cwd())


def _report(app: App, server: Server, as_json: bool) -> int:
    found = desk.view(app, server)
    print_json(found) if as_json else showing.tried(found)
    return 0 if found["state"] == "ready" else FAILED


def _some(reach: Reach | None) -> Access:
    if not reach:
        raise GillieError("Say what: --host, --download, --read, --write, --unsandboxed or --real-secrets.")
    return reach.access()


def _pairs(given: Sequence[str], mark: str, flag: str) -> dict[str, str]:
    if not all(mark in each for each in given):  # not quoted, since it may be a key
        raise GillieError(f"{flag} takes a name and a value: write it as 'NAME{mark}VALUE'.")
    return {name.strip(): value for name, _, value in (each.partition(mark) for each in given)}


def _value(variable: str) -> str:
    if interactive():
        with contextlib.suppress(EOFError):
            return getpass.getpass(f"{variable}: ").strip()
    return read_input(4 * LONGEST_SECRET + 4).strip() if sys.stdin else ""
