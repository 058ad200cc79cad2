"""A conversation in the terminal. The prompt stays open while Gillie works, to steer or stop it."""

import asyncio
import contextlib

from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import patch_stdout

from gillie.agent.feed import Fault, Piece
from gillie.app import App
from gillie.cli.screen import DIM, RED, Screen, card, is_receipt, styled
from gillie.cli.talk import BY, Conversation
from gillie.cli.terminal import interactive, one_line, opened, plain
from gillie.core.charters import whole
from gillie.core.errors import GillieError
from gillie.core.events import MAIN, Event, RunWaiting
from gillie.desk import actions, approvals, devices, views
from gillie.devices.tables import DevicesChanged

HELP = "Type at any time to steer. /stop or Ctrl-C stops the work, and /quit or Ctrl-D leaves."
MORE_HELP = "/approve and /deny answer a request, and /clear makes the model start afresh."


async def chat(*, conversation: Conversation = MAIN) -> None:
    """Talk in the terminal."""
    if not interactive():
        raise GillieError("gillie chat needs a terminal: in a script, use gillie ask.")
    async with opened() as app, devices.connected(app):
        with patch_stdout(raw=True):
            await Chat(app, app.conversations.open(conversation)).run()


class Chat:
    def __init__(self, app: App, conversation: str) -> None:
        self._app, self._conversation = app, conversation
        self._line = ""  # the unfinished line of a reply, which is drawn as a part of the prompt
        self._session: PromptSession[str] = PromptSession(erase_when_done=True)
        self._screen = Screen(stream=True, write=self._write, note=print)
        self._shown: set[str] = set()

    async def run(self) -> None:
        print(styled(HELP, DIM))
        self._show_approvals()
        watcher = asyncio.create_task(self._watch(self._app.journal.head()))
        self._app.runner.start(self._conversation)
        try:
            while (text := await self._read()) not in ("/quit", "/exit"):
                if text == "/help":
                    print(styled(f"{HELP}\n{MORE_HELP}", DIM))
                elif text:
                    await self._send(text)
        finally:
            watcher.cancel()
        if self._working():
            print(styled("The work is not finished: gillie resume carries it on.", DIM))

    def _working(self) -> bool:
        run = self._app.conversations.open_run(self._conversation)
        return run is not None and run.status == "running"

    async def _read(self) -> str:
        try:
            return (await self._session.prompt_async(self._prompt)).strip()
        except KeyboardInterrupt:
            return "/stop" if self._app.conversations.open_run(self._conversation) else ""
        except EOFError:
            return "/quit"

    def _prompt(self) -> str:
        return (f"{self._line}\n" if self._line else "") + ("… " if self._working() else "> ")

    async def _send(self, text: str) -> None:
        print(f"> {plain(text)}")
        try:
            run = await actions.say(self._app, self._conversation, text, BY)
            if found := self._app.conversations.find_run(run):
                self._app.runner.start(found.conversation)
        except GillieError as error:
            print(styled(f"{plain(str(error))} (The up arrow brings your text back.)", RED))

    async def _watch(self, after: int) -> None:
        async with contextlib.aclosing(self._app.runner.feed.follow(after)) as items:
            async for item in items:
                if isinstance(item, Event) and item.type == DevicesChanged.type:
                    self._show_approvals()
                if item is None or whole(item.conversation) != self._conversation:
                    continue
                if isinstance(item, Fault):
                    print(styled(one_line(item.text, 500), RED))
                    continue
                if item.conversation == self._conversation or is_receipt(item):
                    self._screen.show(item)
                if not isinstance(item, Piece) and isinstance(item.payload, RunWaiting):
                    self._show_approvals()
                self._session.app.invalidate()

    def _write(self, text: str) -> None:
        lines, newline, self._line = (self._line + text).rpartition("\n")
        if newline:
            print(lines)

    def _show_approvals(self) -> None:
        waiting = approvals.waiting(self._app, self._conversation)
        for approval in (
            views.approval(self._app, each) for each in waiting if each.asked.id not in self._shown
        ):
            self._shown.add(approval["id"])
            name = f" {approval['id']}" if len(waiting) > 1 else ""
            lasting = f", /approve{name} conversation, /approve{name} always" if approval["reach"] else ""
            print(f"{card(approval)}\n  Answer with /approve{name}{lasting} or /deny{name}")
