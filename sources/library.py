"""All of one run's sources behind one call: carry out an explorer's lookups, and choose what it reads."""

import asyncio
import hashlib
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..domain.calculation import Calculation
from ..domain.evidence import Passage, SourceProblem, passage_key
from ..domain.privacy import scrub, terms
from ..domain.provenance import passage_prose
from ..domain.replies import FileLookup, Lookups, Query
from ..domain.state import Lookup, LookupKind
from ..storage.vault import Vault, source_key
from .catch import Catch, choose, promising_links, unread_sections
from .document import Document, Link, Unreadable
from .file_lookups import CANDIDATES, calculate_over, look_in_files, surroundings
from .local import Inventory, LocalFiles
from .ranking import rank
from .reading import text_document
from .retrievers import retrieve
from .web import Haul, Web

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

_LONGEST_QUERY = 300


@dataclass(frozen=True)
class Focus:
    """The explorer on whose behalf lookups are made."""

    purpose: str
    tokens: int
    shown: frozenset[str]  # keys of the passages that it has read
    sources: Sequence[str]
    cited: Mapping[str, Passage]
    links: Mapping[str, str]
    public: str  # see domain/provenance.py
    private: frozenset[str]
    earlier: Sequence[Passage]  # the evidence of the run that this one follows up


class Sight(NamedTuple):
    passages: list[Passage]
    listings: list[str]  # answers to list, grep and open
    outline: str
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
        web: Web | None,
        databases: Sequence["BaseRetriever"],
        retrievers: Sequence["BaseRetriever"],
        vault: Vault,
        language: str,
    ) -> None:
        self.inventory = inventory
        self.private_terms: set[str] = set()  # of all local text that a model has been shown
        self._files, self._web, self._vault, self._language = files, web, vault, language
        self._databases, self._retrievers = databases, retrievers
        self._documents: dict[str, Document] = {}  # by digest
        self._public: dict[str, Document] = {}  # by source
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
        found_before = await self._pages_read(focus.sources)
        urls = [*urls, *(focus.links[id] for id in lookups.links if id in focus.links)]
        work = [
            *(self._guarded("calculate", each.path, self._calculate(each)) for each in lookups.calculations),
            *(self._guarded(each.action, each.path, self._in_files(each, focus)) for each in lookups.files),
            *(self._read_more(focus.cited[id], focus) for id in lookups.read_more if id in focus.cited),
            *(self._fetch(self._web, url, focus) for url in dict.fromkeys(urls) if self._web),
            *(search for query in lookups.queries for search in self._searches(query, found_before, focus)),
        ]
        catches = await asyncio.gather(*work)
        passages, tried = choose(catches, focus.shown, focus.tokens)
        listings = [catch.listing for catch in catches if catch.listing]
        problems = [problem for catch in catches for problem in catch.problems]
        local_problems = [
            str(problem) for catch in catches if catch.kind not in ("web", "page") for problem in catch.problems
        ]
        local = (passage_prose(passage) for passage in passages if passage["source"] not in self._public)
        self.private_terms |= terms("\n".join([*listings, *local_problems, *local]))
        pages = [
            self._public[source] for source in dict.fromkeys(p["source"] for p in passages) if source in self._public
        ]
        new_pages = [page for page in pages if page.source not in focus.sources]
        return Sight(
            passages,
            listings,
            unread_sections(new_pages, focus.shown | set(map(passage_key, passages))),
            promising_links(pages, passages, focus.purpose, self._public.keys() & set(focus.sources)),
            tried,
            problems,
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

    def _searches(self, query: Query, found_before: list[Document], focus: Focus) -> Iterable[Awaitable[Catch]]:
        text = " ".join(query.text.split())[:_LONGEST_QUERY]
        has_local = self.inventory.files or self._retrievers or focus.earlier
        # A query aimed at a source that is off goes to the other one, but never from local files to the web.
        if text and has_local and (query.where != "web" or not self._web):
            yield self._search_locally(text, focus)
        if text and self._web and (query.where != "local" or not has_local):
            yield self._search_web(self._web, text, found_before, focus)

    async def _search_locally(self, query: str, focus: Focus) -> Catch:
        hauls = await asyncio.gather(*(retrieve(retriever, query) for retriever in self._retrievers))
        passages = await asyncio.to_thread(self._search_files, query, focus)
        retrieved = [passage for document in self._take(hauls, public=False) for passage in document.passages]
        others = [*retrieved, *await asyncio.to_thread(self._still_true, focus.earlier)]
        ranked = await asyncio.to_thread(rank, query, [*passages, *others], CANDIDATES) if others else passages
        return Catch("local", query, ranked, problems=[problem for haul in hauls for problem in haul.problems])

    def _search_files(self, query: str, focus: Focus) -> list[Passage]:
        return self._files.search(query, CANDIDATES + len(focus.shown)) if self.inventory.files else []

    def _still_true(self, earlier: Sequence[Passage]) -> list[Passage]:
        """An earlier run's passages, less those of files that have changed or are no longer covered."""
        hashes: dict[str, str | None] = {}
        for source in {passage["source"] for passage in earlier if passage["kind"] == "local"}:
            try:
                hashes[source] = hashlib.sha256(self._files.read_bytes(source)[1]).hexdigest()
            except Unreadable:
                hashes[source] = None
        return [each for each in earlier if each["kind"] != "local" or each["file_hash"] == hashes[each["source"]]]

    async def _search_web(self, web: Web, query: str, found_before: list[Document], focus: Focus) -> Catch:
        sent, withheld = self._scrubbed(query, focus)
        searches = [web.search(sent), *(retrieve(database, sent) for database in self._databases)] if sent else []
        hauls = await asyncio.gather(*searches)
        pages = {page.source: page for page in (*self._take(hauls, public=True), *found_before)}
        unread = [each for page in pages.values() for each in page.passages if passage_key(each) not in focus.shown]
        problems = [problem for haul in hauls for problem in haul.problems]
        ranked = await asyncio.to_thread(rank, query, unread, CANDIDATES)
        return Catch("web", sent, ranked, problems=problems, withheld=withheld)

    def _scrubbed(self, query: str, focus: Focus) -> tuple[str, list[str]]:
        private = self.private_terms | focus.private
        public = terms(focus.public) if private else set()
        # Whole pages are long, so they are consulted only when there is a term to clear.
        if scrub(query, local=private, public=public)[1]:
            public |= terms("\n".join(page.text for page in self._public.values()))
        return scrub(query, local=private, public=public)

    async def _fetch(self, web: Web, url: str, focus: Focus) -> Catch:
        haul = await web.fetch(url)
        passages = [passage for page in self._take([haul], public=True) for passage in page.passages]
        ranked = await asyncio.to_thread(rank, focus.purpose, passages, CANDIDATES)
        return Catch("page", url, ranked, problems=haul.problems)

    async def _read_more(self, passage: Passage, focus: Focus) -> Catch:
        async def read() -> Catch:
            document = self._documents.get(passage["digest"]) or await self._reopen(passage)
            self._documents[document.digest] = document
            unread = [each for each in surroundings(document, passage) if passage_key(each) not in focus.shown]
            return Catch("read", passage["source"], unread)

        return await self._guarded("read", passage["source"], read())

    async def _reopen(self, passage: Passage) -> Document:
        if passage["kind"] == "local":
            return await asyncio.to_thread(self._files.document, passage["source"])
        text = await self._vault.get(source_key(passage["digest"])) or passage["text"]
        return text_document(text, source=passage["source"], title=passage["title"], kind=passage["kind"])

    async def _in_files(self, lookup: FileLookup, focus: Focus) -> Catch:
        return await asyncio.to_thread(look_in_files, self._files, lookup, focus.tokens)

    async def _calculate(self, calculation: Calculation) -> Catch:
        document = await asyncio.to_thread(calculate_over, self._files, calculation, self._language)
        self._documents[document.digest] = document
        return Catch(
            "calculate", f"{calculation.operation}({calculation.column or ''}) {document.source}", document.passages
        )

    async def _pages_read(self, sources: Sequence[str]) -> list[Document]:
        for source in sources:
            if self._web and source not in self._public and (page := await self._web.document(source)):
                self._take([Haul([page], [])], public=True)
        return [self._public[source] for source in sources if source in self._public]

    def _take(self, hauls: Iterable[Haul], *, public: bool) -> list[Document]:
        documents = [document for haul in hauls for document in haul.documents]
        self._documents |= {document.digest: document for document in documents}
        if public:
            self._public |= {document.source: document for document in documents}
        return documents

    @staticmethod
    async def _guarded(kind: LookupKind, source: str, lookup: Awaitable[Catch]) -> Catch:
        try:
            return await lookup
        except Unreadable as error:
            return Catch(kind, source, problems=[{"source": source, "reason": error.reason}])
