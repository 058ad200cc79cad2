"""Chat Completions, which most providers and every local server speak."""

import json
from typing import Any

from gillie.core.messages import Image, OnDelta, Request, Usage
from gillie.core.records import Json
from gillie.models.draft import CallDraft, Draft
from gillie.models.failures import Cause, Failure, from_event
from gillie.models.history import Exchange, Turn
from gillie.models.prompt import Prompt, encode
from gillie.models.quirks import Quirks

PATH = "chat/completions"
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def write(prompt: Prompt) -> Json:
    endpoint = prompt.endpoint
    body: Json = {
        "model": endpoint.model,
        "messages": _messages(prompt),
        "max_tokens": prompt.request.max_output,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in prompt.tools]
    if endpoint.provider.id == "openrouter" and endpoint.model.startswith("anthropic/"):
        body["cache_control"] = {"type": "ephemeral"}  # Claude caches only when asked
    return body


def _messages(prompt: Prompt) -> list[Json]:
    system, quirks = prompt.request.system, prompt.quirks
    messages: list[Json] = [{"role": "system", "content": system}] if system else []
    for turn in prompt.turns:
        if turn.role == "user":
            _add_user(messages, turn.text, turn.images, quirks)
            continue
        messages.append(_assistant(turn, quirks))
        messages += ({"role": "tool", "tool_call_id": e.id, "content": e.result} for e in turn.exchanges)
        for exchange in turn.exchanges:
            if exchange.images:  # a tool message holds only text
                caption = f"(Not from the user: the images in the result of call {exchange.id}.)"
                _add_user(messages, caption, exchange.images, quirks)
    return messages


def _add_user(messages: list[Json], text: str, images: tuple[Image, ...], quirks: Quirks) -> None:
    last = messages[-1]["role"] if messages else ""
    if last == "tool" and quirks.strict_turns:
        messages.append({"role": "assistant", "content": "I have the results."})
    if last != "user" and not images:
        messages.append({"role": "user", "content": text})
        return
    if last != "user":
        messages.append({"role": "user", "content": []})
    parts = messages[-1]["content"]
    parts += [{"type": "text", "text": text}] if text else []
    parts += (
        {"type": "image_url", "image_url": {"url": f"data:{i.media_type};base64,{i.data}"}} for i in images
    )


def _assistant(turn: Turn, quirks: Quirks) -> Json:
    message: Json = {"role": "assistant", "content": turn.text or (" " if quirks.space_for_null else None)}
    if turn.exchanges:
        # Gemini signs only the first of the calls that it makes together.
        signed = turn.own and any("extra_content" in each.call.extra for each in turn.exchanges)
        message["tool_calls"] = [_call(each, signed, quirks) for each in turn.exchanges]
    if quirks.reasoning == "always":
        message["reasoning_content"] = turn.reasoning or " "
    elif quirks.reasoning == "own" and turn.own and turn.exchanges and turn.reasoning:
        message["reasoning_content"] = turn.reasoning
    if "reasoning_details" in turn.extra:
        message["reasoning_details"] = turn.extra["reasoning_details"]
    return message


def _call(exchange: Exchange, signed: bool, quirks: Quirks) -> Json:
    function = {"name": exchange.name, "arguments": encode(exchange.call.arguments).decode()}
    call: Json = {"id": exchange.id, "type": "function", "function": function}
    if signed:
        return call | exchange.call.extra
    return call | {"extra_content": _UNSIGNED} if quirks.signed_calls else call


