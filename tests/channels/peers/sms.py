"""A stand-in for Twilio's REST API, written from its documentation."""

import base64
import contextlib
import json
import re
import secrets
import threading
import time
from email.utils import formatdate, parsedate_to_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from gillie.channels.sms import adapter
from tests.channels.peers.base import Peer, Seen

ACCOUNT, TOKEN, NUMBER, WORD = "AC" + "0f" * 16, "planted-auth-token-4711", "+14155550100", "marmalade"
ROOT = f"/2010-04-01/Accounts/{ACCOUNT}/"


def error(status, code):
    return status, {"code": code, "message": "…", "status": status}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, peer = urlsplit(self.path), self.server.peer
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        signed = "Basic " + base64.b64encode(f"{ACCOUNT}:{peer.token}".encode()).decode()
        if self.headers.get("Authorization") != signed:
            answer = error(401, 20003)
        elif self.command == "POST" and url.path == f"{ROOT}Messages.json":
            answer = peer.create(dict(parse_qsl(body)))
        else:
            answer = peer.read(url.path.removeprefix(ROOT), dict(parse_qsl(url.query)))
        if answer:
            data = answer[1] if isinstance(answer[1], bytes) else json.dumps(answer[1]).encode()
            with contextlib.suppress(OSError):
                self.send_response(answer[0])
                self.send_header("Content-Length", str(len(data)))
                if answer[0] == 429:
                    self.send_header("Retry-After", str(peer.pause))
                self.end_headers()
                self.wfile.write(data)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


class SmsPeer(Peer):
    kind, traits = "sms", adapter.Sms.traits

    def __init__(self, request):
        request.getfixturevalue("monkeypatch").setattr(adapter, "LOOK_SECONDS", 0.1)
        self.messages, self.calls, self.recordings, self._faults = [], [], [], []
        self.token, self.outcome, self._open = TOKEN, {"status": "delivered"}, threading.Event()
        self._open.set()
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.peer = self
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        for end in (server.server_close, server.shutdown, self._open.set):
            request.addfinalizer(end)
        self.senders = {"owner": "+14155550111", "stranger": "+14155550122"}
        self.values = {"number": NUMBER, "account": ACCOUNT, "token": TOKEN, "owner": "Ann Lee", "word": WORD}
        self.values["server"] = f"http://127.0.0.1:{server.server_port}"
        self.wrong = self.values | {"token": "not-the-token"}

    def _add(self, entries, prefix, ago=0, **fields):
        made = formatdate(time.time() - ago).replace("-0000", "+0000")
        entries.append(entry := {"sid": prefix + secrets.token_hex(16), "date_created": made} | fields)
        return entry

    def text(self, body, who="owner", **more):
        fields = {"from": self.senders[who], "to": NUMBER, "direction": "inbound", "status": "received"}
        return self._add(self.messages, "SM", body=body, **fields | {"num_media": "0"} | more)

    def call(self, status, who="stranger"):
        return self._add(
            self.calls, "CA", status=status, direction="inbound", to=NUMBER, **{"from": self.senders[who]}
        )

    def record(self, call, audio, status="completed"):
        return self._add(self.recordings, "RE", call_sid=call["sid"], status=status, audio=audio)

    def create(self, form):
        if form["From"] != NUMBER or not re.fullmatch(r"\+\d{11}", form["To"]):
            return error(400, 21211)
        if len(form["Body"].encode("utf-16-le")) > 3200:
            return error(400, 21617)
        if (fault := self._faults.pop(0) if self._faults else None) == "flood":
            return error(429, 20429)
        fields = {"from": NUMBER, "to": form["To"], "body": form["Body"], "error_code": None}
        entry = self._add(self.messages, "SM", direction="outbound-api", status="queued", **fields)
        return None if fault else (201, entry)

    def read(self, path, query):
        self._open.wait()
        if path == "IncomingPhoneNumbers.json":
            numbers = [{"sid": "PN" + "0" * 32, "phone_number": NUMBER}] * (query["PhoneNumber"] == NUMBER)
            return 200, {"incoming_phone_numbers": numbers, "next_page_uri": None}
        if path in ("Messages.json", "Calls.json"):
            return 200, self._page(path, query)
        if found := re.fullmatch(r"Messages/(\w+)\.json", path):
            return 200, next(each for each in self.messages if each["sid"] == found[1]) | self.outcome
        if found := re.fullmatch(r"Calls/(\w+)/Recordings\.json", path):
            return 200, {"recordings": [each for each in self.recordings if each["call_sid"] == found[1]]}
        if found := re.fullmatch(r"Recordings/(\w+)\.wav", path):
            return 200, next(each["audio"] for each in self.recordings if each["sid"] == found[1]).encode()
        return error(404, 20404)

    def _page(self, path, query):
        def made(entry):
            return parsedate_to_datetime(entry["date_created"]).isoformat()

        name = path.removesuffix(".json").lower()
        day = query.get({"messages": "DateSent>", "calls": "StartTime>"}[name], "")
        found = [e for e in getattr(self, name) if e["to"] == query["To"] and made(e) >= day]
        found, page, size = sorted(found, key=made)[::-1], int(query.get("Page", 0)), int(query["PageSize"])
        more = f"{ROOT}{path}?{urlencode(query | {'Page': page + 1})}" if found[(page + 1) * size :] else None
        return {name: found[page * size :][:size], "next_page_uri": more}

    def write(self, text, who="owner", reply_to=None, quoted=""):
        self.text(f"{WORD.title()} " * (who == "owner") + text + f"\n> {quoted}" * bool(quoted), who)

    def seen(self, who="owner"):
        return [Seen(each["sid"], each["body"]) for each in self.messages if each["to"] == self.senders[who]]

    def flood(self, after, seconds):
        self.pause = seconds
        self._faults += [None] * after + ["flood"]

    def lose_answer(self):
        self._faults.append("lose")

    def hang(self, on):
        self._open.clear() if on else self._open.set()

    def revoke(self):
        self.token = "another"
