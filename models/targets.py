"""From a model's name to where its calls go, and with which key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, get_args
from urllib.parse import urlsplit

from ..domain.notices import UsageError
from ..domain.settings import Role, Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

OPENAI_URL = "https://api.openai.com/v1"
OPENROUTER_URL = "https://openrouter.ai/api/v1"
OLLAMA_PORT = 11434
SMALL_MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"

OPENAI_COMPATIBLE = frozenset({"openai", "azure", "openrouter", "ollama"})
LANGCHAIN_PROVIDERS = frozenset(
    {
        *("anthropic", "anthropic_bedrock", "azure_ai", "azure_openai", "baseten", "bedrock", "bedrock_converse"),
        *("cohere", "deepseek", "fireworks", "google_anthropic_vertex", "google_genai", "google_vertexai", "groq"),
        *("huggingface", "ibm", "litellm", "mistralai", "nvidia", "perplexity", "together", "upstage", "xai"),
        *("bedrock_mantle_anthropic", "bedrock_mantle_openai", "langsmith", "meta"),
    }
)
_KEY_VARIABLES = {
    "azure": "AZURE_OPENAI_API_KEY",
    "google_genai": "GOOGLE_API_KEY",
    "ibm": "WATSONX_API_KEY",
    "mistralai": "MISTRAL_API_KEY",
    "perplexity": "PPLX_API_KEY",
}
_HOSTED = ("api.openai.com", "openrouter.ai", ".openai.azure.com", ".services.ai.azure.com")


@dataclass(frozen=True)
class Target:
    label: str  # as the user wrote it
    provider: str
    model: str
    url: str | None = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)

    @property
    def server(self) -> str:
        """Fit to show: no password, path or query."""
        return urlsplit(self.url).netloc.rpartition("@")[2] if self.url else self.provider

    @property
    def hosted(self) -> bool:
        """A service that neither queues calls nor cuts a prompt without saying so."""
        return self.server.endswith(_HOSTED) if self.url else self.provider in LANGCHAIN_PROVIDERS

    @property
    def key_variable(self) -> str:
        return _key_variable(self.provider)


def resolve(name: str, settings: Settings, keys: Mapping[str, str]) -> Target:
    """`base_url` and `api_key` belong to the provider of `model`, so that no other provider is sent that key."""
    prefix, model = _split(name)
    main = _split(settings.model)[0]
    if settings.base_url:
        own = prefix in (main, None)
    else:
        own = prefix == main or (prefix in (None, "openai") and main in (None, "openai", "local"))
    provider = prefix or "openai"
    url = _address(provider, settings.base_url if own else None, keys)
    key = settings.api_key.get_secret_value() if own and settings.api_key else keys.get(_key_variable(provider), "")
    return Target(name, provider, model, url, key.strip() or None)


def describe(chat: "BaseChatModel") -> Target:
    """A chat model that the user built."""
    names = (getattr(chat, attribute, None) for attribute in ("model_name", "model", "model_id"))
    name = next((name for name in names if name and isinstance(name, str)), type(chat).__name__)
    if client := getattr(chat, "root_async_client", None):
        return Target(name, "openai", name, str(client.base_url), client.api_key or None)
    package = type(chat).__module__.partition(".")[0].removeprefix("langchain_")
    return Target(name, package if package in LANGCHAIN_PROVIDERS else type(chat).__name__, name)


def check_models(settings: Settings, keys: Mapping[str, str], supplied: "Mapping[Role, BaseChatModel]") -> None:
    """Raises UsageError unless every role's model can be had. Blocks, and makes no request."""
    roles = [role for role in get_args(Role) if role != "solo" and role not in supplied]
    for name in dict.fromkeys(settings.model_for(role) for role in roles):
        check(resolve(name, settings, keys))


def check(target: Target) -> None:
    if not target.model:
        raise UsageError(f"Model {target.label} has no name after the colon.")
    if target.key and not (target.key.isascii() and target.key.isprintable()):
        raise UsageError(
            f"The key for {target.label} has characters that no key has; copy {target.key_variable} again."
        )
    if target.provider == "local":
        import_module(".local", __package__).check(target.model)
    elif target.provider in LANGCHAIN_PROVIDERS:
        from .clients import provider_chat

        provider_chat(target)
    elif not target.url:
        raise UsageError(f"Model {target.label} needs AZURE_OPENAI_ENDPOINT or --base-url.")
    elif not _is_address(target.url):
        raise UsageError(f"The base URL for {target.label} is not an address such as http://localhost:8000/v1.")
    elif target.hosted and not target.key:
        raise UsageError(
            f"No key for {target.label}: set {target.key_variable}, or run with no key by "
            f"--model {SMALL_MODEL} (needs the `local` extra)."
        )


def _split(name: str) -> tuple[str | None, str]:
    prefix, colon, rest = name.partition(":")
    if colon and (prefix == "local" or prefix in OPENAI_COMPATIBLE or prefix in LANGCHAIN_PROVIDERS):
        return "azure" if prefix == "azure_openai" else prefix, rest
    return None, name


def _key_variable(provider: str) -> str:
    return _KEY_VARIABLES.get(provider, f"{provider.upper()}_API_KEY")


def _address(provider: str, given: str | None, keys: Mapping[str, str]) -> str | None:
    match provider:
        case "openai":
            return given or keys.get("OPENAI_BASE_URL") or keys.get("OPENAI_API_BASE") or OPENAI_URL
        case "openrouter":
            return given or OPENROUTER_URL
        case "azure":
            endpoint = given or keys.get("AZURE_OPENAI_ENDPOINT")
            return endpoint and endpoint.rstrip("/").partition("/openai/")[0].removesuffix("/openai") + "/openai/v1"
        case "ollama":
            host = (given or keys.get("OLLAMA_HOST") or "localhost").rstrip("/").removesuffix("/v1")
            if "://" not in host:
                host = f"http://{host}" if host.rpartition(":")[2].isdigit() else f"http://{host}:{OLLAMA_PORT}"
            return f"{host}/v1"
        case _:
            return given


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
