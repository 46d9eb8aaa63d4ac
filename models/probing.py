"""Asks an OpenAI-compatible server how large a model's window is. A server need not know."""

import asyncio
from typing import Any, NamedTuple

import httpx2

from ..domain.settings import SMALLEST_WINDOW
from .targets import Target

PROBE_SECONDS = 3
OLLAMA_WINDOW = 16_384  # asked for where Ollama's own default is too small to work in
_SMALL_PARAMETERS = 1_000_000_000


class Served(NamedTuple):
    window: int | None = None
    ollama: bool = False
    small: bool = False


class Probe:
    def __init__(self, http: httpx2.AsyncClient, target: Target) -> None:
        self._http = http
        self._model = target.model
        self._base = (target.url or "").rstrip("/")
        self._silent = False
        self.root = self._base.removesuffix("/v1")
        self.headers = {"Authorization": f"Bearer {target.key}"} if target.key else {}

    async def served(self, *, well_known: bool, wanted: int | None, load_seconds: float) -> Served:
        listed = _objects((await self._json(f"{self._base}/models")).get("data"))
        entry = self._named(listed, "id")
        # vLLM, OpenRouter and Groq
        if window := _count(entry, "max_model_len", "context_length", "context_window"):
            return Served(window)
        if well_known and entry.get("owned_by", "openai") in ("openai", "system"):
            return Served()
        if ollama := await self._ollama(wanted, load_seconds):
            return ollama
        return Served(await self._llama_cpp() or await self._lm_studio())

    async def _ollama(self, wanted: int | None, load_seconds: float) -> Served | None:
        info = (await self._json(f"{self.root}/api/show", {"model": self._model})).get("model_info")
        if not isinstance(info, dict):
            return None
        trained = _count(info, f"{info.get('general.architecture')}.context_length")
        if not wanted:
            # Only a loaded model shows the window that the server's settings give it. An empty prompt loads it.
            await self._json(f"{self.root}/api/generate", {"model": self._model, "stream": False}, load_seconds)
            running = _objects((await self._json(f"{self.root}/api/ps")).get("models"))
            loaded = _count(self._named(running, "name"), "context_length") or 0
            wanted = loaded if loaded >= SMALLEST_WINDOW else OLLAMA_WINDOW
        parameters = _count(info, "general.parameter_count")
        return Served(min(wanted, trained or wanted), True, bool(parameters and parameters < _SMALL_PARAMETERS))

    async def _llama_cpp(self) -> int | None:
        return _count((await self._json(f"{self.root}/props")).get("default_generation_settings"), "n_ctx")

    async def _lm_studio(self) -> int | None:
        listed = _objects((await self._json(f"{self.root}/api/v0/models")).get("data"))
        return _count(self._named(listed, "id"), "loaded_context_length")

    def _named(self, entries: list[dict[str, Any]], key: str) -> dict[str, Any]:
        names = (self._model.lower(), f"{self._model.lower()}:latest")
        return next((entry for entry in entries if str(entry.get(key)).lower() in names), {})

    async def _json(self, url: str, body: object = None, seconds: float = PROBE_SECONDS) -> dict[str, Any]:
        if self._silent:
            return {}
        try:
            async with asyncio.timeout(seconds):
                response = await self._http.request("POST" if body else "GET", url, json=body, headers=self.headers)
            found = response.raise_for_status().json()
        except (TimeoutError, httpx2.ConnectError):
            self._silent = True
            return {}
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
            return {}
        return found if isinstance(found, dict) else {}

    @property
    def answered(self) -> bool:
        return not self._silent


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _count(entry: object, *keys: str) -> int | None:
    values = (entry.get(key) for key in keys) if isinstance(entry, dict) else ()
    return next((value for value in values if isinstance(value, int) and value > 0), None)
