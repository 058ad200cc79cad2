"""A stand-in for Feishu's Open Platform, written from its documentation and its SDK's use of the wire."""

import contextlib
import itertools
import json
import re
import select
import socketserver
import threading
import time
from urllib.parse import parse_qsl, urlsplit

from wsproto import ConnectionType, WSConnection, events

from gillie.channels.feishu import frames
from gillie.channels.feishu.frames import Frame
from tests.support.multipart import form_of
from tests.support.servers import Server

APP, SECRET, BOT = "cli_a1b2c3d4e5f60718", "planted-app-secret-0123456789abc", "ou_gillie"
SERVICE = 33554678
PIECE = 700  # bytes, so that most messages come in several


class Failure(Exception):
    def __init__(self, code, status=400, **headers):
        self.answer = status, headers, json.dumps({"code": code, "msg": "refused"}).encode()


def limited(seconds):
    return Failure(99991400, 429, **{"x-ogw-ratelimit-reset": seconds})


class Feishu:
    def __init__(self):
        self.secret, self.tokens, self.lifetime, self.issued = SECRET, set(), 7200, []
        self.hanging, self.crowded = False, False
        self.reads_groups = False  # the permission for all of a group's messages
        self.messages, self.files, self.chats = {}, {}, {}
        self.events, self.acknowledged = [], set()  # the latter has indexes of the former
        self.faults = []  # for the next sends: None, a `Failure` or "lost"
        self.era, self.connections = 0, 0  # a connection ends with its era
        self._numbers, self._uuids, self._tickets, self._time = itertools.count(1), {}, set(), 0
        self.server = Server(self._respond)
        self._sockets = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self._connected)
        self._sockets.daemon_threads = True
        threading.Thread(target=self._sockets.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.era += 1
        self.server.close()
        self._sockets.shutdown()
        self._sockets.server_close()

    def push(self, kind, event):
        header = {"event_id": f"ev{next(self._numbers)}", "event_type": kind, "app_id": APP}
        self.events.append({"schema": "2.0", "header": header, "event": event})

    def write(self, chat, sender, kind, content, mentions=(), pushed=True, **fields):
        """A chat whose id has `group` in it is one."""
        named = [{"key": f"@_user_{n}", "id": one, "name": "Gillie"} for n, one in enumerate(mentions, 1)]
        item = self._keep(
            chat, {"id": sender, "sender_type": "user"}, kind, content, mentions=named, **fields
        )
        if "group" not in chat:
            self.chats[chat] = "p2p"
        elif chat not in self.chats or not (self.reads_groups or BOT in mentions):
            return item
        message = {name: item[name] for name in ("message_id", "chat_id", "create_time", *fields)}
        message |= {"chat_type": self.chats[chat], "message_type": kind, "content": item["body"]["content"]}
        message["mentions"] = [each | {"id": {"open_id": each["id"]}} for each in named]
        if pushed:
            who = {"sender_id": {"open_id": sender}, "sender_type": "user"}
            self.push("im.message.receive_v1", {"sender": who, "message": message})
        return item

    def store(self, sort, data):
        self.files[key := f"{sort}_v3_{next(self._numbers)}"] = data
        return key

    def sent(self, chat):
        return [e for e in list(self.messages.values()) if (e["chat_id"], e["sender"]["id"]) == (chat, APP)]

    def _keep(self, chat, sender, kind, content, **fields):
        self._time = max(self._time + 1, int(time.time() * 1000))
        item = {
            "message_id": f"om_{next(self._numbers)}",
            "chat_id": chat,
            "sender": sender,
            "msg_type": kind,
        }
        text = content if isinstance(content, str) else json.dumps(content)
        item |= {"create_time": str(self._time), "body": {"content": text}, **fields}
        self.messages[item["message_id"]] = item
        return item

    def _respond(self, seen):
        try:
            answer = self._route(seen, urlsplit(seen.path).path, dict(parse_qsl(urlsplit(seen.path).query)))
        except Failure as failure:
            return failure.answer
        return 200, {}, answer if isinstance(answer, bytes) else json.dumps({"code": 0} | answer).encode()

    def _route(self, seen, path, query):
        if path == "/open-apis/auth/v3/tenant_access_token/internal":
            return self._token(json.loads(seen.body))
        if path == "/callback/ws/endpoint":
            return self._endpoint(json.loads(seen.body))
        if (seen.headers["Authorization"] or "").removeprefix("Bearer ") not in self.tokens:
            raise Failure(99991663)
        if path == "/open-apis/bot/v3/info":
            return {"bot": {"activate_status": 2, "app_name": "Gillie", "open_id": BOT}}
        return self._messaging(seen, path, query)

    def _messaging(self, seen, path, query):
        match seen.method, *path.removeprefix("/open-apis/im/v1/").split("/"):
            case "POST", "messages" if query == {"receive_id_type": "chat_id"}:
                return self._send(seen, json.loads(seen.body)["receive_id"])
            case "POST", "messages", name, "reply":
                if self.messages[name].get("deleted"):
                    raise Failure(230011)
                return self._send(seen, self.messages[name]["chat_id"], parent_id=name)
            case "GET", "messages" if query["container_id_type"] == "chat":
                return self._history(query)
            case "GET", "messages", name:
                inside = [each for each in self.messages.values() if each.get("upper_message_id") == name]
                return {"data": {"items": [self.messages[name], *inside]}}
            case "GET", "messages", name, "resources", key:
                if key not in self.messages[name]["body"]["content"] or not key.startswith(query["type"]):
                    raise Failure(234003)
                return self.files[key]
            case "POST", "images" | "files" as sort:
                return self._upload(sort[:-1], form_of(seen))
            case "DELETE", "chats", chat, "members" if query == {"member_id_type": "app_id"}:
                if json.loads(seen.body) != {"id_list": [APP]} or not self.chats.pop(chat, None):
                    raise Failure(232011)
                self.push("im.chat.member.bot.deleted_v1", {"chat_id": chat})
                return {"data": {}}
        raise Failure(99992402)

    def _token(self, given):
        if given != {"app_id": APP, "app_secret": self.secret}:
            raise Failure(10014, 200)
        self.tokens.add(token := f"t-planted{next(self._numbers):08}")
        self.issued.append(token)
        return {"tenant_access_token": token, "expire": self.lifetime}

    def _endpoint(self, given):
        if given != {"AppID": APP, "AppSecret": self.secret}:
            raise Failure(1000040345, 200)
        self._tickets.add(ticket := f"planted-ticket{next(self._numbers):08}")
        query = f"device_id=1&service_id={SERVICE}&ticket={ticket}"
        url = f"ws://127.0.0.1:{self._sockets.server_address[1]}/ws/v2?{query}"
        return {"data": {"URL": url, "ClientConfig": {"PingInterval": 120, "ReconnectCount": -1}}}

    def _history(self, query):
        start, size = int(query.get("page_token", 0)), int(query["page_size"])
        if size > 50:
            raise Failure(99992402)
        items = [
            each
            for each in list(self.messages.values())
            if each["chat_id"] == query["container_id"]
            and int(each["create_time"]) >= int(query["start_time"]) * 1000
        ]
        more = {"has_more": bool(items[start + size :]), "page_token": str(start + size)}
        return {"data": {"items": items[start : start + size], **more}}

    def _upload(self, sort, form):
        data = form[sort]
        if sort == "image" and not (form["image_type"] == "message" and data.startswith(b"\x89PNG")):
            raise Failure(234011)
        if not data or (sort == "file" and not (form["file_type"] == "stream" and form["file_name"])):
            raise Failure(234001)
        return {"data": {f"{sort}_key": self.store(sort, data)}}

    def _send(self, seen, chat, **fields):
        given = json.loads(seen.body)
        if chat not in self.chats:
            raise Failure(230002)
        if not isinstance(given["content"], str) or len(given["uuid"]) > 50:
            raise Failure(99992402)
        if len(seen.body) > 30_000:
            raise Failure(230025)
        self._check(given["msg_type"], json.loads(given["content"]))
        if isinstance(fault := self.faults.pop(0) if self.faults else None, Failure):
            raise fault
        if given["uuid"] not in self._uuids:
            sender = {"id": APP, "sender_type": "app"}
            self._uuids[given["uuid"]] = self._keep(
                chat, sender, given["msg_type"], given["content"], **fields
            )
        if fault:
            raise ConnectionAbortedError
        return {"data": self._uuids[given["uuid"]]}

    def _check(self, kind, content):
        if kind == "post":
            elements = [each for line in content["zh_cn"]["content"] for each in line]
        elif kind == "interactive" and content["schema"] == "2.0":
            elements = content["body"]["elements"]
        elif content.get(f"{kind}_key") in self.files:
            return
        else:
            raise Failure(230001)
        for each in elements:
            if each["tag"] not in (("md", "text") if kind == "post" else ("markdown", "div", "button")):
                raise Failure(230099)
            # A picture in Markdown must be one that was uploaded.
            if each["tag"] in ("md", "markdown") and re.search(r"!\[.*\]\((?!image_)", json.dumps(each)):
                raise Failure(230099)
            if not all(isinstance(one["value"], dict) for one in each.get("behaviors", ())):
                raise Failure(230099)

    def _connected(self, socket, address, server):
        """Each new connection is pushed all that is unacknowledged."""
        wire, era, pushed, greeted = WSConnection(ConnectionType.SERVER), self.era, 0, False
        with contextlib.suppress(OSError):
            while era == self.era:
                if greeted and not self.hanging and pushed < len(self.events):
                    for frame in self._pieces(pushed) if pushed not in self.acknowledged else ():
                        socket.sendall(wire.send(events.BytesMessage(frames.encode(frame))))
                    pushed += 1
                elif select.select([socket], [], [], 0.02)[0]:
                    wire.receive_data(socket.recv(65536) or None)
                    for event in wire.events():
                        if isinstance(event, events.CloseConnection):
                            return
                        answer = self._heard(event.data) if greeted else self._greet(event.target)
                        socket.sendall(wire.send(answer) if answer else b"")
                        if isinstance(answer, events.RejectConnection):
                            return
                        greeted = True

    def _greet(self, target):
        ticket = dict(parse_qsl(urlsplit(target).query)).get("ticket")
        if self.crowded or ticket not in self._tickets:
            why = [(b"handshake-status", b"514"), (b"handshake-autherrcode", b"1000040350")]
            return events.RejectConnection(400, why if self.crowded else why[:1])
        self._tickets.remove(ticket)
        self.connections += 1
        return events.AcceptConnection()

    def _pieces(self, index):
        payload = json.dumps(self.events[index]).encode()
        pieces = [payload[at : at + PIECE] for at in range(0, len(payload), PIECE)]
        for number, piece in reversed(list(enumerate(pieces))):
            headers = {"type": "event", "message_id": str(index), "sum": str(len(pieces)), "seq": str(number)}
            yield Frame(index + 1, 2**63 + 5, SERVICE, frames.DATA, tuple(headers.items()), piece)

    def _heard(self, data):
        frame = frames.decode(bytes(data))
        if frame.service != SERVICE or self.hanging:
            return None
        if (frame.method, frame.header("type")) == (frames.CONTROL, "ping"):
            return events.BytesMessage(frames.encode(Frame(0, 0, SERVICE, headers=(("type", "pong"),))))
        index = int(frame.header("message_id"))
        if frame.sequence == index + 1 and json.loads(frame.payload)["code"] == 200:
            self.acknowledged.add(index)
        return None
