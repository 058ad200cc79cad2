"""The audio routes that OpenAI has, and that other providers and servers have taken over."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any, TypeVar

from gillie.core.events import ModelCalled
from gillie.core.labels import Labels
from gillie.core.messages import Request, Role, Usage
from gillie.core.settings import Price
from gillie.models.caller import Caller
from gillie.models.explain import Unanswered, for_role
from gillie.models.failures import Cause, Failure, from_event
from gillie.models.retries import wait_to_retry
from gillie.models.transport import is_nearby
from gillie.models.voice.audio import Format, format_of

T = TypeVar("T")
Bill = tuple[Usage, float | None]

_SECONDS = 300
_LIST_PRICES = {"openai:gpt-transcribe": Price(minute=0.0045), "openai:whisper-1": Price(minute=0.006)}


async def transcribe(
    caller: Caller, audio: bytes, form: Format, seconds: float, language: str, labels: Labels
) -> str:
    def read(body: bytes) -> tuple[str, Bill]:
        answer = _document(body)
        if not isinstance(answer.get("text"), str):
            raise Failure(Cause.NO_ROUTE, "no text came back", 200)
        return answer["text"], _heard(caller, answer.get("usage"), seconds)

    fields = {"model": caller.endpoint.model, "response_format": "json"}
    if language:
        fields["languages[]" if caller.endpoint.model.startswith("gpt-transcribe") else "language"] = language
    files = {"file": (f"recording.{form.suffix}", audio, form.media_type)}
    return await _post(
        caller, "transcription", "audio/transcriptions", labels, read, data=fields, files=files
    )


async def speak(caller: Caller, text: str, speaker: str, labels: Labels) -> tuple[bytes, Format]:
    def read(body: bytes) -> tuple[tuple[bytes, Format], Bill]:
        if not (form := format_of(body)):
            _document(body)
            raise Failure(Cause.NO_ROUTE, "no sound came back", 200)
        price = _price(caller)
        cost = price.characters * len(text) / 1e6 if price and price.characters is not None else None
        return (body, form), (Usage(), cost)

    body = {"model": caller.endpoint.model, "input": text, "voice": speaker, "response_format": "mp3"}
    return await _post(caller, "speech", "audio/speech", labels, read, json=body)


async def _post(
    caller: Caller,
    role: Role,
    path: str,
    labels: Labels,
    read: Callable[[bytes], tuple[T, Bill]],
    **sent: Any,
) -> T:
    """Each try is recorded, since each hands the content over."""
    endpoint, retries = caller.endpoint, 0

    def record(bill: Bill, error: str = "") -> None:
        usage, cost = bill
        called = ModelCalled(
            role=role,
            model=endpoint.name,
            usage=usage,
            cost=0 if cost is None and endpoint.provider.on_this_computer else cost,
            seconds=time.monotonic() - started,
            error=error,
            local=is_nearby(endpoint),
        )
        caller.record(called, Request("", (), role=role, labels=labels))

    while True:
        started = time.monotonic()
        try:
            result, bill = read(await caller.transport.fetch(endpoint, path, _SECONDS, **sent))
        except asyncio.CancelledError:
            record((Usage(), None), "Stopped")
            raise
        except Failure as failure:
            record((Usage(), 0), (error := Unanswered(failure, endpoint)).what)
            if not await wait_to_retry(failure, retries, endpoint, lambda _delta: None):
                raise for_role(error, role) from None
            retries += 1
        else:
            record(bill)
            return result


def _document(body: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(answer, dict) and answer.get("error"):
        raise from_event(answer)
    return answer if isinstance(answer, dict) else {}


def _price(caller: Caller) -> Price | None:
    prices, endpoint = caller.settings.prices, caller.endpoint
    return prices.get(endpoint.name) or prices.get(endpoint.model)


def _heard(caller: Caller, usage: Any, seconds: float) -> Bill:
    """By the owner's price, the provider's own figure or the list, in that order."""
    stated = usage.items() if isinstance(usage, dict) else ()
    counts = {name: each for name, each in stated if isinstance(each, int | float) and 0 <= each < 1e9}
    tokens = Usage(input=int(counts.get("input_tokens", 0)), output=int(counts.get("output_tokens", 0)))
    if not (price := _price(caller)) and "cost" in counts:
        return tokens, counts["cost"]
    price, seconds = price or _LIST_PRICES.get(caller.endpoint.name), counts.get("seconds", seconds)
    if price and price.minute is not None and seconds:
        return tokens, price.minute * seconds / 60
    if price and price.input and tokens.input:
        return tokens, (tokens.input * price.input + tokens.output * price.output) / 1e6
    return tokens, None
