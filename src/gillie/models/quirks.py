"""How one endpoint differs from the usual: what is known beforehand, and what its refusals taught."""

import contextlib
import json
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.home.files import write_atomically
from gillie.models.endpoint import Endpoint

# Servers are restarted with other settings, and learning again costs one refused request.
LESSON_SECONDS = 24 * 3600


@frozen
class Quirks:
    window: int = 0  # as the server stated it
    cuts_silently: bool = False  # Ollama drops what does not fit, so it is asked for its window
    native_tools: bool = True
    vision: bool = True
    output_parameter: str = ""  # where it is not the wire's usual name
    max_output: int = 0
    dropped: tuple[str, ...] = ()  # parameters
    reasoning: Literal["own", "always", "never"] = "own"  # which turns carry `reasoning_content`
    short_ids: bool = False  # call ids are exactly nine letters or digits
    strict_turns: bool = False  # no user message straight after a tool result
    signed_calls: bool = False  # every call needs a thought signature
    space_for_null: bool = False  # as the content of a turn that only makes calls
    plain_schemas: bool = False  # Gemini's subset of JSON Schema
    refused: tuple[str, ...] = ()  # marks of images, thinking and tools that are left out


_KNOWN = {
    "gemini": Quirks(reasoning="never", signed_calls=True, plain_schemas=True),
    "mistral": Quirks(reasoning="never", short_ids=True, strict_turns=True, dropped=("stream_options",)),
    "groq": Quirks(reasoning="never", output_parameter="max_completion_tokens"),
    "openrouter": Quirks(reasoning="never"),
    "deepseek": Quirks(reasoning="always"),
    "kimi": Quirks(reasoning="always"),
    "kimi-cn": Quirks(reasoning="always"),
    "ollama": Quirks(cuts_silently=True),
    "chatgpt": Quirks(dropped=("max_output_tokens",)),
}


def _known(endpoint: Endpoint) -> Quirks:
    quirks = _KNOWN.get(endpoint.provider.id, Quirks())
    return replace(quirks, space_for_null=True) if "mimo" in endpoint.model.lower() else quirks


class Lessons:
    """What was learned, in a file that is only a cache: a missing or broken one is an empty one."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "learned.json"
        self._stamp: tuple[int, int] | None = None
        self._entries: dict[str, Json] = {}
        self._certain: dict[str, Json] = {}

    def quirks(self, endpoint: Endpoint) -> Quirks:
        learned = self._learned(endpoint) | self._certain.get(_key(endpoint), {})
        return replace(_known(endpoint), **learned) if learned else _known(endpoint)

    def know(self, endpoint: Endpoint, **facts: Any) -> None:
        """What Gillie's own server says of itself before each request, which needs no storing."""
        self._certain[_key(endpoint)] = facts

    def learn(self, endpoint: Endpoint, **changes: Any) -> None:
        quirks = self._learned(endpoint) | changes
        self._entries[_key(endpoint)] = {"until": time.time() + LESSON_SECONDS, "quirks": quirks}
        self._save()

    def learn_difference(self, endpoint: Endpoint, before: Quirks, after: Quirks) -> None:
        old = asdict(before)
        self.learn(endpoint, **{name: value for name, value in asdict(after).items() if value != old[name]})

    def forget(self, endpoint: Endpoint) -> None:
        if self._learned(endpoint):
            del self._entries[_key(endpoint)]
            self._save()

    def _learned(self, endpoint: Endpoint) -> Json:
        self._load()
        entry = self._entries.get(_key(endpoint))
        return entry["quirks"] if entry and entry["until"] > time.time() else {}

    def _load(self) -> None:
        """Again whenever the file has changed, since set-up may run in another process."""
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            status = self._path.stat()
            if (stamp := (status.st_mtime_ns, status.st_ino)) != self._stamp:
                self._stamp = stamp
                self._entries = {
                    key: {"until": float(entry["until"]), "quirks": _usable(entry["quirks"])}
                    for key, entry in json.loads(self._path.read_bytes()).items()
                }

    def _save(self) -> None:
        fresh = {key: entry for key, entry in self._entries.items() if entry["until"] > time.time()}
        with contextlib.suppress(OSError):  # a full disk must not cost the owner a reply
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._path, json.dumps(fresh, indent=1).encode())


def _key(endpoint: Endpoint) -> str:
    return endpoint.name if endpoint.provider.id == "local" else f"{endpoint.name} at {endpoint.host}"


def _usable(stored: Json) -> Json:
    """Only what this version has a field for."""
    values = {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
    usual = asdict(Quirks())
    return {
        name: value for name, value in values.items() if name in usual and type(value) is type(usual[name])
    }
