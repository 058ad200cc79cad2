"""From a name such as `openai:gpt-6-luna` to an address and a key."""

import re
from collections.abc import Mapping
from dataclasses import field
from urllib.parse import urlsplit

from gillie.core.errors import ModelError
from gillie.core.handles import Secrets
from gillie.core.settings import Settings
from gillie.core.values import frozen
from gillie.models.catalogue import PROVIDERS, Provider, WireName, wire_of


@frozen
class Endpoint:
    provider: Provider
    model: str
    base_url: str = field(repr=False)
    key: str = field(default="", repr=False)
    key_variable: str = ""  # where the key came from, if from the environment

    @property
    def name(self) -> str:
        return f"{self.provider.id}:{self.model}"

    @property
    def wire(self) -> WireName:
        return wire_of(self.provider, self.model)

    @property
    def host(self) -> str:
        """With its port, and without a password that the address may hold."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def who(self) -> str:
        """How a sentence for the owner starts."""
        if self.provider.key_url and self.base_url == self.provider.base_url:
            return self.provider.name
        if self.provider.id in ("local", "chatgpt"):
            return self.provider.name
        return f"{self.provider.name if self.provider.on_this_computer else 'The server'} at {self.host}"

    def url(self, path: str) -> str:
        """A path that starts with a slash lies beside `/v1`, not under it."""
        base, mark, query = self.base_url.partition("?")
        if self.wire == "anthropic" and not path.startswith("/"):
            path = f"/v1/{path}"
        whole = base.removesuffix("/v1") + path if path.startswith("/") else f"{base}/{path}"
        return whole + mark + query

    def headers(self) -> dict[str, str]:
        bearer = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if self.wire != "anthropic":
            return bearer
        if self.base_url == self.provider.base_url == PROVIDERS["anthropic"].base_url:
            return bearer | {"anthropic-version": "2026-10-21"}
        # Gateways know the older version, in which our requests are the same, and read either header.
        return bearer | {"anthropic-version": "2023-06-01"} | ({"x-api-key": self.key} if self.key else {})


def provider_of(name: str) -> Provider:
    provider = name.partition(":")[0]
    if provider not in PROVIDERS:
        raise ModelError(
            f'Gillie knows no provider "{provider}": write PROVIDER:MODEL with one of '
            f"{', '.join(PROVIDERS)}, or run `gillie setup`."
        )
    return PROVIDERS[provider]


def key_variable(provider: Provider, environment: Mapping[str, str]) -> str:
    """The provider's environment variable that holds a key, if one does."""
    return next((name for name in provider.variables if environment.get(name, "").strip()), "")


def locate(name: str, settings: Settings) -> Endpoint:
    """The endpoint without its key. `base_url` in the settings is for the main model's provider alone."""
    provider = provider_of(name)
    address = (settings.base_url if _is_main(provider, settings) else "") or provider.base_url
    return Endpoint(provider, name.partition(":")[2], clean_address(address))


def resolve(name: str, settings: Settings, secrets: Secrets, environment: Mapping[str, str]) -> Endpoint:
    place = locate(name, settings)
    provider = place.provider
    if _is_main(provider, settings) and settings.api_key.strip():
        key, variable = settings.api_key, "GILLIE_API_KEY" if environment.get("GILLIE_API_KEY") else ""
    elif variable := key_variable(provider, environment):
        key = environment[variable]
    else:
        key = secrets.get(vault_name(place)) or ""
    key = key.strip()
    if not key and provider.key_url and place.base_url == provider.base_url:
        raise ModelError(
            f"Gillie has no key for {provider.name}: get one at {provider.key_url}, "
            f"then run `gillie setup` or set {provider.variables[0]}."
        )
    if not (key.isascii() and key.isprintable()):
        raise ModelError(
            f"The key for {name} holds a character that no key has: copy it again, "
            f"then {f'set {variable}' if variable else 'run `gillie setup`'}."
        )
    return Endpoint(provider, place.model, place.base_url, key, variable)


def vault_name(endpoint: Endpoint) -> str:
    """A key for another address has its own name, so that no saved key follows `base_url` elsewhere."""
    variable = endpoint.provider.variables[0]
    if endpoint.host == urlsplit(endpoint.provider.base_url).netloc:
        return variable
    host = re.sub(r"[^a-z0-9.:-]", "_", endpoint.host.lower())
    return f"{variable}:{host}"[:100]


def clean_address(address: str) -> str:
    """A base URL as people paste it: with a slash at the end, or with the route that we add."""
    if not address.strip():
        raise ModelError(
            "This model needs its server's address: set GILLIE_BASE_URL, such as "
            "http://127.0.0.1:8080/v1, or run `gillie setup`."
        )
    base, mark, query = address.strip().partition("?")
    base = base.rstrip("/")
    for route in ("/chat/completions", "/responses", "/messages"):
        base = base.removesuffix(route)
    try:
        parts = urlsplit(base)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in base or not base.isprintable():
        raise ModelError(
            "The model's base URL is not a web address: write it like http://127.0.0.1:8080/v1, "
            "in GILLIE_BASE_URL or with `gillie setup`."
        )
    return base + mark + query


def _is_main(provider: Provider, settings: Settings) -> bool:
    return settings.model.partition(":")[0] == provider.id
