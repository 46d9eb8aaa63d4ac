"""A source as text, cut into passages."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..domain.evidence import Location, Passage, SourceKind
from ..domain.notices import Notice


class Unreadable(Exception):
    """A source is skipped, and the user is told why."""

    def __init__(self, reason: Notice) -> None:
        super().__init__(reason)
        self.reason = reason


class Span(NamedTuple):
    start: int
    end: int
    location: Location


class Link(NamedTuple):
    url: str
    text: str


@dataclass(frozen=True)
class Document:
    source: str
    title: str
    kind: SourceKind
    text: str  # no NUL and no lone surrogate, which checkpointers cannot store
    spans: list[Span]
    links: list[Link] = field(default_factory=list)
    file_hash: str | None = None
    published: str | None = None
    retrieved: str | None = None
    snippet_only: bool = False
    computed: bool = False
    gaps: list[Notice] = field(default_factory=list)  # parts that could not be read

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def passages(self) -> list[Passage]:
        return [self.passage(span) for span in self.spans]

    def passage(self, span: Span) -> Passage:
        return {
            "source": self.source,
            "title": self.title,
            "kind": self.kind,
            "location": span.location,
            "text": self.text[span.start : span.end],
            "digest": self.digest,
            "file_hash": self.file_hash,
            "published": self.published,
            "retrieved": self.retrieved,
            "snippet_only": self.snippet_only,
            "computed": self.computed,
        }
