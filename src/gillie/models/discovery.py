"""Which models there are: at a provider, and on servers that run on this computer."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from gillie.core.errors import ModelError
from gillie.core.records import Json
from gillie.models.catalogue import PROVIDERS
from gillie.models.endpoint import Endpoint, clean_address
from gillie.models.failures import Cause, Failure

if TYPE_CHECKING:
    from gillie.models.transport import Transport

_NOT_FOR_CHAT = ("embed", "rerank", "whisper", "tts", "transcribe", "moderation", "dall-e", "gpt-image")


async def listed(transport: "Transport", endpoint: Endpoint, seconds: float = 15) -> dict[str, int]:
    """The names that a server lists, each with its window, or 0 where it gives none. Raises `Failure`."""
    body = await transport.ask(endpoint, "models", seconds=seconds)
    entries = body.get("data") or body.get("models") or []
    if not (body.keys() & {"data", "models"} and isinstance(entries, list)):
        raise Failure(Cause.NO_ROUTE)
    shown = (each for each in entries if isinstance(each, dict) and each.get("visibility", "list") == "list")
    names = {_name(each, endpoint): _window(each) for each in shown}
    return {name: window for name, window in names.items() if name}


def for_chat(names: Mapping[str, int]) -> list[str]:
    return [name for name in names if not any(word in name.lower() for word in _NOT_FOR_CHAT)]


async def local_servers(transport: "Transport", environment: Mapping[str, str]) -> list[Json]:
    async def look(endpoint: Endpoint) -> list[Json]:
        try:
            names = for_chat(await listed(transport, endpoint, seconds=1.5))
        except Failure:
            return []
        provider = endpoint.provider
        return [
            {"provider": provider.id, "name": provider.name, "base_url": endpoint.base_url, "models": names}
        ]

    found = await asyncio.gather(*map(look, places(environment)))
    return [server for each in found for server in each]


def places(environment: Mapping[str, str]) -> list[Endpoint]:
    """Where to look. `GILLIE_LOCAL_SERVERS` replaces the usual ports with `provider=URL,…`, or with none."""
    usual = ",".join(f"{p.id}={p.base_url}" for p in PROVIDERS.values() if p.on_this_computer and p.base_url)
    endpoints = []
    for entry in filter(str.strip, environment.get("GILLIE_LOCAL_SERVERS", usual).split(",")):
        provider, _, address = entry.strip().partition("=")
        if provider not in PROVIDERS or not address:
            raise ModelError(
                "GILLIE_LOCAL_SERVERS has a mistake: write it like "
                "ollama=http://127.0.0.1:11434/v1, or unset it."
            )
        endpoints.append(Endpoint(PROVIDERS[provider], "", clean_address(address)))
    return endpoints


def _name(entry: Json, endpoint: Endpoint) -> str:
    name = str(entry.get("id") or entry.get("slug") or "")
    return name.removeprefix("models/") if endpoint.provider.id == "gemini" else name


def _window(entry: Json) -> int:
    keys = ("max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens")
    meta = entry.get("meta")
    sizes = [meta.get("n_ctx") if isinstance(meta, dict) else None, *map(entry.get, keys)]
    return next((size for size in sizes if isinstance(size, int) and size > 0), 0)
