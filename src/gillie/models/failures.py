"""Why a request failed, read from the many ways in which providers say it."""

import contextlib
import json
import re
import time
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from gillie.core.records import Json


class Cause(Enum):
    UNREACHABLE = auto()
    DROPPED = auto()  # the connection closed before the reply was whole
    SILENT = auto()  # no first token in time
    STALLED = auto()
    BUSY = auto()  # a rate limit
    BROKEN = auto()  # the server's own fault
    KEY = auto()
    CREDIT = auto()
    NO_MODEL = auto()
    NO_ROUTE = auto()  # whatever answers there is not this API
    NO_TOOLS = auto()
    OVERFLOW = auto()
    REFUSED = auto()


class Failure(Exception):
    """One request that failed. It never leaves this package: see `explain`."""

    def __init__(self, cause: Cause, said: str = "", status: int = 0, wait: float | None = None) -> None:
        super().__init__(cause.name)
        self.cause = cause
        self.said = said  # the provider's words
        self.status = status  # of the HTTP response
        self.wait = wait  # seconds, where the provider stated them
        self.window = 0  # with an overflow, where the provider stated it


_OVERFLOW = (
    r"context.length.exceeded|exceed.context.size|context.window.exceeded|maximum (context|prompt) length"
    r"|(prompt|input) (is )?too long|max_model_len|exceed\w* (the |your )?(\w+'?s? ){0,2}context"
    r"|input token count.{0,30}exceeds|exceeded model token limit|range of input length"
    r"|reduce the length of the messages|context length of only|prompt exceeds max"
)
_WINDOWS = (
    r"n_ctx\"?: ?(\d+)",
    r"maximum (?:context|prompt) length (?:is|of) (\d+)",
    r"context (?:size|window|length) (?:of |is )?(?:only )?\(?(\d+)",
    r"(\d+) maximum",
    r"context limit: \d+ \+ \d+ > (\d+)",
    r"max_model_len\D{0,20}(\d+)",
    r"tokens allowed \(?(\d+)",
    r"token limit: (\d+)",
    r"input length should be \[1, ?(\d+)",
)
_NO_CREDIT = r"insufficient_quota|usage_limit_exceeded|spend_limit_reached"
_CREDIT_WORDS = r"\bcredits?\b|\bbalance\b|arrearage|overdue|spending limit|余额|欠费"
_BAD_KEY = r"(invalid|incorrect|wrong).{0,3}(x-)?api.?key|api.?key.{0,8}(not valid|invalid|expired)"
_NO_MODEL = (
    r"model.?not.?(found|exist)|(unknown|invalid|no such) model\b|not a valid model|模型不存在"
    r"|\bmodel\b.{0,120}(not found|does not exist)"
)
_NO_TOOLS = (
    r"(not|n't) support (tools|tool (use|call)|function.?call)|no endpoints found that support tool"
    r"|(tools|tool (use|call\w*)|function.?call\w*)`? (is|are) not (supported|enabled)"
    r"|requires --(jinja|enable-auto-tool-choice)"
)
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}
_SPAN = r"(\d+(?:\.\d+)?) ?(ms|milliseconds?|seconds?|secs?|minutes?|mins?|hours?|s|m|h)(?![a-z])"


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> Failure:
    text = body.decode(errors="replace")
    try:
        value = json.loads(text)
        said, text = _words(value), json.dumps(value, ensure_ascii=False)  # without escapes
    except (ValueError, RecursionError):
        said = "" if text.lstrip().startswith("<") else text  # a proxy's page says nothing of use
    return _read(status, status, said, text[:20_000].lower(), headers)


def from_event(event: Json) -> Failure:
    """An error inside a 200. What it says of itself stands in for the status."""
    text = json.dumps(event, ensure_ascii=False)[:20_000].lower()
    if stated := re.search(r'"(?:code|status|http_code)": "?([45]\d\d)\b', text):
        like = int(stated[1])
    else:
        kinds = {"invalid_request": 400, "authentication": 401, "rate_limit": 429}
        like = next((status for kind, status in kinds.items() if kind in text), 500)
    return _read(200, like, _words(event), text, {})


def _read(status: int, like: int, said: str, text: str, headers: Mapping[str, str]) -> Failure:
    wait = _stated_wait(headers, text)
    failure = Failure(_cause(like, text, wait), said, status, wait)
    if failure.cause is Cause.OVERFLOW:
        plain = re.sub(r"(?<=\d),(?=\d{3})", "", text)
        found = (re.search(pattern, plain) for pattern in _WINDOWS)
        failure.window = next((int(match[1]) for match in found if match and len(match[1]) < 10), 0)
    return failure


def _cause(status: int, text: str, wait: float | None) -> Cause:
    def says(pattern: str) -> bool:
        return re.search(pattern, text) is not None

    # A rate limit may speak of credit too, but it states a wait. A long error quotes the conversation.
    if status == 402 or says(_NO_CREDIT) or (wait is None and len(text) < 1000 and says(_CREDIT_WORDS)):
        return Cause.CREDIT
    if status == 401 or says(_BAD_KEY):
        return Cause.KEY
    if status == 429:
        return Cause.BUSY
    if status == 413 or says(_OVERFLOW):
        return Cause.OVERFLOW
    if says(_NO_TOOLS):
        return Cause.NO_TOOLS
    if says(_NO_MODEL) or (status == 404 and says(r"\bmodel\b")):
        return Cause.NO_MODEL
    if status in (404, 405) or status < 400:
        return Cause.NO_ROUTE
    return Cause.BROKEN if status >= 500 or status in (408, 409) else Cause.REFUSED


def _words(body: Any) -> str:
    """The message in `{"error": {"message": …}}`, in a list of those, and in their many relatives."""
    if isinstance(body, list):
        return "; ".join(_words(each) for each in body[:3])
    if not isinstance(body, dict):
        return "" if body is None else str(body)
    inner = next(
        (body[key] for key in ("error", "message", "detail", "base_resp", "status_msg") if body.get(key)),
        None,
    )
    words = json.dumps(body, ensure_ascii=False) if inner is None else _words(inner)
    # OpenRouter wraps the real provider's refusal, and OpenAI names the parameter apart.
    more = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else body.get("param")
    return f"{words} ({more})" if isinstance(more, str) and more and more not in words else words


def _stated_wait(headers: Mapping[str, str], text: str) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    if value:
        from email.utils import parsedate_to_datetime

        with contextlib.suppress(ValueError, OverflowError):
            return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    stated = re.search(rf'(?:(?:again|retry|resets?) (?:in|after) |retrydelay": ?")((?:{_SPAN} ?)+)', text)
    if not stated:
        return None
    return sum(float(number) * _UNITS[unit[:3]] for number, unit in re.findall(_SPAN, stated[1]))