class Reader(Draft):
    def __init__(self, request: Request, on_delta: OnDelta, plain: bool = False) -> None:
        super().__init__(request, on_delta, plain)
        self._by_index: dict[int, CallDraft] = {}

    def take(self, event: Json) -> None:
        if (event.get("base_resp") or {}).get("status_code"):  # MiniMax's way to fail
            raise from_event(event)
        self.server = event.get("system_fingerprint") or self.server
        for choice in (event.get("choices") or ())[:1]:
            self._take_choice(choice)
            self._count(choice.get("usage"))
        self._count(event.get("usage") or (event.get("x_groq") or {}).get("usage"))

    def _take_choice(self, choice: Json) -> None:
        if choice.get("error"):
            raise from_event(choice)
        all_at_once = bool(choice.get("message")) and "delta" not in choice and not self.steps
        delta = (choice["message"] if all_at_once else choice.get("delta")) or {}
        self.think(delta.get("reasoning_content") or delta.get("reasoning"))
        self._take_content(delta.get("content") or delta.get("refusal"))
        for detail in delta.get("reasoning_details") or ():
            self._take_detail(detail)
        for fragment in delta.get("tool_calls") or ():
            self._take_call(fragment, all_at_once)
        reason = choice.get("finish_reason")
        if reason in ("error", "network_error", "insufficient_system_resource"):
            raise Failure(Cause.BROKEN, f"the reply ended with {reason}", 200)
        self.whole |= bool(reason) or all_at_once
        self.cut_off |= reason in ("length", "model_length", "max_tokens")
        self.filtered |= reason in ("content_filter", "sensitive")

    def _take_content(self, content: Any) -> None:
        if not isinstance(content, list):
            self.say(content)
            return
        for part in content:  # as from Mistral's reasoning models
            self.say(part.get("text"))
            self.think("".join(each.get("text", "") for each in part.get("thinking") or ()))

    def _take_detail(self, detail: Json) -> None:
        """OpenRouter streams signed thinking in pieces, and wants it back whole."""
        details = self.extra.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if key and all(last.get(same) == detail.get(same) for same in ("type", "index")):
            text = (last.get(key) or "") + (detail.get(key) or "")
            last.update({name: value for name, value in detail.items() if value} | {key: text})
        else:
            details.append(detail)

    def _take_call(self, fragment: Json, all_at_once: bool) -> None:
        function, index = fragment.get("function") or {}, fragment.get("index")
        given, name = str(fragment.get("id") or ""), str(function.get("name") or "")
        piece = function.get("arguments") or ""
        piece = piece if isinstance(piece, str) else json.dumps(piece)
        call = None if all_at_once else self._continued(index, given, name)
        if call and piece.startswith("{") and _is_whole(before := "".join(call.arguments)):
            if before in ("{}", piece):  # a placeholder, or the same call once more
                call.arguments.clear()
            else:
                name, call = name or call.name, None
        if call is None:
            self.calls.append(call := CallDraft())
            self.ponder()  # some servers send nothing more until the arguments are whole
        if index is not None:
            self._by_index[index] = call
        call.id, call.name = call.id or given, call.name or name
        self.argue(call, piece)
        if fragment.get("extra_content"):
            call.extra["extra_content"] = fragment["extra_content"]

    def _continued(self, index: int | None, given: str, name: str) -> CallDraft | None:
        """The call that a fragment belongs to. An index may be missing, or the same for every call."""
        latest = self.calls[-1] if self.calls else None
        call = latest if index is None else self._by_index.get(index)
        if not name:
            by_id = next((each for each in reversed(self.calls) if given and each.id == given), None)
            return call if call and call.id == given else by_id or call or (None if given else latest)
        other = call and ((call.name and call.name != name) or (given and call.id and call.id != given))
        return None if other else call

    def _count(self, usage: Json | None) -> None:
        if not usage:
            return
        read, details = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
        # Gemini and xAI count thinking in the total alone.
        written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
        cached = (
            details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens")
        )
        self.counted = Usage(input=read, output=written, cached=cached or 0)
        if isinstance(usage.get("cost"), int | float):
            self.cost = usage["cost"]
        elif usage.get("cost_in_usd_ticks"):
            self.cost = usage["cost_in_usd_ticks"] / 1e10


def _is_whole(arguments: str) -> bool:
    try:
        return arguments.rstrip().endswith("}") and isinstance(json.loads(arguments, strict=False), dict)
    except ValueError:
        return False
