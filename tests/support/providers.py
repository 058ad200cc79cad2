"""A scripted provider on a real loopback socket, and the streams of the three wires."""

import asyncio
import contextlib
import inspect
import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from gillie.core.messages import Message, Request, ToolCall, ToolSpec
from gillie.core.settings import Settings
from gillie.models.router import Models

HANG, DROP = object(), object()


@dataclass
class Answer:
    """A piece is bytes to send, seconds to wait, `HANG` or `DROP`."""

    pieces: list
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def form(self):
        return dict(parse_qsl(self.raw.decode()))


class Provider:
    """Answers from `routes` by path, or else from its script, whose last entry repeats.

    An entry is an `Answer`, or a function of the request that gives one.
    """

    def __init__(self):
        self.script, self.routes, self.seen = [], {}, []
        self.connections = self.open = 0
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.host = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.origin = f"http://{self.host}"
        self.url = f"{self.origin}/v1"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def will(self, *answers):
        self.script = list(answers)

    @property
    def last(self):
        return self.seen[-1].body

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        self.connections += 1
        self.open += 1
        with contextlib.closing(writer), contextlib.suppress(EOFError, OSError, asyncio.CancelledError):
            while await self._answer(await self._read(reader), reader, writer):
                pass
        self.open -= 1

    async def _read(self, reader):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        raw = await reader.readexactly(int(headers.get("content-length", 0)))
        self.seen.append(Seen(*first.split()[:2], headers, raw))
        return self.seen[-1]

    async def _choose(self, seen):
        answer = self.routes.get(seen.path)
        if answer is None and seen.method == "POST" and self.script:
            answer = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        answer = answer(seen) if callable(answer) else answer
        return await answer if inspect.isawaitable(answer) else answer or plain({"error": "Not Found"}, 404)

    async def _answer(self, seen, reader, writer):
        answer = await self._choose(seen)
        if answer is DROP:
            return False
        headers = "".join(f"{name}: {value}\r\n" for name, value in answer.headers.items())
        writer.write(f"HTTP/1.1 {answer.status} X\r\n{headers}Transfer-Encoding: chunked\r\n\r\n".encode())
        for piece in answer.pieces:
            if piece is HANG:
                await reader.read()
            if piece is HANG or piece is DROP:
                return False
            if isinstance(piece, bytes):
                writer.write(b"%x\r\n%s\r\n" % (len(piece), piece))
            else:
                await asyncio.sleep(piece)
        writer.write(b"0\r\n\r\n")
        await writer.drain()
        return True


