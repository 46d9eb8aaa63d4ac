"""An explorer's lookups on the web, and the rule that keeps local terms out of them."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ..domain.evidence import passage_key
from ..domain.privacy import scrub, terms
from .catch import Catch, Focus
from .document import Document
from .ranking import rank
from .retrievers import retrieve
from .web import Haul, Web

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever


class WebLookups:
    def __init__(self, web: Web, databases: Sequence["BaseRetriever"]) -> None:
        self.pages: dict[str, Document] = {}  # all that this process has read for the run, by source
        self._web, self._databases = web, databases

    async def recall(self, sources: Iterable[str]) -> None:
        """Takes up the pages that an explorer read before a pause or a crash."""
        for source in sources:
            if source not in self.pages and (page := await self._web.document(source)):
                self.pages[source] = page

    async def search(self, query: str, private: set[str], focus: Focus) -> Catch:
        """Ranks the pages that the explorer already has as well: new words often find what the first ones missed."""
        sent, withheld = self._scrubbed(query, private, focus.public)
        searches = [self._web.search(sent), *(retrieve(each, sent) for each in self._databases)] if sent else []
        hauls = await asyncio.gather(*searches)
        sources = dict.fromkeys([*self._take(hauls), *(source for source in focus.sources if source in self.pages)])
        unread = [p for source in sources for p in self.pages[source].passages if passage_key(p) not in focus.shown]
        ranked = await asyncio.to_thread(rank, query, unread)
        return Catch(
            "web", sent, ranked, problems=[each for haul in hauls for each in haul.problems], withheld=withheld
        )

    async def fetch(self, url: str, focus: Focus) -> Catch:
        haul = await self._web.fetch(url)
        passages = [passage for source in self._take([haul]) for passage in self.pages[source].passages]
        # A link's words say what the page was opened for.
        words = dict.fromkeys(link.text for page in self.pages.values() for link in page.links if link.url == url)
        ranked = await asyncio.to_thread(rank, " ".join([*words, focus.purpose]), passages)
        return Catch("page", url, ranked, problems=haul.problems)

    async def aclose(self) -> None:
        await self._web.aclose()

    def _scrubbed(self, query: str, private: set[str], public_prose: str) -> tuple[str, list[str]]:
        public = terms(public_prose) if private else set()
        # Whole pages are long, so they are consulted only when there is a term to clear.
        if scrub(query, local=private, public=public)[1]:
            public |= terms("\n".join(page.text for page in self.pages.values()))
        return scrub(query, local=private, public=public)

    def _take(self, hauls: Iterable[Haul]) -> list[str]:
        found = {document.source: document for haul in hauls for document in haul.documents}
        self.pages |= found
        return list(found)
