"""What lookups bring back, and the choice of what an explorer reads of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from ..domain.evidence import Passage, SourceProblem, passage_key
from ..domain.privacy import terms
from ..domain.state import Lookup, LookupKind
from ..domain.tokens import estimate_tokens
from .document import Document, Link
from .duplicates import without_repeats
from .reading.formats import FORMATS, suffix_of

CANDIDATES = 40  # passages that the index offers a lookup; the step's tokens decide how many are read
_MOST_CONSIDERED = 4 * CANDIDATES  # of a lookup whose repeats are still in it
_HEADER_TOKENS = 25  # a passage's id, source and location in the prompt
_MOST_LINKS = 10
_MOST_ROW_BLOCKS = 4
_MOST_SECTIONS = 8


@dataclass(frozen=True)
class Focus:
    """The explorer on whose behalf lookups are made."""

    purpose: str
    tokens: int
    shown: frozenset[str]  # keys of the passages that it has read
    sources: Sequence[str]
    read_more: Sequence[Passage]
    links: Mapping[str, str]
    public: str  # see domain/provenance.py
    private: frozenset[str]
    earlier: Sequence[Passage]  # the evidence of the run that this one follows up


@dataclass
class Catch:
    """One lookup's result."""

    kind: LookupKind
    text: str
    passages: list[Passage] = field(default_factory=list)  # best first
    listing: str = ""
    problems: list[SourceProblem] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)

    @property
    def was_asked_for(self) -> bool:
        """The explorer named this very text, rather than searching for something like it."""
        return self.kind in ("read", "open", "calculate")


def choose(catches: Sequence[Catch], shown: Set[str], tokens: int) -> tuple[list[Passage], list[Lookup]]:
    """The lookups take turns until the tokens are spent. What was asked for by name has an allowance of its own."""
    taken: list[list[Passage]] = [[] for _ in catches]
    keys: set[str] = set()
    for asked_for in (True, False):
        queues = [
            [(index, each) for each in (catch.passages if asked_for else _worth_reading(catch.passages, shown))]
            for index, catch in enumerate(catches)
            if catch.was_asked_for == asked_for
        ]
        in_turn = [entry for turn in zip_longest(*queues) for entry in turn if entry]
        passages = [passage for _, passage in in_turn]
        finder = {id(passage): index for index, passage in reversed(in_turn)}
        room = tokens * 2 if asked_for else tokens
        for passage in passages if asked_for else without_repeats(passages):
            if passage_key(passage) not in keys:
                room -= estimate_tokens(passage["text"]) + _HEADER_TOKENS
                if room < 0 and keys:
                    break
                keys.add(passage_key(passage))
                taken[finder[id(passage)]].append(passage)
    lookups: list[Lookup] = [
        {"kind": catch.kind, "text": catch.text, "passages": len(passages)}
        for catch, passages in zip(catches, taken, strict=True)
    ]
    return [passage for passages in taken for passage in passages], lookups


def _worth_reading(passages: Iterable[Passage], shown: Set[str]) -> Iterator[Passage]:
    """A common value matches all through a long table. A few of its rows show that; the rest call for a calculation."""
    blocks: Counter[str] = Counter()
    for passage in islice((each for each in passages if passage_key(each) not in shown), _MOST_CONSIDERED):
        blocks[passage["source"]] += FORMATS.get(suffix_of(passage["source"])) == "table"
        if blocks[passage["source"]] <= _MOST_ROW_BLOCKS:
            yield passage


def promising_links(pages: Iterable[Document], read: Sequence[Passage], purpose: str, known: Set[str]) -> list[Link]:
    """Links that stand in the passages just read, or whose text shares terms with the sub-question."""
    wanted = terms(purpose)
    scores: dict[str, tuple[int, Link]] = {}
    for page in pages:
        text = "\n".join(passage["text"] for passage in read if passage["source"] == page.source)
        for link in page.links[:300]:
            if link.text and link.url not in known:
                scores.setdefault(link.url, (2 * (link.text in text) + len(wanted & terms(link.text)), link))
    return [link for _, link in sorted(scores.values(), key=lambda scored: -scored[0])[:_MOST_LINKS]]


def unread_sections(pages: Iterable[Document], shown: Set[str]) -> str:
    """Headings tell an explorer what a page holds that its keywords missed."""
    lines = []
    for page in pages:
        read = {each["location"]["name"] for each in page.passages if passage_key(each) in shown}
        unread = [
            name for name in dict.fromkeys(span.location["name"] for span in page.spans) if name and name not in read
        ]
        if unread:
            lines.append(f"{page.title or page.source}: " + "; ".join(name[:60] for name in unread[:_MOST_SECTIONS]))
    return "\n".join(["Unread sections of these pages, which a query can reach:", *lines]) if lines else ""
