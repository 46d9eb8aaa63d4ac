"""CSV, TSV and workbooks as documents."""

from pathlib import PurePosixPath

from ...domain.evidence import SourceKind
from ..document import Document, Span
from ..tables.blocks import cut_into_blocks
from ..tables.layout import read_tables
from ..tables.outline import outline

_MOST_OUTLINES = 12


def read_table_document(data: bytes, *, source: str, kind: SourceKind) -> Document:
    """Blocks of rows, each under its table's title and header. Raises `Unreadable`."""
    texts, spans, start = [], [], 0
    for table in read_tables(data, source):
        for block in cut_into_blocks(table):
            texts.append(block.text)
            spans.append(Span(start, start + len(block.text), table.location(block.first, block.last)))
            start += len(block.text) + 2
    return Document(source, PurePosixPath(source).name, kind, "\n\n".join(texts), spans)


def describe_tables(data: bytes, source: str) -> str:
    """Two lines a table, for an explorer's map. Raises `Unreadable`."""
    tables = read_tables(data, source)
    lines = [outline(table) for table in tables[:_MOST_OUTLINES]]
    if rest := [f'"{table.name}"' for table in tables[_MOST_OUTLINES:]]:
        lines.append(f"and {len(rest)} more: {', '.join(rest[:40])}")
    return "\n".join(lines)
