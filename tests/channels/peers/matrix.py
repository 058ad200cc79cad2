"""Real Synapse. Gillie reaches it through a proxy on loopback, which adds the faults."""

import json
import threading

from gillie.channels.matrix.adapter import Matrix
from tests.channels.peers.base import Peer, Seen
from tests.support.servers import Server
from tests.support.synapse import User

_TYPES = {"picture": "m.image", "file": "m.file", "voice": "m.audio"}


class MatrixPeer(Peer):
    kind, traits = "matrix", Matrix.traits

    def __init__(self, request):
        self.synapse = request.getfixturevalue("synapse")
        self.bot, self.rooms, self.group = User(self.synapse, "gillie"), {}, None
        self.users = {who: User(self.synapse, who) for who in ("owner", "stranger")}
        self.senders = {who: user.id for who, user in self.users.items()}
        self._faults, self._answering = [], threading.Event()
        self._answering.set()
        proxy = Server(self._forward)
        request.addfinalizer(proxy.close)
        request.addfinalizer(self._answering.set)
        self.values = {"server": proxy.url, "user": self.bot.id, "password": self.bot.password}
        self.wrong = self.values | {"password": "not-the-password"}

    def room(self, who="owner"):
        if who not in self.rooms:
            self.rooms[who] = self.users[who].room(self.bot.id, is_direct=True)
        return self.rooms[who]

    def write(self, text, who="owner", reply_to=None, quoted=""):
        content = {"msgtype": "m.text", "body": f"> {quoted}\n\n{text}" if quoted else text}
        if reply_to:
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": reply_to.id}}
        self.users[who].put(self.room(who), content)

    def seen(self, who="owner"):
        return self.seen_in(self.room(who), who)

    def seen_in(self, room, who="owner"):
        events = [each for each in self.users[who].events(room) if each["sender"] == self.bot.id]
        reactions = [each["content"]["m.relates_to"] for each in events if each["type"] == "m.reaction"]
        return [
            Seen(
                each["event_id"],
                each["content"]["body"],
                tuple(one["key"] for one in reactions if one["event_id"] == each["event_id"]),
                self._download(each["content"].get("url")),
            )
            for each in events
            if each["type"] == "m.room.message"
        ]

    def attach(self, name, data, kind):
        owner = self.users["owner"]
        url = owner.request("POST", "media/v3/upload", content=data).json()["content_uri"]
        content = {"msgtype": _TYPES[kind], "body": name, "url": url, "info": {"mimetype": "audio/ogg"}}
        owner.put(self.room(), content | ({"org.matrix.msc3245.voice": {}} if kind == "voice" else {}))

    def press(self, seen, index):
        relation = {"rel_type": "m.annotation", "event_id": seen.id, "key": seen.buttons[index]}
        self.users["owner"].put(self.room(), {"m.relates_to": relation}, "m.reaction")

    def open_group(self, who):
        other = self.users["stranger" if who == "owner" else "owner"]
        self.group = self.users[who].room(other.id, name="Choir")
        other.call("POST", f"rooms/{self.group}/join", {})
        self.users[who].call("POST", f"rooms/{self.group}/invite", {"user_id": self.bot.id})

    def write_in_group(self, text, who, addressed=False):
        mentions = {"user_ids": [self.bot.id] * addressed}
        self.users[who].put(self.group, {"msgtype": "m.text", "body": text, "m.mentions": mentions})

    def seen_in_group(self):
        return self.seen_in(self.group)

    def flood(self, after, seconds):
        self._faults += [None] * after + [seconds]

    def lose_answer(self):
        self._faults.append("lost")

    def hang(self, on):
        self._answering.clear() if on else self._answering.set()

    def revoke(self):
        self.bot.call("POST", "logout/all", {})

    def _download(self, url):
        return url and self.users["owner"].request("GET", f"client/v1/media/download/{url[6:]}").content

    def _forward(self, seen):
        fault = self._faults.pop(0) if self._faults and "/send/m%2Eroom%2Emessage/" in seen.path else None
        if isinstance(fault, int):
            return (
                429,
                {},
                json.dumps({"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": fault * 1000}).encode(),
            )
        headers = {
            name: seen.headers[name] for name in ("Authorization", "Content-Type") if seen.headers[name]
        }
        answer = self.synapse.http.request(seen.method, seen.path, headers=headers, content=seen.body)
        if fault:
            raise ConnectionAbortedError
        if "/sync?" in seen.path:
            self._answering.wait()
        return answer.status_code, {}, answer.content
