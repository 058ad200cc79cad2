"""Choosing a model: what there is, a trial, and saving the choice. The app and the terminal share this."""

import contextlib
from collections.abc import AsyncIterator, Callable
from urllib.parse import urlsplit

from gillie.core.errors import ContextOverflow, GillieError, ModelError
from gillie.core.messages import Message, Request, ToolSpec
from gillie.core.records import Json
from gillie.home.config import Config, variable
from gillie.models import discovery, local
from gillie.models.catalogue import PROVIDERS, Provider
from gillie.models.endpoint import Endpoint, clean_address, key_variable, provider_of, vault_name
from gillie.models.explain import Unanswered
from gillie.models.failures import Cause, Failure
from gillie.models.reach import Reach
from gillie.models.router import Models

SMALLEST_WINDOW = 8_000  # the instructions, the tools, one file and a reply

_WINDOW_SETTINGS = {
    "ollama": "start Ollama with OLLAMA_CONTEXT_LENGTH=32768, or raise Context length in its settings",
    "lmstudio": "load it in LM Studio with a Context Length of 32768",
    "vllm": "start vLLM with --max-model-len 32768",
    "llamacpp": "start llama.cpp with --ctx-size 32768",
}
_TRIAL = Request(
    system="This is a test of the connection.",
    messages=(Message(role="user", text="Reply with the word OK."),),
    tools=(
        ToolSpec(
            name="read_file",
            description="Read a file.",
            parameters={"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
        ),
    ),
    max_output=64,
)


class Setup:
    def __init__(self, models: Models, config: Config) -> None:
        self._models, self._config = models, config

    async def overview(self) -> Json:
        models = self._models
        offered = (provider for provider in PROVIDERS.values() if provider.variables)
        return {
            "providers": [self._describe(provider) for provider in offered],
            "servers": await discovery.local_servers(models.reach.transport, models.environment),
            "local": local.offer(models.environment),
            "chatgpt": {"signed_in": models.reach.plan.signed_in},
        }

    async def names(self, provider: str, base_url: str = "", api_key: str = "") -> list[str]:
        """The chat models that a provider lists, Gillie's suggestions first."""
        if provider == "local":
            return list(local.offer(self._models.environment)["installed"])
        async with self._trying(f"{provider}:", base_url, api_key) as reach:
            endpoint = await reach.endpoint(f"{provider}:")
            try:
                names = discovery.for_chat(await discovery.listed(reach.transport, endpoint))
            except Failure as failure:
                unlisted = failure.cause in (Cause.NO_ROUTE, Cause.NO_MODEL)
                if unlisted and endpoint.base_url == endpoint.provider.base_url and endpoint.provider.key_url:
                    return list(endpoint.provider.models)
                raise Unanswered(failure, endpoint) from None
        return list(dict.fromkeys([*(name for name in endpoint.provider.models if name in names), *names]))

    async def choose(self, model: str, base_url: str = "", api_key: str = "") -> list[str]:
        """Try a model, and only if it answers make it the default. Gives notices for the owner."""
        model, api_key = model.strip(), api_key.strip()
        if not model.partition(":")[2]:
            raise ModelError("A model is named provider:model, such as ollama:qwen3: give both parts.")
        async with self._trying(model, base_url, api_key) as reach:
            endpoint = await reach.endpoint(model)
            notices = await self._try(reach, endpoint)
        if api_key and endpoint.provider.variables:
            self._models.secrets.set(
                vault_name(endpoint), api_key, urlsplit(endpoint.base_url).hostname or ""
            )
            if name := key_variable(endpoint.provider, self._models.environment):
                notices.append(f"{name} is set, and wins over the key that you entered until you unset it.")
        usual = endpoint.base_url == endpoint.provider.base_url or not endpoint.provider.variables
        return notices + self._save(model, "" if usual else endpoint.base_url, bool(api_key))

    async def download(
        self, name: str, on_progress: Callable[[local.Progress], None]
    ) -> tuple[str, list[str]]:
        """Get the embedded model and make it the default. Gives its name and notices."""
        pulled = await local.pull(name, self._models.environment, on_progress)
        return pulled.name, [*pulled.notices, *self._save(pulled.model, "", new_key=False)]

    def key_place(self, provider: Provider) -> str:
        if key_variable(provider, self._models.environment):
            return "environment"
        return "vault" if self._models.secrets.get(provider.variables[0]) else ""

    def _describe(self, provider: Provider) -> Json:
        return {
            "id": provider.id,
            "name": provider.name,
            "base_url": provider.base_url,
            "needs_key": bool(provider.key_url),
            "key_url": provider.key_url,
            "models": list(provider.models),
            "key": self.key_place(provider),
        }

    @contextlib.asynccontextmanager
    async def _trying(self, model: str, base_url: str, api_key: str) -> AsyncIterator[Reach]:
        """The models as they would be with these settings. What is not given stays, for the same server."""
        models, now = self._models, self._config()
        provider = provider_of(model)
        same = now.model.partition(":")[0] in ("", provider.id)
        address = base_url.strip() or (now.base_url if same and not provider.base_url else "")
        address = address or (self._config.fixed.get("base_url", "") if same else "")
        same = same and _alike(address or provider.base_url, now.base_url or provider.base_url)
        key = api_key or (now.api_key if same else "")
        settings = now.model_copy(update={"model": model, "base_url": address, "api_key": key})
        environment = {name: value for name, value in models.environment.items() if name != "GILLIE_API_KEY"}
        reach = Reach(lambda: settings, models.secrets, environment, models.folder, models.record)
        try:
            yield reach
        finally:
            await reach.close()

    async def _try(self, reach: Reach, endpoint: Endpoint) -> list[str]:
        reach.lessons.forget(endpoint)
        with contextlib.suppress(ContextOverflow):  # the window that it stated is judged below
            await reach.reply(endpoint.name, _TRIAL, lambda _delta: None)
        with contextlib.suppress(Failure):
            if window := (await discovery.listed(reach.transport, endpoint, seconds=5)).get(endpoint.model):
                reach.lessons.learn(endpoint, window=window)
        quirks, window = reach.lessons.quirks(endpoint), await reach.window(endpoint.name)
        if window < SMALLEST_WINDOW:
            server = "ollama" if quirks.cuts_silently else endpoint.provider.id
            step = _WINDOW_SETTINGS.get(server, "raise the server's context size")
            step = "raise `models.window`" if window == self._config().models.window else step
            raise ModelError(
                f"{endpoint.name} has a window of {window:,} tokens, too few for Gillie's instructions and "
                f"tools: {step}, then try again."
            )
        if quirks.native_tools or endpoint.provider.id == "local":
            return []
        return [
            f"{endpoint.name} has no tool calling of its own, so expect it to manage only simple requests."
        ]

    def _save(self, model: str, base_url: str, new_key: bool) -> list[str]:
        now = self._config()
        changes: Json = {"model": model, "base_url": base_url or None}
        same = now.model.partition(":")[0] in ("", provider_of(model).id) and _alike(base_url, now.base_url)
        if new_key or not same:
            changes["api_key"] = None  # it would win over the vault, or go to a server that it is not for
        after = self._config.update(changes)
        return [
            f"{variable(name)} is set, and wins over this choice until you unset it."
            for name, value in changes.items()
            if name in self._config.fixed and not _alike(getattr(after, name), value or "")
        ]


def _alike(one: str, other: str) -> bool:
    with contextlib.suppress(GillieError):
        return one == other or clean_address(one) == clean_address(other)
    return False
