"""An explorer's lookups in local files. These block, so they run in a thread."""

import hashlib
from collections.abc import Sequence

from ..domain.calculation import Calculation
from ..domain.evidence import Passage
from ..domain.replies import FileLookup
from ..domain.tokens import estimate_tokens
from .catch import CANDIDATES, Catch
from .document import Document, Unreadable
from .local import LocalFiles

_LISTING_TOKENS = 800


def look_in_files(files: LocalFiles, lookup: FileLookup, tokens: int) -> Catch:
    if lookup.action == "list":
        return Catch("list", lookup.path or ".", listing=files.listing(lookup.path, _LISTING_TOKENS))
    if lookup.action == "grep":
        listing, passages = files.grep(lookup.pattern or "", lookup.path, CANDIDATES)
        return Catch("grep", f"{lookup.pattern or ''} {lookup.path}".strip(), passages[:8], listing)
    document = files.document(lookup.path)
    rest = [each for each in document.passages if each["location"]["last"] >= (lookup.line or 0)]
    # A small document is read whole; a long one a stretch at a time.
    whole = estimate_tokens(document.text) <= tokens * 1.7
    stretch = rest if whole and not lookup.line else rest[: 4 if lookup.line else 8]
    name = f"{document.source}:{lookup.line}" if lookup.line else document.source
    return Catch("open", name, stretch, "" if len(stretch) == len(document.passages) else outline(document))


def calculate_over(files: LocalFiles, calculation: Calculation, language: str) -> Document:
    from .tables import calculate

    source, data = files.read_bytes(calculation.path)
    return calculate(data, source, calculation, language)


def surroundings(document: Document, passage: Passage) -> list[Passage]:
    """What follows the passage, then what leads up to it: all of its own section, where that is short."""
    passages = document.passages
    location = passage["location"]
    at = next((i for i, each in enumerate(passages) if each["text"] == passage["text"]), None)
    if at is None:  # the file has changed, or the passage was computed
        at = next((i for i, each in enumerate(passages) if each["location"]["last"] >= location["first"]), 0)

    def near(index: int, reach: int) -> bool:
        return abs(index - at) <= reach or bool(
            location["name"] and passages[index]["location"]["name"] == location["name"]
        )

    after = [passages[index] for index in range(at + 1, min(at + 9, len(passages))) if near(index, 3)]
    return after + [passages[index] for index in range(max(0, at - 4), at) if near(index, 1)]


def still_true(files: LocalFiles, earlier: Sequence[Passage]) -> list[Passage]:
    """An earlier run's passages, less those of files that have changed or are no longer covered."""
    hashes: dict[str, str | None] = {}
    for source in {passage["source"] for passage in earlier if passage["kind"] == "local"}:
        try:
            hashes[source] = hashlib.sha256(files.read_bytes(source)[1]).hexdigest()
        except Unreadable:
            hashes[source] = None
    return [each for each in earlier if each["kind"] != "local" or each["file_hash"] == hashes[each["source"]]]


def outline(document: Document) -> str:
    starts: dict[str, int] = {}
    for span in document.spans:
        starts.setdefault(span.location["name"], span.location["first"])
    sections = "; ".join(f"{first} {name}" for name, first in starts.items() if name)[: _LISTING_TOKENS * 3]
    end = document.spans[-1].location
    return f"{document.source} runs to {end['unit']} {end['last']}. `open` it with one of these as `line`: {sections}"
