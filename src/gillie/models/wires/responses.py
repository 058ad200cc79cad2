"""OpenAI's Responses API, with nothing stored on the server."""

from gillie.core.messages import Image, OnDelta, Request, Usage
from gillie.core.records import Json
from gillie.models.draft import CallDraft, Draft
from gillie.models.failures import from_event
from gillie.models.history import Turn
from gillie.models.prompt import Prompt, encode

PATH = "responses"
_NAMESPACE = "gillie"  # a ChatGPT plan takes functions only inside one


def write(prompt: Prompt) -> Json:
    request, plan = prompt.request, prompt.endpoint.provider.id == "chatgpt"
    items: list[Json] = []
    for turn in prompt.turns:
        if turn.role == "user":
            items.append({"role": "user", "content": _content(turn.text, turn.images)})
        else:
            items += _assistant(turn, {"namespace": _NAMESPACE} if plan else {})
    body: Json = {
        "model": prompt.endpoint.model,
        "input": items,
        "max_output_tokens": request.max_output,
        "stream": True,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if request.system:
        body["instructions"] = request.system
    if prompt.tools:
        # Left to itself, the API makes schemas strict, and with that every argument required.
        tools = [{"type": "function", **tool, "strict": False} for tool in prompt.tools]
        group = {"type": "namespace", "name": _NAMESPACE, "description": "Your tools.", "tools": tools}
        body["tools"] = [group] if plan else tools
    return body


def _content(text: str, images: tuple[Image, ...]) -> str | list[Json]:
    if not images:
        return text
    parts: list[Json] = [{"type": "input_text", "text": text}] if text else []
    urls = (f"data:{image.media_type};base64,{image.data}" for image in images)
    return parts + [{"type": "input_image", "image_url": url, "detail": "auto"} for url in urls]


def _assistant(turn: Turn, namespace: Json) -> list[Json]:
    items: list[Json] = list(turn.extra.get("reasoning_items", ()))
    if turn.text:
        phase = {"phase": turn.extra["phase"]} if "phase" in turn.extra else {}
        content = [{"type": "output_text", "text": turn.text}]
        items.append({"type": "message", "role": "assistant", "content": content} | phase)
    for each in turn.exchanges:
        call = {"call_id": each.id, "name": each.name, "arguments": encode(each.call.arguments).decode()}
        items.append({"type": "function_call"} | call | namespace)
    for each in turn.exchanges:
        output = _content(each.result, each.images)
        items.append({"type": "function_call_output", "call_id": each.id, "output": output})
    return items


class Reader(Draft):
    """Deltas are shown. Calls and sealed reasoning are taken from whole items."""

    def __init__(self, request: Request, on_delta: OnDelta, plain: bool = False) -> None:
        super().__init__(request, on_delta, plain)
        self._items: list[Json] = []
        self._pieces = CallDraft()

    def take(self, event: Json) -> None:
        match event.get("type", "").removeprefix("response."):
            case "output_text.delta" | "refusal.delta":
                self.say(event["delta"])
            case "reasoning_text.delta" | "reasoning_summary_text.delta":
                self.think(event["delta"])
            case "function_call_arguments.delta":
                self.argue(self._pieces, event["delta"])
            case "output_item.added":
                self._begin(event["item"])
            case "output_item.done":
                self._items.append(event["item"])
            case "completed" | "incomplete" | "failed":
                self._end(event["response"])
            case "error":
                raise from_event(event)
            case "" if "output" in event:
                self._end(event)

    def _begin(self, item: Json) -> None:
        self.ponder()
        if item.get("type") == "message" and self.text:
            self.say("\n\n")

    def _end(self, response: Json) -> None:
        if usage := response.get("usage"):
            details = usage.get("input_tokens_details") or {}
            self.cache_writes = details.get("cache_write_tokens") or 0
            read, written = usage.get("input_tokens") or 0, usage.get("output_tokens") or 0
            self.counted = Usage(input=read, output=written, cached=details.get("cached_tokens") or 0)
        if response.get("error") or response.get("status") == "failed":
            raise from_event({"error": response.get("error") or "the response failed"})
        reason = (response.get("incomplete_details") or {}).get("reason")
        self.filtered = reason == "content_filter"
        self.cut_off = response.get("status") == "incomplete" and not self.filtered
        # llama.cpp calls a reply completed even where it ran into the limit.
        self.cut_off |= self.counted is not None and self.counted.output == self.request.max_output
        streamed = bool(self.text)
        for item in response.get("output") or self._items:
            self._take_item(item, streamed)
        self.whole = self.closed = True

    def _take_item(self, item: Json, streamed: bool) -> None:
        match item.get("type"):
            case "function_call":
                self.calls.append(call := CallDraft(str(item.get("call_id") or ""), str(item["name"])))
                self.argue(call, item.get("arguments"))
            case "reasoning" if item.get("encrypted_content"):
                sealed = {key: item[key] for key in ("type", "encrypted_content")}
                self.extra.setdefault("reasoning_items", []).append(
                    sealed | {"summary": item.get("summary") or []}
                )
            case "message":
                if item.get("phase"):
                    self.extra["phase"] = item["phase"]
                if not streamed:
                    self._begin(item)
                    self.say("".join(p.get("text") or p.get("refusal") or "" for p in item["content"]))
