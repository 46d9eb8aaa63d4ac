"""Which addresses may be requested: public ones, within the user's domain lists."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from yarl import URL

from ...domain.notices import UsageError, notice
from ...domain.settings import Settings
from ..document import Unreadable
from .addresses import Forbidden

Resolver = Callable[[str], Awaitable[list[str]]]

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_PRIVATE_SUFFIXES = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".intranet",
    ".corp",
    ".lan",
    ".home",
    ".arpa",
)


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(inner)) if inner else ip.is_global and ip in _GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast


def host_of(url: URL) -> str:
    return (url.raw_host or "").rstrip(".")


def host_and_port(entry: str) -> tuple[str, int | None]:
    """A list entry as people type it: example.com, *.example.com, https://example.com/, host:8080 or ::1."""
    written = entry.split("://")[-1].lstrip("*.")
    try:
        url = URL(f"http://[{written}]" if written.count(":") > 1 and "[" not in written else f"http://{written}")
        if host_of(url) and not set(" ,*") & set(written):
            return host_of(url), url.explicit_port
    except ValueError:
        pass
    raise UsageError(f"{entry!r} is not a host or domain; write one name for each entry, such as example.com.")


class Guard:
    """A host is resolved once, and connections go only to the addresses that were checked."""

    def __init__(self, settings: Settings, resolver: Resolver) -> None:
        self.allowed_domains = [host_and_port(entry)[0] for entry in settings.allow_domains]
        self._denied_domains = [host_and_port(entry)[0] for entry in settings.deny_domains]
        self._private_hosts = {host_and_port(entry) for entry in settings.allow_hosts}
        self._resolver = resolver
        self.pinned: dict[str, list[str]] = {}

    def in_scope(self, url: URL) -> bool:
        def within(domains: list[str]) -> bool:
            return any(f".{host_of(url)}".endswith(f".{domain}") for domain in domains)

        return not within(self._denied_domains) and (not self.allowed_domains or within(self.allowed_domains))

    async def check(self, url: URL, *, proxied: bool) -> None:
        host = host_of(url)
        if not self.in_scope(url):
            raise Forbidden(notice("web.domain_excluded", host=host))
        addresses = await self.pin(url)
        # Behind a proxy, outside names often do not resolve here, so the name is all there is to judge.
        public = all(map(is_public, addresses)) if addresses else "." in host and not host.endswith(_PRIVATE_SUFFIXES)
        if not public and not {(host, None), (host, url.port)} & self._private_hosts:
            raise Forbidden(notice("web.private_address", host=host))
        if not addresses and not proxied:
            raise Unreadable(notice("web.unknown_host", host=host))

    async def pin(self, url: URL) -> list[str]:
        host = host_of(url)
        if host not in self.pinned:
            try:
                self.pinned.setdefault(host, _literal(host) or await self._resolver(url.raw_host or ""))
            except (OSError, UnicodeError):
                return []
        return self.pinned[host]


def _literal(host: str) -> list[str]:
    """The address that a host spells out, short and hexadecimal forms included."""
    try:
        return [str(IPv6Address(host) if ":" in host else IPv4Address(socket.inet_aton(host)))]
    except (OSError, ValueError):
        return []
