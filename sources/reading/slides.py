"""PowerPoint decks, slide by slide, with their tables, charts and speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape

from ...domain.evidence import SourceKind
from ..document import Document
from .cutting import join_parts
from .grids import grid_blocks
from .text import clean


def read_pptx(data: bytes, *, source: str, kind: SourceKind) -> Document:
    parts = []
    for slide in pptx.Presentation(io.BytesIO(data)).slides:
        heading = slide.shapes.title
        name = " ".join(heading.text_frame.text.split()) if heading is not None and heading.has_text_frame else ""
        blocks = [name, *_texts(shape for shape in slide.shapes if shape != heading), *_diagrams(slide)]
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            blocks.append(f"Notes: {notes.text}")
        parts.append((name, clean("\n\n".join(block for block in blocks if block.strip()).replace("\v", "\n"))))
    return Document(source, parts[0][0] if parts else "", kind, *join_parts(parts, "slide"))


def _texts(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _texts(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield from grid_blocks([cell.text for cell in row.cells] for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart(parse_xml(shape.chart_part.blob))


def _chart(chart: Any) -> Iterator[str]:
    """Read from the XML, since python-pptx refuses some kinds of chart."""
    yield " ".join(text.text or "" for text in chart.iterfind(".//{*}t"))
    rows = []
    for series in chart.iterfind(".//{*}ser"):
        labels = _points(series, "cat") or _points(series, "xVal")
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        values = _points(series, "val") or _points(series, "yVal")
        rows.append(f"{name}: " + ", ".join(f"{labels.get(at, at)} = {value}" for at, value in values.items()))
    yield "\n".join(rows)


def _points(series: Any, axis: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        points.setdefault(point.get("idx"), point.findtext("{*}v", ""))
    return points


def _diagrams(slide: Any) -> Iterator[str]:
    """SmartArt keeps its words in a part of its own."""
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):
            paragraphs = parse_xml(link.target_part.blob).iterfind(".//{*}p")
            lines = ("".join(run.text or "" for run in paragraph.iterfind(".//{*}t")) for paragraph in paragraphs)
            yield "\n".join(filter(None, lines))
