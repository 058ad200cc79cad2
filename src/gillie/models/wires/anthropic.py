"""Anthropic's Messages API."""

from gillie.core.messages import Image, OnDelta, Request, Usage
from gillie.core.records import Json
from gillie.models.draft import CallDraft, Draft
from gillie.models.history import Exchange, Turn
from gillie.models.prompt import Prompt

PATH = "messages"
_CACHED = {"cache_control": {"type": "ephemeral"}}
_THINKING = ("thinking", "redacted_thinking")


def write(prompt: Prompt) -> Json:
    request = prompt.request
    mark = {} if "cache_control" in prompt.quirks.dropped else _CACHED
    messages = _messages(prompt.turns)
    # One mark stores the prompt so far, and the one before it finds what the last request stored.
    for message in messages[::-2][:2]:
        message["content"][-1] |= mark
    body: Json = {
        "model": prompt.endpoint.model,
        "messages": messages,
        "max_tokens": request.max_output,
        "stream": True,
    }
    if request.system:
        body["system"] = [{"type": "text", "text": request.system} | mark]
    if prompt.tools:
        body["tools"] = [
            {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
            for tool in prompt.tools
        ]
    return body


def _messages(turns: list[Turn]) -> list[Json]:
    messages: list[Json] = []
    for turn in turns:
        if turn.role == "assistant":
            messages.append({"role": "assistant", "content": _assistant(turn)})
            if turn.exchanges:
                messages.append({"role": "user", "content": [_result(each) for each in turn.exchanges]})
        elif messages and messages[-1]["role"] == "user":
            messages[-1]["content"] += _content(turn.text, turn.images)
        else:
            messages.append({"role": "user", "content": _content(turn.text, turn.images)})
    return messages


def _content(text: str, images: tuple[Image, ...]) -> list[Json]:
    blocks: list[Json] = [{"type": "text", "text": text}] if text else []
    for image in images:
        source = {"type": "base64", "media_type": image.media_type, "data": image.data}
        blocks.append({"type": "image", "source": source})
    return blocks


def _result(exchange: Exchange) -> Json:
    content = _content(exchange.result, exchange.images) if exchange.images else exchange.result
    return {
        "type": "tool_result",
        "tool_use_id": exchange.id,
        "content": content,
        "is_error": exchange.failed,
    }


def _assistant(turn: Turn) -> list[Json]:
    calls = [
        {"type": "tool_use", "id": each.id, "name": each.name, "input": each.call.arguments}
        for each in turn.exchanges
    ]
    blocks: list[Json] = [each for each in turn.extra.get("blocks", ()) if _sendable(each)]
    words = "".join(each.get("text", "") for each in blocks)
    if words.strip() == turn.text.strip() and sum(b["type"] == "tool_use" for b in blocks) == len(calls):
        return [calls.pop(0) if each["type"] == "tool_use" else each for each in blocks]
    return [each for each in blocks if each["type"] in _THINKING] + _content(turn.text, ()) + calls


def _sendable(block: Json) -> bool:
    if block["type"] == "thinking":
        return bool(block.get("signature"))
    return block["type"] != "text" or bool(block["text"].strip())


class Reader(Draft):
    def __init__(self, request: Request, on_delta: OnDelta, plain: bool = False) -> None:
        super().__init__(request, on_delta, plain)
        self._blocks: dict[int, Json] = {}  # in order, since thinking goes back in its place
        self._calls: dict[int, CallDraft] = {}
        self._usage: Json = {}

    def take(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self._count(event["message"].get("usage"))
            case "content_block_start":
                self._begin(event["index"], event["content_block"])
            case "content_block_delta":
                self._add(event["index"], event["delta"])
            case "message_delta":
                self._count(event.get("usage"))
                if reason := event["delta"].get("stop_reason"):
                    self._end(reason)
            case "message_stop":
                self._end("")
                self.closed = True
            case "message":
                for index, block in enumerate(event["content"]):
                    self._begin(index, block)
                self._count(event.get("usage"))
                self._end(event.get("stop_reason") or "")

    def _begin(self, index: int, block: Json) -> None:
        self.ponder()
        kind = block["type"]
        if kind == "tool_use":
            self._blocks[index] = {"type": kind}
            self._calls[index] = CallDraft(str(block.get("id") or ""), str(block["name"]))
            self.calls.append(self._calls[index])
            self.argue(self._calls[index], block.get("input"))
        elif kind == "redacted_thinking":
            self._blocks[index] = {"type": kind, "data": block["data"]}
        elif kind in ("text", "thinking"):
            self._blocks[index] = {"type": kind, kind: ""}
            self._add(index, block)

    def _add(self, index: int, delta: Json) -> None:
        self.say(delta.get("text"))
        self.think(delta.get("thinking"))
        if index in self._calls:
            self.argue(self._calls[index], delta.get("partial_json"))
        block = self._blocks.get(index, {})
        for key in ("text", "thinking", "signature"):
            if delta.get(key):
                block[key] = block.get(key, "") + delta[key]

    def _end(self, reason: str) -> None:
        self.whole = True
        self.cut_off |= reason in ("max_tokens", "model_context_window_exceeded")
        self.filtered |= reason == "refusal"
        if any(block["type"] in _THINKING and _sendable(block) for block in self._blocks.values()):
            self.extra["blocks"] = list(self._blocks.values())

    def _count(self, usage: Json | None) -> None:
        self._usage |= {name: value for name, value in (usage or {}).items() if value}
        cached = self._usage.get("cache_read_input_tokens", 0)
        self.cache_writes = self._usage.get("cache_creation_input_tokens", 0)
        read = self._usage.get("input_tokens", 0) + cached + self.cache_writes
        self.counted = Usage(input=read, output=self._usage.get("output_tokens", 0), cached=cached)
