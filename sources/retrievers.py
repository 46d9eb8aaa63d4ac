"""Any LangChain retriever as a source, and the literature databases by name."""

import asyncio
import hashlib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..domain.notices import UsageError, notice
from ..domain.text import storable
from .detached import detached
from .document import Document
from .reading import text_document
from .reading.dates import stated_date
from .web.haul import Haul, problem, retrieval_time

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

RETRIEVE_SECONDS = 60.0
MAX_DOCUMENTS = 50

_DATABASE_CLIENTS = {"arxiv": "arxiv", "pubmed": "xmltodict"}
# LangChain's arXiv and PubMed wrappers return a failure as a document with no metadata.
_WRAPPED_ERRORS = ("Arxiv exception: ", "PubMed exception: ")
_SOURCE_KEYS = ("url", "entry id", "entry_id", "source", "link", "file_path", "path")
_DATE_KEYS = ("published", "published_date", "publication_date", "date")


def named_retrievers(names: Iterable[str]) -> "list[BaseRetriever]":
    """This imports heavy modules, so call it in a thread."""
    return [_named(name) for name in dict.fromkeys(names)]


def _named(name: str) -> "BaseRetriever":
    if name not in _DATABASE_CLIENTS:
        raise UsageError(f"There is no database called {name!r}; choose from {', '.join(_DATABASE_CLIENTS)}.")
    if not find_spec("langchain_community") or not find_spec(_DATABASE_CLIENTS[name]):
        raise UsageError(f"Searching {name} needs the community extra: install deepthink-graph[community].")
    with warnings.catch_warnings(action="ignore"):  # it announces its sunset on import
        from .databases import database
    return database(name)


async def retrieve(retriever: "BaseRetriever", query: str) -> Haul:
    """A failure is a problem in the haul. It names the error's type only, since its text may hold a key."""
    name = retriever.get_name()
    try:
        found = await _ask(retriever, query)
        haul = await asyncio.to_thread(_haul, found[:MAX_DOCUMENTS], name, query)
    except TimeoutError:
        reason = notice("web.retriever_timeout", name=name, seconds=f"{RETRIEVE_SECONDS:g}")
    except Exception as error:
        reason = notice("web.retriever_failed", name=name, error=type(error).__name__)
    else:
        if haul.documents or haul.problems:
            return haul
        reason = notice("web.retriever_nothing", name=name)
    return Haul(problems=[problem(query, reason)])


async def _ask(retriever: "BaseRetriever", query: str) -> list[Any]:
    from langchain_core.retrievers import BaseRetriever

    if getattr(type(retriever), "_aget_relevant_documents", None) is BaseRetriever._aget_relevant_documents:
        return await detached(lambda: retriever.invoke(query), RETRIEVE_SECONDS)
    return await asyncio.wait_for(retriever.ainvoke(query), RETRIEVE_SECONDS)


def _haul(found: list[Any], name: str, query: str) -> Haul:
    haul = Haul()
    chunks: dict[str, list[Any]] = {}
    for item in found:
        if not item.metadata and item.page_content.startswith(_WRAPPED_ERRORS):
            error = item.page_content.partition(": ")[2].partition("\n")[0][:100]
            haul.problems.append(problem(query, notice("web.retriever_failed", name=name, error=storable(error))))
        elif storable(item.page_content).strip():
            chunks.setdefault(_source(item, name), []).append(item)
    haul.documents.extend(_document(source, items) for source, items in chunks.items())
    return haul


def _source(item: Any, name: str) -> str:
    if stated := _field(item.metadata, _SOURCE_KEYS):
        return stated
    return f"{name}:{storable(item.id or '') or hashlib.sha256(storable(item.page_content).encode()).hexdigest()[:12]}"


def _document(source: str, items: list[Any]) -> Document:
    """Chunks of one source make one document, cut so that no passage runs from one chunk into another."""
    metadata = items[0].metadata
    title = _field(metadata, ["title"])[:300] or source
    texts = dict.fromkeys(storable(item.page_content).strip() for item in items)
    parts = [text_document(text, source=source, title=title, kind="retriever") for text in texts]
    spans, offset = [], 0
    for part in parts:
        spans += [span._replace(start=span.start + offset, end=span.end + offset) for span in part.spans]
        offset += len(part.text) + 2
    return replace(
        parts[0],
        text="\n\n".join(part.text for part in parts),
        spans=spans,
        published=stated_date(_field(metadata, _DATE_KEYS)),
        retrieved=retrieval_time(),
    )


def _field(metadata: Mapping[Any, Any], names: Iterable[str]) -> str:
    values = {str(key).lower(): value for key, value in metadata.items()}
    value = next((values[name] for name in names if values.get(name)), "")
    if isinstance(value, Mapping):  # PubMed's titles with markup in them
        value = value.get("#text", "")
    return " ".join(storable(str(value)).split())
