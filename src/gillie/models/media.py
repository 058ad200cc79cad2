"""Embeddings and pictures, from the endpoints that have OpenAI's shape."""

import base64
from collections.abc import Sequence

from gillie.core.errors import ModelError
from gillie.core.labels import Labels
from gillie.core.messages import Image, OnDelta, Request, Usage
from gillie.core.records import Json
from gillie.models.caller import Caller
from gillie.models.draft import Draft

_BATCH = 64
_MEDIA_TYPES = {b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\x89PNG": "image/png"}


class _Answer(Draft):
    def __init__(self, request: Request, on_delta: OnDelta) -> None:
        super().__init__(request, on_delta)
        self.data: list[Json] = []

    def take(self, event: Json) -> None:
        self.data = sorted(event["data"], key=lambda entry: entry.get("index", 0))
        usage = event.get("usage") or {}
        read = usage.get("prompt_tokens") or usage.get("input_tokens") or usage.get("total_tokens") or 0
        self.counted = Usage(input=read, output=usage.get("output_tokens") or 0)
        self.cost = usage["cost"] if isinstance(usage.get("cost"), int | float) else None
        self.whole = self.closed = True


async def embed(caller: Caller, texts: Sequence[str], labels: Labels) -> list[list[float]]:
    vectors: list[list[float]] = []
    for start in range(0, len(texts), _BATCH):
        batch = list(texts[start : start + _BATCH])
        request = Request("\n".join(batch), (), role="embeddings", labels=labels)
        data = await _post(caller, "embeddings", request, {"input": batch, "encoding_format": "float"})
        if len(data) != len(batch) or not all(_is_vector(each.get("embedding")) for each in data):
            raise ModelError(
                f"{caller.endpoint.name} gave no vector for some texts: check `models.embeddings`."
            )
        vectors += [each["embedding"] for each in data]
    return vectors


def _is_vector(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(each, int | float) and abs(each) < 1e30 for each in value
    )


async def draw(caller: Caller, request: Request) -> Image:
    """Its system text is the prompt."""
    # OpenAI's own models always answer in base64, and refuse to be asked for it.
    form = {} if "gpt-image" in caller.endpoint.model else {"response_format": "b64_json"}
    for entry in await _post(caller, "images/generations", request, {"prompt": request.system} | form):
        if media_type := _media_type(str(entry.get("b64_json") or "")):
            return Image(media_type=media_type, data=entry["b64_json"])
    raise ModelError(
        f"{caller.endpoint.name} sent no picture in its answer: choose another for `models.images`."
    )


def _media_type(data: str) -> str:
    try:
        start = base64.b64decode(data)
    except ValueError:
        return ""
    return next((name for mark, name in _MEDIA_TYPES.items() if start.startswith(mark)), "")


async def _post(caller: Caller, path: str, request: Request, body: Json) -> list[Json]:
    def ignore(_delta: object) -> None:
        pass

    whole = {"model": caller.endpoint.model} | body
    answer, _ = await caller.persist(path, request, ignore, lambda _: whole, lambda: _Answer(request, ignore))
    return answer.data
