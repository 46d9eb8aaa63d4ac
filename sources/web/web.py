"""One run's view of the web."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from ...domain.notices import notice
from ...domain.settings import Settings
from ...domain.text import storable
from ...storage.vault import Vault
from ..document import Document, Unreadable
from ..reading import text_document
from .addresses import Forbidden, canonical, parse
from .archive import Archive
from .guard import Guard, Resolver, system_resolver
from .haul import Haul, problem, retrieval_time
from .hits import Hit
from .search import Searcher
from .shared import SharedWork

if TYPE_CHECKING:
    from .client import Client
    from .pages import Pages


class Web:
    """A failing service or page is a problem in the haul, never an exception."""

    def __init__(
        self,
        settings: Settings,
        *,
        language: str,
        vault: Vault,
        keys: Mapping[str, str],
        resolver: Resolver = system_resolver,
    ) -> None:
        self._wanted = settings.scale.pages_per_search
        self._guard = Guard(settings, resolver)
        self._searcher = Searcher(settings, language, keys, self._guard.allowed_domains)
        self._archive = Archive(vault)
        self._work = SharedWork()
        self._connection: tuple[Client, Pages] | None = None

    async def search(self, query: str) -> Haul:
        """The pages of the best results. One that cannot be read stands as its snippet."""
        query = " ".join(storable(query).split())
        if not query:
            return Haul()
        try:
            hits = await self._work.once(("search", query), lambda: self._hits(query), keep=False)
        except Unreadable as failure:
            return Haul(problems=[problem(query, failure.reason)])
        waiting, haul = self._candidates(hits)
        if not waiting and not haul.problems:
            return Haul(problems=[problem(query, notice("web.all_excluded"))])
        places = self._wanted
        while waiting and places:
            batch, waiting = waiting[:places], waiting[places:]
            outcomes = await asyncio.gather(*(self._read(hit.url) for hit in batch))
            for hit, outcome in zip(batch, outcomes, strict=True):
                _add(haul, hit, outcome)
                places -= not isinstance(outcome, Forbidden)
        return haul

    async def fetch(self, url: str) -> Haul:
        """A page that the user named, or a link."""
        outcome = await self._read(url)
        return Haul([outcome]) if isinstance(outcome, Document) else Haul(problems=[problem(url, outcome.reason)])

    async def document(self, source: str) -> Document | None:
        """A page that this run has read. Nothing is requested."""
        try:
            return await self._archive.page(parse(source))
        except Forbidden:
            return None

    async def aclose(self) -> None:
        """Ends whatever is in flight. The next call connects anew, on its own event loop."""
        await self._work.aclose()
        connection, self._connection = self._connection, None
        if connection:
            await connection[0].aclose()

    async def _connected(self) -> "tuple[Client, Pages]":
        if not self._connection:
            await self._work.once("import", lambda: asyncio.to_thread(load_web_libraries))
        if not self._connection:
            from .client import Client
            from .pages import Pages

            client = Client(self._guard)
            self._connection = client, Pages(client, self._archive, self._work)
        return self._connection

    async def _hits(self, query: str) -> list[Hit]:
        if hits := await self._archive.hits(query):
            return hits
        client, _ = await self._connected()
        hits = await self._searcher.hits(client, query)
        await self._archive.keep_hits(query, hits)
        return hits

    def _candidates(self, hits: list[Hit]) -> tuple[list[Hit], Haul]:
        """One hit a page, within the domain lists, and a haul that lists those that are not web addresses."""
        pages: dict[str, Hit] = {}
        haul = Haul()
        for hit in hits:
            try:
                url = canonical(parse(hit.url))
            except Forbidden as refusal:
                _add(haul, hit, refusal)
                continue
            if self._guard.in_scope(url):
                pages.setdefault(str(url), hit._replace(url=str(url)))
        return list(pages.values()), haul

    async def _read(self, address: str) -> Document | Unreadable:
        _, pages = await self._connected()
        try:
            return await pages.read(canonical(parse(address)))
        except Unreadable as failure:
            return failure


def load_web_libraries() -> None:
    """It blocks, for a noticeable time on the first call."""
    import_module(".pages", __package__)
    import_module("trafilatura")


def _add(haul: Haul, hit: Hit, outcome: Document | Unreadable) -> None:
    if isinstance(outcome, Document):
        if all(outcome.source != page.source for page in haul.documents):
            haul.documents.append(outcome)
        return
    haul.problems.append(problem(hit.url, outcome.reason))
    if hit.snippet and not isinstance(outcome, Forbidden):
        snippet = text_document(hit.snippet, source=hit.url, title=hit.title or hit.url, kind="web")
        haul.documents.append(replace(snippet, snippet_only=True, published=hit.published, retrieved=retrieval_time()))
