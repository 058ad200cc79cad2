"""The providers that Gillie knows by name, and what it knows of their models."""

import re
from typing import Literal, NamedTuple

from gillie.core.values import frozen

WireName = Literal["chat", "responses", "anthropic"]


class Facts(NamedTuple):
    """Prices are US dollars for a million tokens, at the standard rate for prompts of ordinary length."""

    window: int
    input: float
    output: float
    cached: float | None = None


@frozen
class Provider:
    id: str
    name: str
    base_url: str
    variables: tuple[str, ...]  # where its key may be; the first also names the key in the vault
    key_url: str = ""  # empty where it needs no key
    models: tuple[str, ...] = ()  # suggestions, the best default first
    wire: WireName = "chat"
    on_this_computer: bool = False


def _server(provider: str, name: str, port: int) -> Provider:
    variables = (f"{provider.upper()}_API_KEY",)
    return Provider(provider, name, f"http://127.0.0.1:{port}/v1", variables, on_this_computer=True)


_OPENAI = ("gpt-6.2-sol", "gpt-6.3-astra", "gpt-6-luna")
_KIMI = ("kimi-k3.1-pro", "kimi-k2.6")
_MINIMAX = ("MiniMax-M4", "MiniMax-M3.1-Flash")

# fmt: off
PROVIDERS = {provider.id: provider for provider in (
    Provider("openai", "OpenAI", "https://api.openai.com/v1", ("OPENAI_API_KEY",),
             "https://platform.openai.com/api-keys", _OPENAI, "responses"),
    Provider("chatgpt", "ChatGPT", "https://api.openai.com/v1", (), wire="responses"),
    Provider("anthropic", "Anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",),
             "https://platform.claude.com/settings/keys",
             ("claude-sonnet-5-6", "claude-opus-5-5", "claude-haiku-5-5"), "anthropic"),
    Provider("gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai",
             ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "https://aistudio.google.com/apikey",
             ("gemini-3.8-flash", "gemini-4-neon", "gemini-3.5-flash-lite")),
    Provider("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",),
             "https://openrouter.ai/settings/keys",
             ("anthropic/claude-sonnet-5.5", "openai/gpt-6.1-sol", "google/gemini-3.8-flash")),
    Provider("xai", "xAI", "https://api.x.ai/v1", ("XAI_API_KEY",),
             "https://console.x.ai", ("grok-4.7", "grok-4.3")),
    Provider("groq", "Groq", "https://api.groq.com/openai/v1", ("GROQ_API_KEY",),
             "https://console.groq.com/keys", ("openai/gpt-oss-120b", "qwen/qwen3.8-27b")),
    Provider("mistral", "Mistral", "https://api.mistral.ai/v1", ("MISTRAL_API_KEY",),
             "https://console.mistral.ai/api-keys", ("mistral-medium-latest", "mistral-small-latest")),
    Provider("deepseek", "DeepSeek", "https://api.deepseek.com/v1", ("DEEPSEEK_API_KEY",),
             "https://platform.deepseek.com/api_keys", ("deepseek-flash", "deepseek-v4-pro")),
    Provider("bailian", "Bailian", "https://dashscope.aliyuncs.com/compatible-mode/v1",
             ("DASHSCOPE_API_KEY",), "https://bailian.console.aliyun.com", ("qwen-plus", "qwen-flash")),
    Provider("kimi", "Kimi", "https://api.moonshot.ai/v1", ("MOONSHOT_API_KEY",),
             "https://platform.moonshot.ai/console/api-keys", _KIMI),
    Provider("kimi-cn", "Kimi (China)", "https://api.moonshot.cn/v1", ("MOONSHOT_CN_API_KEY",),
             "https://platform.moonshot.cn/console/api-keys", _KIMI),
    Provider("zhipu", "Zhipu", "https://open.bigmodel.cn/api/paas/v4", ("ZHIPUAI_API_KEY", "ZHIPU_API_KEY"),
             "https://open.bigmodel.cn/usercenter/apikeys", ("glm-5.4", "glm-5.3-flash")),
    Provider("siliconflow", "SiliconFlow", "https://api.siliconflow.cn/v1", ("SILICONFLOW_API_KEY",),
             "https://cloud.siliconflow.cn/account/ak"),
    Provider("volcengine", "Volcengine", "https://ark.cn-beijing.volces.com/api/v3", ("ARK_API_KEY",),
             "https://console.volcengine.com/ark"),
    Provider("minimax", "MiniMax", "https://api.minimax.io/v1", ("MINIMAX_API_KEY",),
             "https://platform.minimax.io", _MINIMAX),
    Provider("minimax-cn", "MiniMax (China)", "https://api.minimaxi.com/v1", ("MINIMAX_CN_API_KEY",),
             "https://platform.minimaxi.com", _MINIMAX),
    Provider("opencode", "OpenCode Zen", "https://opencode.ai/zen/v1", ("OPENCODE_API_KEY",),
             "https://opencode.ai/auth"),
    _server("ollama", "Ollama", 11434),
    _server("lmstudio", "LM Studio", 1234),
    _server("vllm", "vLLM", 8000),
    _server("llamacpp", "llama.cpp", 8080),
    Provider("custom", "Another server", "", ("CUSTOM_API_KEY",)),
    Provider("local", "The embedded model", "", (), on_this_computer=True),
)}
# fmt: on

