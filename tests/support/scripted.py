"""A Chat Completions server on loopback that says what it is told to, and keeps what it was sent."""

import contextlib
import itertools
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count(1)


@dataclass
class Say:
    """One reply. With `hold`, its first word is sent and the rest waits until that event is set."""

    text: str = ""
    calls: list = field(default_factory=list)
    hold: threading.Event | None = None
    finish: str = ""
    status: int = 200
    error: dict | None = None
    usage: tuple = (100, 10)


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def as_reply(reply):
    """A script may hold text, a call, a list of calls, or a `Say`."""
    if isinstance(reply, str):
        return Say(reply)
    return reply if isinstance(reply, Say) else Say(calls=reply if isinstance(reply, list) else [reply])


class Scripted:
    """`script` is a queue of replies. When it is empty, `otherwise(request)` answers."""

    def __init__(self):
        self.script, self.requests, self.headers = [], [], []
        self.arrived, self.answered = [], []  # by time.perf_counter
        self.otherwise = lambda request: "OK."
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.scripted = self
        self._server.handle_error = lambda request, address: None  # clients are killed on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def say(self, *replies):
        self.script += replies
        return self

    def next_reply(self, request):
        reply = self.script.pop(0) if self.script else self.otherwise
        return as_reply(reply(request) if callable(reply) else reply)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self._send_json(200, {"data": [{"id": "scripted"}]})

    def do_POST(self):
        scripted = self.server.scripted
        data = self.rfile.read(int(self.headers["Content-Length"]))
        scripted.arrived.append(time.perf_counter())
        request = json.loads(data)
        scripted.headers.append(dict(self.headers))
        scripted.requests.append(request)
        reply = scripted.next_reply(request)
        with contextlib.suppress(ConnectionError):
            if reply.status != 200:
                self._send_json(reply.status, {"error": reply.error})
            elif request.get("stream"):
                self._stream(reply, scripted)
            else:
                self._send_whole(reply, scripted)

    def _send_json(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _send_whole(self, reply, scripted):
        message = {
            "role": "assistant",
            "content": reply.text,
            "tool_calls": [*map(_call, reply.calls)] or None,
        }
        choice = {"index": 0, "message": message, "finish_reason": _finish(reply)}
        scripted.answered.append(time.perf_counter())
        self._send_json(200, {"choices": [choice], "usage": _usage(reply)})

    def _stream(self, reply, scripted):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        first, space, rest = reply.text.partition(" ")
        out = _chunk({"delta": {"role": "assistant", "content": first}})
        if reply.hold:
            self.wfile.write(out)
            reply.hold.wait(60)
            out = b""
        out += _chunk({"delta": {"content": space + rest}})
        for index, each in enumerate(reply.calls):
            out += _chunk({"delta": {"tool_calls": [{"index": index, **_call(each)}]}})
        out += _chunk({"delta": {}, "finish_reason": _finish(reply)}, usage=_usage(reply))
        out += _frame("[DONE]") + b"0\r\n\r\n"
        scripted.answered.append(time.perf_counter())
        self.wfile.write(out)


def _call(made):
    arguments = made["arguments"] if isinstance(made["arguments"], str) else json.dumps(made["arguments"])
    function = {"name": made["name"], "arguments": arguments}
    return {"id": f"call_{next(_ids)}", "type": "function", "function": function}


def _finish(reply):
    return reply.finish or ("tool_calls" if reply.calls else "stop")


def _usage(reply):
    return dict(zip(("prompt_tokens", "completion_tokens"), reply.usage, strict=True))


def _chunk(choice, **more):
    return _frame(json.dumps({"choices": [{"index": 0, **choice}], **more}))


def _frame(data):
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)
