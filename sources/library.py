"""All of one run's sources behind one call: carry out an explorer's lookups, and choose what it reads."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..domain.calculation import Calculation
from ..domain.evidence import Passage, SourceProblem, passage_key
from ..domain.privacy import terms
from ..domain.provenance import passage_prose
from ..domain.replies import FileLookup, Lookups, Query
from ..domain.state import Lookup, LookupKind
from ..storage.vault import Vault, source_key
from .catch import CANDIDATES, Catch, Focus, choose, promising_links, unread_sections
from .document import Document, Link, Unreadable
from .file_lookups import calculate_over, look_in_files, outline, still_true, surroundings
from .local import Inventory, LocalFiles
from .ranking import rank
from .reading import text_document
from .retrievers import retrieve
from .web_lookups import WebLookups

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

_LONGEST_QUERY = 300
_CENTRAL = 4  # passages of one file in one step


class Sight(NamedTuple):
    passages: list[Passage]
    listings: list[str]  # answers to list, grep and open
    outlines: list[str]  # offered unasked
    links: list[Link]
    tried: list[Lookup]
    problems: list[SourceProblem]
    withheld: list[str]


class Library:
    def __init__(
        self,
        *,
        files: LocalFiles,
        inventory: Inventory,
        web: WebLookups | None,
        retrievers: Sequence["BaseRetriever"],
        vault: Vault,
        language: str,
    ) -> None:
        self.inventory = inventory
        self.retrievers = {retriever.get_name() for retriever in retrievers}
        self.private_terms: set[str] = set()  # of all local text that a model has been shown
        self._files, self._web, self._retrievers = files, web, retrievers
        self._vault, self._language = vault, language
        self._documents: dict[str, Document] = {}  # by digest; those of the index are not held here
        self._maps: dict[int, str] = {}
        self._kept: set[str] = set()

    @property
    def has_sources(self) -> bool:
        return bool(self._web or self.inventory.files or self._retrievers)

    async def file_map(self, tokens: int) -> str:
        if tokens not in self._maps:
            text = await asyncio.to_thread(self._files.overview, tokens) if self.inventory.files else ""
            self.private_terms |= terms(text)
            self._maps[tokens] = text
        return self._maps[tokens]

    async def look(self, lookups: Lookups, urls: Sequence[str], focus: Focus) -> Sight:
        if self._web:
            await self._web.recall(focus.sources)
        urls = [*urls, *(focus.links[id] for id in lookups.links if id in focus.links)]
        catches = await asyncio.gather(
            *(_guarded("calculate", each.path, self._calculate(each)) for each in lookups.calculations),
            *(_guarded(each.action, each.path, self._in_files(each, focus)) for each in lookups.files),
            *(_guarded("read", each["source"], self._read_more(each, focus)) for each in focus.read_more),
            *(self._web.fetch(url, focus) for url in dict.fromkeys(urls) if self._web),
            *(search for query in lookups.queries for search in self._searches(query, focus)),
        )
        passages, tried = choose(catches, focus.shown, focus.tokens)
        public = self._web.pages if self._web else {}
        pages = [public[source] for source in dict.fromkeys(each["source"] for each in passages) if source in public]
        self._documents |= {page.digest: page for page in pages}

        listings = list(dict.fromkeys(catch.listing for catch in catches if catch.listing))
        central = "" if listings else await asyncio.to_thread(self._central_outline, passages, focus)
        local = [
            *(passage_prose(passage) for passage in passages if passage["source"] not in public),
            *(str(problem) for catch in catches if catch.kind not in ("web", "page") for problem in catch.problems),
        ]
        self.private_terms |= terms("\n".join([*listings, central, *local]))
        shown = focus.shown | set(map(passage_key, passages))
        return Sight(
            passages,
            listings,
            [central, unread_sections((page for page in pages if page.source not in focus.sources), shown)],
            promising_links(pages, passages, focus.purpose, {*focus.sources, *(page.source for page in pages)}),
            tried,
            [problem for catch in catches for problem in catch.problems],
            [term for catch in catches for term in catch.withheld],
        )

    async def keep(self, passages: Iterable[Passage]) -> None:
        """Stores the whole text behind cited passages, which is what `deepthink verify` checks them against."""
        for digest in {passage["digest"] for passage in passages} - self._kept:
            document = self._documents.get(digest)
            text = document.text if document else await asyncio.to_thread(self._files.stored_text, digest)
            if text is not None:  # else it is an earlier step's or an earlier run's, and stored already
                await self._vault.put(source_key(digest), text)
            self._kept.add(digest)

    async def aclose(self) -> None:
        if self._web:
            await self._web.aclose()
        await asyncio.to_thread(self._files.close)

    def _searches(self, query: Query, focus: Focus) -> Iterable[Awaitable[Catch]]:
        """A query aimed at a kind of source that the run lacks goes to the kind that it has."""
        text = " ".join(query.text.split())[:_LONGEST_QUERY]
        has_local = self.inventory.files or self._retrievers or focus.earlier
        if text and has_local and (query.where != "web" or not self._web):
            yield self._search_locally(text, focus)
        if text and self._web and (query.where != "local" or not has_local):
            yield self._web.search(text, self.private_terms | focus.private, focus)

    async def _search_locally(self, query: str, focus: Focus) -> Catch:
        hauls = await asyncio.gather(*(retrieve(retriever, query) for retriever in self._retrievers))
        documents = [document for haul in hauls for document in haul.documents]
        self._documents |= {document.digest: document for document in documents}

        def search() -> list[Passage]:
            found = self._files.search(query, CANDIDATES + len(focus.shown)) if self.inventory.files else []
            others = [
                *(each for document in documents for each in document.passages),
                *still_true(self._files, focus.earlier),
            ]
            return rank(query, [*found, *others]) if others else found

        problems = [problem for haul in hauls for problem in haul.problems]
        return Catch("local", query, await asyncio.to_thread(search), problems=problems)

    def _central_outline(self, passages: Sequence[Passage], focus: Focus) -> str:
        """When one long file keeps coming up, its headings are a better guide than more keywords."""
        counts = Counter(each["source"] for each in passages if each["kind"] == "local" and not each["computed"])
        for source, count in counts.most_common(1):
            if count >= _CENTRAL and source not in focus.sources and len(self._files.document(source).spans) > count:
                return outline(self._files.document(source))
        return ""

    async def _read_more(self, passage: Passage, focus: Focus) -> Catch:
        document = self._documents.get(passage["digest"]) or await self._reopen(passage)
        self._documents[document.digest] = document
        unread = [each for each in surroundings(document, passage) if passage_key(each) not in focus.shown]
        return Catch("read", passage["source"], unread)

    async def _reopen(self, passage: Passage) -> Document:
        if passage["kind"] == "local":
            return await asyncio.to_thread(self._files.document, passage["source"])
        if self._web and (page := self._web.pages.get(passage["source"])):
            return page
        text = await self._vault.get(source_key(passage["digest"])) or passage["text"]
        return text_document(text, source=passage["source"], title=passage["title"], kind=passage["kind"])

    async def _in_files(self, lookup: FileLookup, focus: Focus) -> Catch:
        return await asyncio.to_thread(look_in_files, self._files, lookup, focus.tokens)

    async def _calculate(self, calculation: Calculation) -> Catch:
        document = await asyncio.to_thread(calculate_over, self._files, calculation, self._language)
        self._documents[document.digest] = document
        return Catch("calculate", f"{document.source}: {calculation.in_brief()}", document.passages)


async def _guarded(kind: LookupKind, source: str, lookup: Awaitable[Catch]) -> Catch:
    try:
        return await lookup
    except Unreadable as error:
        return Catch(kind, source, problems=[{"source": source, "reason": error.reason}])
