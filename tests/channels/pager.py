"""The service of the manual's example of a plugin's channel."""

import json
import re
import threading

from tests.support.plugins import MANUAL
from tests.support.servers import Server

SOURCE = re.findall(r"(?s)```python\n(.*?)```", MANUAL)[1]
TOKEN = "the-pagers-token"


class Pager:
    def __init__(self):
        self.inbox, self.sent = [], []
        self._news, self._server = threading.Event(), Server(self._answer)
        self.url, self.close = self._server.url, self._server.close

    def write(self, text, sender="ann"):
        self.inbox.append({"id": str(len(self.inbox)), "from": sender, "text": text})
        self._news.set()

    def _answer(self, seen):
        if seen.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, b"{}"
        asked, answer = json.loads(seen.body), {"name": "gillie-7"}
        if seen.path == "/send":
            self.sent.append((asked["to"], asked["text"]))
        elif seen.path == "/inbox":
            self._news.wait(min(asked["wait"], 1))
            self._news.clear()
            inbox = self.inbox[:]
            answer = {"messages": inbox[int(asked["after"] or 0) :], "next": str(len(inbox))}
        return 200, {}, json.dumps(answer).encode()
