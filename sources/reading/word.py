"""Word documents as they read with their tracked changes accepted."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import docx
from docx.oxml import parse_xml

from ...domain.evidence import SourceKind
from ..document import Document, Span
from .cutting import WHOLE_PROSE_TOKENS, Section, cut
from .grids import grid_blocks
from .text import clean

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Deleted and moved-away text, furigana, tab stops, and the second copy of a text box that is kept for old programs.
_UNSEEN = {"del", "moveFrom", "rt", "pPr", "Fallback"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING = re.compile(r"heading|title|見出し|表題", re.IGNORECASE)
_MARGINS = ("footnotes", "endnotes", "comments", "header", "footer")


def read_docx(data: bytes, *, source: str, kind: SourceKind) -> Document:
    document = docx.Document(io.BytesIO(data))
    heading_styles = {style.style_id for style in document.styles if _HEADING.match(style.name or "")}
    blocks = list(_blocks(document.element.body, heading_styles))
    title = clean(document.core_properties.title or "") or next((name for name, _ in blocks if name), "")
    for margin in _MARGINS:
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{margin}")]
        notes = dict.fromkeys(text for part in parts for _, text in _blocks(parse_xml(part.blob), set()))
        if notes:
            blocks.append((margin.title(), "\n".join([f"{margin.title()}:", *notes])))
    text = "\n\n".join(body for _, body in blocks)
    starts = [0, *accumulate(len(body) + 2 for _, body in blocks)]
    sections = [Section(start, name) for start, (name, _) in zip(starts, blocks, strict=False) if name]
    spans = []
    for start, end, name in cut(text, sections, WHOLE_PROSE_TOKENS):
        first, last = bisect_right(starts, start), bisect_right(starts, end - 1)
        spans.append(Span(start, end, {"unit": "paragraphs", "first": first, "last": last, "name": name}))
    return Document(source, title, kind, text, spans)


def _blocks(parent: Any, heading_styles: set[str]) -> Iterator[tuple[str, str]]:
    """Each paragraph or group of table rows: its name if it is a heading, and its text."""
    for block in _find(parent, "p", "tbl"):
        if _tag(block) == "tbl":
            yield from (("", rows) for rows in grid_blocks(_rows(block)))
        elif text := _text(block).strip():
            style = block.find(f"{_W}pPr/{_W}pStyle")
            level = block.find(f"{_W}pPr/{_W}outlineLvl")
            styled = style is not None and style.get(f"{_W}val") in heading_styles
            outlined = level is not None and level.get(f"{_W}val") != "9"
            yield " ".join(text.split()) if styled or outlined else "", text


def _rows(table: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in _find(table, "tr"):
        cells: list[str] = []
        for cell in _find(row, "tc"):
            merge, span = cell.find(f"{_W}tcPr/{_W}vMerge"), cell.find(f"{_W}tcPr/{_W}gridSpan")
            continued = merge is not None and merge.get(f"{_W}val") != "restart" and rows and len(cells) < len(rows[-1])
            cells.append(rows[-1][len(cells)] if continued else _text(cell))
            cells += [""] * (min(int(span.get(f"{_W}val")), 64) - 1 if span is not None else 0)
        if row.find(f"{_W}trPr/{_W}del") is None:
            rows.append(cells)
    return rows


def _find(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements with these tags, through wrappers such as content controls."""
    for child in parent:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _UNSEEN:
            yield from _find(child, *tags)


def _text(parent: Any) -> str:
    return "".join(
        f"{_text(part)}\n" if _tag(part) == "p" else _SIGNS.get(_tag(part)) or clean(part.text or "")
        for part in _find(parent, "p", "t", *_SIGNS)
    )


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