def plain(body, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Answer([json.dumps(body).encode()], status, {"Content-Type": "application/json"} | named)


def refusal(message, status=400, **fields):
    return plain({"error": {"message": message, **fields}}, status)


def events(*items):
    def frame(item):
        if isinstance(item, dict):
            name = f"event: {item['type']}\n" if "type" in item else ""
            return f"{name}data: {json.dumps(item, ensure_ascii=False)}\n\n".encode(errors="backslashreplace")
        return f"data: {item}\n\n".encode() if isinstance(item, str) else item

    return Answer([frame(item) for item in items], headers={"Content-Type": "text/event-stream"})


def chunk(finish=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def fragment(name=None, arguments="", **fields):
    function = {"arguments": arguments} | ({"name": name} if name else {})
    return chunk(tool_calls=[{"function": function, **fields}])


def _halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def chat_stream(text="", calls=(), thinking="", cut=False):
    """A call is an id, a name and the text of its arguments. All three wires count the same tokens."""
    items = [chunk(role="assistant")]
    items += [chunk(reasoning_content=half) for half in _halves(thinking)]
    items += [chunk(content=half) for half in _halves(text)]
    for index, (given, name, arguments) in enumerate(calls):
        items.append(fragment(name, index=index, id=given, type="function"))
        items += [fragment(None, half, index=index) for half in _halves(arguments)]
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}
    bill = chunk() | {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": 400}}}
    return events(*items, chunk("length" if cut else "tool_calls" if calls else "stop"), bill, "[DONE]")


def responses_stream(text="", calls=(), thinking="", cut=False):
    items, output = [{"type": "response.created", "response": {"id": "r", "output": []}}], []

    def add(start, end, *middle):
        place = {"output_index": len(output), "item_id": start["id"], "content_index": 0, "summary_index": 0}
        items.append({"type": "response.output_item.added", "item": start} | place)
        items.extend(each | place for each in middle)
        output.append(start | end)
        items.append({"type": "response.output_item.done", "item": output[-1]} | place)

    def deltas(kind, whole):
        return [{"type": f"response.{kind}.delta", "delta": half, "logprobs": []} for half in _halves(whole)]

    if thinking:
        end = {
            "summary": [{"type": "summary_text", "text": thinking}],
            "encrypted_content": f"sealed {thinking}",
        }
        add(
            {"type": "reasoning", "id": "rs", "summary": []}, end, *deltas("reasoning_summary_text", thinking)
        )
    if text:
        part = {"type": "output_text", "text": "", "annotations": []}
        start = {"type": "message", "id": "msg", "role": "assistant", "content": [], "phase": "commentary"}
        opening = {"type": "response.content_part.added", "part": part}
        add(start, {"content": [part | {"text": text}]}, opening, *deltas("output_text", text))
    for given, name, arguments in calls:
        start = {
            "type": "function_call",
            "id": f"fc_{given}",
            "call_id": given,
            "name": name,
            "arguments": "",
        }
        add(start, {"arguments": arguments}, *deltas("function_call_arguments", arguments))
    status = "incomplete" if cut else "completed"
    usage = {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": {"cached_tokens": 400}}
    response = {"id": "r", "object": "response", "status": status, "output": output, "usage": usage}
    response["incomplete_details"] = {"reason": "max_output_tokens"} if cut else None
    items.append({"type": f"response.{status}", "response": response})
    return events(*(item | {"sequence_number": number} for number, item in enumerate(items)))


def anthropic_stream(text="", calls=(), thinking="", cut=False, blocks=None):
    def pieces(kind, key, whole):
        return [{"type": kind, key: half} for half in _halves(whole)]

    blocks = list(blocks or ())
    if thinking:
        signature = {"type": "signature_delta", "signature": f"signed {thinking}"}
        start = {"type": "thinking", "thinking": "", "signature": ""}
        blocks.append((start, [*pieces("thinking_delta", "thinking", thinking), signature]))
    if text:
        blocks.append(({"type": "text", "text": ""}, pieces("text_delta", "text", text)))
    for given, name, arguments in calls:
        start = {"type": "tool_use", "id": given, "name": name, "input": {}}
        blocks.append((start, pieces("input_json_delta", "partial_json", arguments)))
    usage = {"input_tokens": 600, "cache_read_input_tokens": 400, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    items = [{"type": "message_start", "message": message}, {"type": "ping"}]
    for index, (start, deltas) in enumerate(blocks):
        items.append({"type": "content_block_start", "index": index, "content_block": start})
        items += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        items.append({"type": "content_block_stop", "index": index})
    reason = "max_tokens" if cut else "tool_use" if calls else "end_turn"
    items.append({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 50}})
    return events(*items, {"type": "message_stop"})


STREAMS = {"custom": chat_stream, "openai": responses_stream, "anthropic": anthropic_stream}

READ = ToolSpec(
    name="read_file",
    description="Read a file.",
    parameters={"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
)


def user(text, **fields):
    return Message(role="user", text=text, **fields)


def called(*ids, **fields):
    calls = tuple(ToolCall(id=each, name="read_file", arguments={"path": each}) for each in ids)
    return Message(role="assistant", calls=calls, **fields)


def result(call_id, text="the file", **fields):
    return Message(role="tool", call_id=call_id, text=text, **fields)


class Secrets(dict):
    def set(self, name, value, host=""):
        self[name] = value

    def delete(self, name):
        self.pop(name, None)


class Client:
    """`Models`, with what it streamed and what it recorded."""

    def __init__(self, folder, environment=None, secrets=None, **settings):
        self.settings = Settings.model_validate(settings)
        self.deltas, self.records = [], []
        self.secrets = Secrets() if secrets is None else secrets
        self.models = Models(
            lambda: self.settings,
            self.secrets,
            environment or {},
            folder,
            lambda called, _request: self.records.append(called),
        )

    async def ask(self, *messages, tools=(READ,), system="Be brief.", **fields):
        self.deltas.clear()
        request = Request(system, messages or (user("hi"),), tools, **fields)
        return await self.models.reply(request, self.deltas.append)

    def shown(self, kind="text"):
        """What a screen that follows the deltas would now show."""
        resets = [place for place, delta in enumerate(self.deltas) if delta.kind == "reset"]
        return "".join(delta.text for delta in self.deltas[max(resets, default=0) :] if delta.kind == kind)
