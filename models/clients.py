"""Chat models and their HTTP client, shared by every run on an event loop."""

import asyncio
import socket
import ssl
from collections.abc import AsyncGenerator, Callable
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import Any
from urllib.request import getproxies

import httpx2
from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI

from ..domain.notices import UsageError
from .targets import OPENAI_COMPATIBLE, Target

CONNECT_SECONDS = 5
# The call as a whole is timed in queueing.py.
_TIMEOUT = httpx2.Timeout(None, connect=CONNECT_SECONDS)
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=4)
# A router drops a connection that is silent for minutes, as it is while a model reasons.
_KEEP_ALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)] + [
    (socket.IPPROTO_TCP, getattr(socket, name), 60)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE")
    if hasattr(socket, name)
]


class Clients:
    def __init__(self) -> None:
        direct = httpx2.AsyncHTTPTransport(verify=_ssl_context(), limits=_LIMITS, socket_options=_KEEP_ALIVE)
        self.http = httpx2.AsyncClient(
            transport=None if getproxies() else direct,
            mounts={f"all://{host}": direct for host in ("localhost", "127.0.0.1", "[::1]")},
            verify=_ssl_context(),
            limits=_LIMITS,
            timeout=_TIMEOUT,
            follow_redirects=True,
        )
        self.chat: Callable[[Target], BaseChatModel] = lru_cache(maxsize=64)(self._build)  # blocks

    def _build(self, target: Target) -> BaseChatModel:
        if target.provider == "local":
            return import_module(".local", __package__).load(target.model)
        if target.provider not in OPENAI_COMPATIBLE:
            return provider_chat(target)

        async def key() -> str:  # being async, it spares ChatOpenAI building a second, blocking client
            return target.key or "none"

        return ChatOpenAI(
            model=target.model,
            base_url=target.url,
            api_key=key,
            http_async_client=self.http,
            http_socket_options=(),
            openai_proxy=None,
            timeout=_TIMEOUT,
            max_retries=0,
            cache=False,
            use_responses_api=None if target.provider in ("openai", "azure") else False,
        )


_by_loop: dict[asyncio.AbstractEventLoop, tuple[Clients, AsyncGenerator[None, None]]] = {}


async def clients() -> Clients:
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        made = await asyncio.to_thread(Clients)
        if loop not in _by_loop:
            _by_loop[loop] = made, _close_with(loop)
            await anext(_by_loop[loop][1])
    return _by_loop[loop][0]


async def _close_with(loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
    """A loop that shuts down finishes its open generators, which is the only notice that it gives."""
    try:
        yield
    finally:
        await _by_loop.pop(loop)[0].http.aclose()


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def provider_chat(target: Target) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    given: dict[str, Any] = {
        name: value for name, value in (("api_key", target.key), ("base_url", target.url)) if value
    }
    build = partial(init_chat_model, target.model, model_provider=target.provider, **given)
    try:
        chat = build()
        return build(max_retries=0) if "max_retries" in type(chat).model_fields else chat
    except ImportError as error:
        raise UsageError(f"Model {target.label}: {' '.join(str(error).split())}") from None
    except Exception as error:  # each provider has errors of its own, and their text may hold the key
        raise UsageError(
            f"Model {target.label} could not be set up ({type(error).__name__}); "
            f"check {target.key_variable} and that provider's other variables."
        ) from None


def without_retries(chat: BaseChatModel) -> BaseChatModel:
    """A user's ChatOpenAI would retry beneath our own retries."""
    if not (client := getattr(chat, "root_async_client", None)):
        return chat
    client = client.with_options(max_retries=0)
    return chat.model_copy(update={"root_async_client": client, "async_client": client.chat.completions})
