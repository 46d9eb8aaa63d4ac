"""A table as passages, each of which can be read alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...domain.tokens import estimate_tokens
from ..reading.cutting import PASSAGE_TOKENS, cut
from .columns import clip
from .grid import Row
from .layout import Table

_BLOCK_TOKENS = 230
_LONGEST_TITLES = 70


class Block(NamedTuple):
    text: str
    first: int
    last: int


def cut_into_blocks(table: Table) -> Iterator[Block]:
    context = [f"# {table.sheet.name}{' (hidden)' * table.sheet.hidden}"] if table.sheet.name else []
    titles = [row.line for row in table.titles]
    if estimate_tokens("\n".join(titles)) > _LONGEST_TITLES:
        yield from _pack(context, (piece for row in table.titles for piece in _pieces(row.line, row)))
        titles = [clip(titles[0])]
    context += titles
    if table.unit_line and table.unit_line not in "\n".join(titles):
        context.append(clip(table.unit_line))
    header = " | ".join(table.columns.values()) if table.header else ""
    wide = estimate_tokens(header) > PASSAGE_TOKENS
    if wide or not table.body:
        yield from _pack(context, _pieces(header, Row(table.header[0].first, table.header[-1].last, [])))
    lines = (piece for row in table.body for piece in _row_lines(table, row, wide))
    yield from _pack([*context, header] if header and not wide else context, lines)


def _row_lines(table: Table, row: Row, wide: bool) -> Iterator[Block]:
    """Cells in the header's order or, where one passage cannot hold them all, each after its column's name."""
    if row in table.notes:
        yield from _pieces(row.line, row)
    elif not wide and estimate_tokens(line := " | ".join(map(row.cell, table.columns))) <= PASSAGE_TOKENS:
        yield Block(line.rstrip(), row.first, row.last)
    else:
        for column in row.filled:
            yield from _pieces(row.cells[column], row, f"{clip(table.columns[column])} [{row.first}]: ")


def _pieces(text: str, row: Row, label: str = "") -> Iterator[Block]:
    return (Block(label + text[piece.start : piece.end], row.first, row.last) for piece in cut(text))


def _pack(context: list[str], lines: Iterable[Block]) -> Iterator[Block]:
    heading = "".join(f"{line}\n" for line in context)
    room = max(_BLOCK_TOKENS - estimate_tokens(heading), _BLOCK_TOKENS // 2)
    held: list[Block] = []
    used = 0
    for line in lines:
        size = estimate_tokens(line.text)
        if held and used + size > room:
            yield _join(heading, held)
            held, used = [], 0
        held.append(line)
        used += size
    if held:
        yield _join(heading, held)


def _join(heading: str, lines: list[Block]) -> Block:
    return Block(heading + "\n".join(line.text for line in lines), lines[0].first, lines[-1].last)