_FACTS = {
    "openai:gpt-6.3-astra": Facts(1_050_000, 8, 40, 0.4),
    "openai:gpt-6.2-astra": Facts(1_050_000, 8, 40, 0.4),
    "openai:gpt-6.2-sol": Facts(1_050_000, 2, 10, 0.1),
    "openai:gpt-6.1-sol": Facts(1_050_000, 2, 10, 0.1),
    "openai:gpt-6.1-terra": Facts(1_050_000, 1, 5, 0.05),
    "openai:gpt-6-luna": Facts(1_050_000, 0.1, 0.5, 0.01),
    "openai:gpt-5.5": Facts(1_000_000, 5, 30, 0.5),
    "openai:gpt-5.4": Facts(1_050_000, 2.5, 15, 0.25),
    "openai:gpt-5.4-mini": Facts(400_000, 0.75, 4.5, 0.075),
    "openai:text-embedding-3-small": Facts(8_192, 0.02, 0),
    "openai:text-embedding-3-large": Facts(8_192, 0.13, 0),
    "anthropic:claude-fable-5-2": Facts(1_000_000, 8, 40, 0.2),
    "anthropic:claude-opus-5-5": Facts(1_000_000, 4, 20, 0.2),
    "anthropic:claude-sonnet-5-6": Facts(1_000_000, 2, 10, 0.1),
    "anthropic:claude-sonnet-5-5": Facts(1_000_000, 2, 10, 0.1),
    "anthropic:claude-sonnet-4-6": Facts(1_000_000, 3, 15, 0.3),
    "anthropic:claude-haiku-5-5": Facts(1_000_000, 0.1, 0.5, 0.01),
    "anthropic:claude-haiku-4-5": Facts(200_000, 1, 5, 0.1),
    "gemini:gemini-4-argon": Facts(1_048_576, 4, 20, 0.2),
    "gemini:gemini-4-neon": Facts(1_048_576, 3, 15, 0.15),
    "gemini:gemini-3.8-flash": Facts(1_000_000, 1.5, 7.5, 0.15),
    "gemini:gemini-3.5-flash-lite": Facts(1_000_000, 0.3, 2.5, 0.03),
    "xai:grok-4.7": Facts(500_000, 2, 6, 0.5),
    "xai:grok-4.3": Facts(1_000_000, 1.25, 2.5, 0.2),
    "groq:openai/gpt-oss-120b": Facts(131_072, 0.33, 0.71, 0.17),
    "groq:qwen/qwen3.8-27b": Facts(131_072, 0.8, 4),
    "mistral:mistral-medium-latest": Facts(262_144, 1.5, 7.5, 0.15),
    "mistral:mistral-small-latest": Facts(262_144, 0.15, 0.6, 0.015),
    "deepseek:deepseek-flash": Facts(1_000_000, 0.3, 1.2, 0.006),
    "deepseek:deepseek-v4-pro": Facts(1_000_000, 1.32, 3.96, 0.044),
    "kimi:kimi-k3.1-pro": Facts(1_048_576, 2, 10, 0.2),
    "kimi:kimi-k2.6": Facts(262_144, 0.95, 4, 0.16),
    "zhipu:glm-5.4": Facts(1_000_000, 1.103, 3.862, 0.276),
    "zhipu:glm-5.3-flash": Facts(1_000_000, 0.11, 0.386, 0.032),
    "minimax:minimax-m4": Facts(1_000_000, 0.8, 3.1, 0.05),
    "minimax:minimax-m3.1-flash": Facts(1_000_000, 0.15, 0.6, 0.015),
}


def facts(name: str) -> Facts | None:
    """For `provider:model`. A dated snapshot counts as its model."""
    return _FACTS.get(re.sub(r"-20\d\d-?\d\d-?\d\d$", "", name.lower()))


def wire_of(provider: Provider, model: str) -> WireName:
    if provider.id == "opencode" and model.startswith(("claude", "gpt")):  # it keeps each maker's format
        return "anthropic" if model.startswith("claude") else "responses"
    return provider.wire
