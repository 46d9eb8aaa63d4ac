"""Passages: the only things that can stand as a source."""

import hashlib
from typing import Literal

from typing_extensions import TypedDict

from .notices import Notice

SourceKind = Literal["local", "web", "retriever"]


class Location(TypedDict):
    unit: Literal["lines", "page", "slide", "rows", "cell", "paragraphs"]
    first: int  # from 1
    last: int
    name: str  # the sheet, section or function; may be empty


class Passage(TypedDict):
    source: str  # a URL, or a path that is relative to the project root when the file is under it
    title: str
    kind: SourceKind
    location: Location
    text: str  # a verbatim slice of the text stored under `digest`
    digest: str
    file_hash: str | None  # SHA-256 of a local file's bytes when it was read
    published: str | None  # ISO date
    retrieved: str | None  # ISO time
    snippet_only: bool  # the page could not be read; this is the search engine's extract
    computed: bool  # code worked it out from the source, so the text is not in the source itself


class SourceProblem(TypedDict):
    source: str  # a path, URL or query
    reason: Notice


def passage_key(passage: Passage) -> str:
    """The same for one passage, whichever explorer found it."""
    return hashlib.sha256(f"{passage['source']}\n{passage['text']}".encode()).hexdigest()[:16]


def describe_location(location: Location) -> str:
    first, last = location["first"], location["last"]
    span = f"{location['unit']} {first}" if first == last else f"{location['unit']} {first}-{last}"
    return f"{span} ({location['name']})" if location["name"] else span
