"""Cutting text into passages along its structure."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ...domain.evidence import Location
from ...domain.tokens import estimate_tokens
from ..document import Span

PASSAGE_TOKENS = 250
WHOLE_PROSE_TOKENS = 320  # a section up to this size is not worth splitting
WHOLE_CODE_TOKENS = 420
_SHORT_TOKENS = 80  # says too little to stand alone
_HEADING_TOKENS = 16
_NAME_LENGTH = 100
_BREAKS = (("\n\n",), (".\n", "。\n"), ("\n",), ("。", ". ", "? ", "! ", "！", "？"), ("、", ", ", "; ", "},"), (" ",))


class Section(NamedTuple):
    """Runs from `start` to the next section."""

    start: int
    name: str


class Piece(NamedTuple):
    start: int
    end: int
    name: str


def cut(text: str, sections: Sequence[Section] = (), whole: int = PASSAGE_TOKENS) -> Iterator[Piece]:
    """Pieces that hold, in order, everything but the blank space between them."""
    for start, end, name in _joined(text, sections):
        while start < end:
            stop = _piece_end(text, start, end, whole)
            piece = text[start:stop]
            if body := piece.strip():
                blank = len(piece) - len(piece.lstrip())
                indented = start + piece.rfind("\n", 0, blank) + 1
                yield Piece(indented, start + blank + len(body), name[:_NAME_LENGTH])
            start = stop


def line_spans(text: str, sections: Sequence[Section] = (), whole: int = PASSAGE_TOKENS) -> list[Span]:
    spans = []
    line, counted = 1, 0
    for start, end, name in cut(text, sections, whole):
        first = line + text.count("\n", counted, start)
        line, counted = first + text.count("\n", start, end), end
        spans.append(Span(start, end, {"unit": "lines", "first": first, "last": line, "name": name}))
    return spans


def join_parts(parts: Sequence[tuple[str, str]], unit: Literal["page", "slide", "cell"]) -> tuple[str, list[Span]]:
    """One text from numbered parts, each a name and a text. No passage crosses from one into the next."""
    spans, offset = [], 0
    for number, (name, text) in enumerate(parts, 1):
        spans += [
            Span(offset + start, offset + end, Location(unit=unit, first=number, last=number, name=label))
            for start, end, label in cut(text, [Section(0, name)], WHOLE_PROSE_TOKENS)
        ]
        offset += len(text) + 2
    return "\n\n".join(text for _, text in parts), spans


def _joined(text: str, sections: Sequence[Section]) -> Iterator[Piece]:
    """The sections, with short neighbours joined and a bare heading joined to what it heads."""
    bounds = [*sections, Section(len(text), "")]
    start, size, names = 0, estimate_tokens(text[: bounds[0].start]), []
    for section, following in zip(sections, bounds[1:], strict=True):
        added = estimate_tokens(text[section.start : following.start])
        if size > _HEADING_TOKENS and (size > _SHORT_TOKENS or size + added > PASSAGE_TOKENS):
            yield Piece(start, section.start, ", ".join(names))
            start, size, names = section.start, 0, []
        elif added > PASSAGE_TOKENS:
            names = []
        size += added
        if section.name and section.name not in names:
            names.append(section.name)
    yield Piece(start, len(text), ", ".join(names))


def _piece_end(text: str, start: int, end: int, whole: int) -> int:
    if end - start <= whole * 4 and estimate_tokens(text[start:end]) <= whole:
        return end
    # Near the end, two even pieces are better than a full one and a scrap.
    width = min(PASSAGE_TOKENS * 4, (end - start) * 2 // 3)
    while (size := estimate_tokens(text[start : start + width])) > PASSAGE_TOKENS + 1:
        width = width * PASSAGE_TOKENS // size
    for marks in _BREAKS:
        position, mark = max((text.rfind(mark, start + width * 2 // 5, start + width), mark) for mark in marks)
        if position >= 0:
            return position + len(mark)
    return start + width
