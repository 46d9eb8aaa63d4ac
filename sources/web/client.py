"""One HTTP exchange, within a deadline and a size cap. Importing this reads certificates, so do it in a thread."""

import asyncio
import os
import socket
import ssl
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import certifi
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from ...domain.notices import notice
from ..document import Unreadable
from .guard import Guard, host_of

AGENT = "deepthink"
REQUEST_SECONDS = 20.0
REQUESTS_PER_HOST = 4
MAX_TEXT_BYTES = 5_000_000
MAX_FILE_BYTES = 30_000_000

_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {AGENT})",
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
}
_MEDIA = ("image/", "audio/", "video/", "font/")

_TLS = ssl.create_default_context()
if "SSL_CERT_FILE" not in os.environ:
    _TLS.load_verify_locations(certifi.where())  # some Pythons, such as python.org's for macOS, come with none


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    media_type: str
    charset: str | None
    body: bytes

    @property
    def redirect(self) -> str | None:
        return self.headers.get("Location") if self.status in (301, 302, 303, 307, 308) else None


class _PinnedResolver(AbstractResolver):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        if not (addresses := self._guard.pinned.get(host.rstrip("."))):
            raise socket.gaierror(socket.EAI_NONAME, f"{host} was not found")
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET6 if ":" in address else socket.AF_INET,
                "proto": 0,
                "flags": socket.AI_NUMERICHOST,
            }
            for address in addresses
        ]

    async def close(self) -> None:
        """It holds nothing."""


class Client:
    """Bound to the event loop that it is made on. It keeps no cookie and reads no .netrc."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._proxies: dict[URL, URL | None] = {}
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(REQUESTS_PER_HOST))
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=_PinnedResolver(guard), use_dns_cache=False, ssl=_TLS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=_HEADERS,
            max_field_size=65_536,  # real sites send security policies longer than the default allows
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def proxy_for(self, url: URL) -> URL | None:
        origin = url.origin()
        if origin not in self._proxies:
            self._proxies[origin] = await asyncio.to_thread(_configured_proxy, url)
        return self._proxies[origin]

    async def check(self, url: URL) -> None:
        await self._guard.check(url, proxied=await self.proxy_for(url) is not None)

    async def get(self, url: URL) -> Reply:
        """For an address from outside. A redirect is returned, so that its target is checked in its turn."""
        await self.check(url)
        async with self._turns[host_of(url)]:
            return await self.trusted("GET", url)

    async def trusted(self, method: str, url: URL, **options: Any) -> Reply:
        """For an address that the user set, which may be private."""
        proxy = await self.proxy_for(url)
        if proxy and proxy.scheme not in ("http", "https"):
            raise Unreadable(notice("web.proxy_unsupported"))
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                await self._guard.pin(proxy or url)
                async with self._session.request(method, url, proxy=proxy, allow_redirects=False, **options) as reply:
                    media_type = reply.content_type if "Content-Type" in reply.headers else ""
                    return Reply(reply.status, reply.headers, media_type, reply.charset, await _body(reply))
        except TimeoutError:
            raise Unreadable(notice("web.timeout", seconds=f"{REQUEST_SECONDS:g}")) from None
        except aiohttp.ClientSSLError:
            raise Unreadable(notice("web.tls")) from None
        except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError):
            raise Unreadable(notice("web.proxy_failed")) from None
        except aiohttp.ClientConnectorError:
            raise Unreadable(notice("web.unreachable", host=host_of(url))) from None
        except (aiohttp.ClientError, OSError, ValueError):
            raise Unreadable(notice("web.broken_reply")) from None


async def _body(reply: aiohttp.ClientResponse) -> bytes:
    media_type = reply.content_type
    if media_type.startswith(_MEDIA):
        if reply.ok:
            raise Unreadable(notice("web.not_text", type=media_type))
        return b""
    limit = MAX_TEXT_BYTES if media_type.startswith("text/") or media_type.endswith(("xml", "json")) else MAX_FILE_BYTES
    too_large = Unreadable(notice("web.too_large", megabytes=limit // 1_000_000))
    if (reply.content_length or 0) > limit:
        raise too_large
    body = bytearray()
    # aiohttp unpacks a bounded piece at a time, so this caps the unpacked size too.
    async for piece in reply.content.iter_any():
        body += piece
        if len(body) > limit:
            raise too_large
    return bytes(body)


def _configured_proxy(url: URL) -> URL | None:
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or host_of(url) in ("localhost", "127.0.0.1", "::1") or proxy_bypass(f"{host_of(url)}:{url.port}"):
        return None
    try:
        return URL(address if "://" in address else f"http://{address}")
    except ValueError:
        raise Unreadable(notice("web.proxy_unsupported")) from None
