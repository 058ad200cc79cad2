"""The commands as a person uses them, on a pseudo-terminal."""

import os
import select
import threading

import pytest

from tests.support.product import eventually
from tests.support.scripted import Say, call

pty = pytest.importorskip("pty", reason="needs pseudo-terminals")


class Terminal:
    def __init__(self, gillie, *arguments):
        gillie.env |= {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self._end, theirs = pty.openpty()
        self.process = gillie.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
        self._unread = b""

    def expect(self, text):
        def arrived():
            while select.select([self._end], [], [], 0)[0]:
                self._unread += os.read(self._end, 65_536)
            return text.encode() in self._unread

        eventually(arrived)
        self._unread = self._unread.partition(text.encode())[2]

    def type(self, keys):
        os.write(self._end, keys.encode())


@pytest.mark.parametrize(("keys", "status", "kept"), [("y\r", 0, False), ("n\r", 0, True), ("\r", 3, True)])
def test_ask_puts_an_approval_on_the_spot(gillie, model, keys, status, kept):
    (gillie.workspace / "a").write_text("x")
    model.say(call("delete_file", path="a"))
    terminal = Terminal(gillie, "ask", "delete a")
    terminal.expect("Needs your yes: Delete a")
    terminal.expect("Allow?")
    terminal.type(keys)
    assert (terminal.process.wait(20), (gillie.workspace / "a").exists()) == (status, kept)


def test_chat_streams_stops_and_approves(gillie, model):
    (gillie.workspace / "a").write_text("x")
    model.say(Say("Thinking forever", hold=threading.Event()), call("delete_file", path="a"), "It is gone.")
    terminal = Terminal(gillie, "chat")
    for expected, keys in [
        ("Ctrl-D leaves", "/help\r"),
        ("/clear", "hello\r"),
        ("Thinking", "\x03"),
        ("Stopped before", "delete a\r"),
        ("Answer with /approve", "/approve\r"),
        ("It is gone.", "\x04"),
    ]:
        terminal.expect(expected)
        terminal.type(keys)
    assert (terminal.process.wait(20), (gillie.workspace / "a").exists()) == (0, False)
