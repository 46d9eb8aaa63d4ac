"""From an address to a document: robots.txt, redirects and reading, each done once for an address."""

import asyncio
from functools import partial

from protego import Protego
from yarl import URL

from ...domain.notices import notice
from ..document import Document, Unreadable
from .addresses import Forbidden, canonical, parse
from .archive import Archive
from .backlog import extracted
from .client import AGENT, Client
from .extraction import Download
from .shared import SharedWork

PAGE_SECONDS = 45.0
MAX_REDIRECTS = 8
MAX_ROBOTS_BYTES = 512_000


class Pages:
    def __init__(self, client: Client, archive: Archive, work: SharedWork) -> None:
        self._client = client
        self._archive = archive
        self._work = work

    async def read(self, url: URL) -> Document:
        return await self._work.once(("page", url), lambda: self._follow(url))

    async def _follow(self, start: URL) -> Document:
        url = start
        try:
            async with asyncio.timeout(PAGE_SECONDS):
                for _ in range(MAX_REDIRECTS + 1):
                    found = await self._work.once(("visit", url), partial(self._outcome, url))
                    if isinstance(found, Unreadable):
                        raise found
                    if isinstance(found, Document):
                        break
                    url = found
                else:
                    raise Unreadable(notice("web.redirect_loop"))
        except TimeoutError:
            raise Unreadable(notice("web.timeout", seconds=f"{PAGE_SECONDS:g}")) from None
        if canonical(url) != start:
            await self._archive.keep_page(start, found)
        return found

    async def _outcome(self, url: URL) -> Document | URL | Unreadable:
        try:
            return await self._visit(url)
        except Unreadable as failure:
            return type(failure)(failure.reason)  # it is remembered, and its traceback would keep the download alive

    async def _visit(self, url: URL) -> Document | URL:
        """The page, or where it has moved."""
        if page := await self._archive.page(url):
            return page
        await self._client.check(url)
        robots = await self._work.once(("robots", url.origin()), lambda: self._robots(url))
        if not robots.can_fetch(str(url), AGENT):
            raise Unreadable(notice("web.robots"))
        reply = await self._client.get(url)
        if reply.redirect:
            return parse(reply.redirect, url)
        if reply.status not in (200, 203):
            raise Unreadable(notice("web.status", status=reply.status))
        page = await extracted(Download(str(canonical(url)), reply.media_type, reply.charset, reply.body))
        if isinstance(page, Unreadable):
            raise page
        await self._archive.keep_page(url, page)
        return page

    async def _robots(self, page: URL) -> Protego:
        """As RFC 9309 has it: a missing file allows everything, and a failing server nothing."""
        url = page.with_path("/robots.txt")
        for _ in range(MAX_REDIRECTS + 1):
            try:
                reply = await self._client.get(url)
                if reply.redirect:
                    url = parse(reply.redirect, url)
                    continue
            except Forbidden:
                break
            if reply.status >= 500:
                raise Unreadable(notice("web.robots_failed", status=reply.status))
            if reply.status == 200:
                return await asyncio.to_thread(
                    Protego.parse, reply.body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace")
                )
            break
        return Protego.parse("")
