"""Where a table's header is, and what it calls each column."""

import re
from collections import Counter
from statistics import median_low

from .grid import Carried, Row, Sheet, column_letter
from .units import is_unit
from .values import fold, is_missing, is_value, read_date

_SAMPLE = 20
_CAPTION = re.compile(r"^[(\[]?(単位 ?:|units? ?:)|^\(単位|^(#|//) \w|^(作成|出力|更新)(日|日時|者) ?:")
_PERIOD = re.compile(r"(fy ?)?(19|20)\d\d(年度?)?|\d\d?(月|期|年度)|\d[qh]")


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def value_columns(rows: list[Row]) -> set[int]:
    """Those that hold more numbers and dates than words."""
    votes: Counter[int] = Counter()
    for row in rows:
        for column in row.filled:
            votes[column] += 1 if is_value(row.cells[column]) else -is_word(row.cells[column])
    return {column for column, count in votes.items() if count > 0}


def find_header(sheet: Sheet, start: int) -> tuple[int, int]:
    """The range of rows that head the first table from `start`. It is empty when the table has no header."""
    rows = sheet.rows
    top = next((at for at in range(start, len(rows)) if _opens_table(rows[at], _body(rows, at))), None)
    if top is None:  # one column, whose name stands just above its first value
        first = next((at for at in range(start, len(rows)) if is_value(rows[at].line)), start + 1)
        return max(first - 1, start), first
    end = top + 1
    if any(map(is_value, rows[top].cells)):
        above = rows[top - 1] if top > start and not rows[top].after_gap else None
        named = names_columns(rows[top], _body(rows, top))
        if above and _heads(above, rows[top]) and (not named or len(above.filled) + 1 == len(rows[top].filled) == 2):
            top, end = top - 1, top
        elif not named:
            return top, top
    while end - top < 4 and end < len(rows) and _continues(rows[end - 1], rows[end], _body(rows, end)):
        end += 1
    while end - top < 4 and top > start and _groups(sheet, rows[top - 1], rows[top]):
        top -= 1
    return top, end


def names_columns(row: Row, body: list[Row]) -> bool:
    """Words, or years and dates that stand over other kinds of value."""
    values = [column for column in row.filled if is_value(row.cells[column])]
    if not values or any(is_word(row.cell(column)) for column in value_columns(body)):
        return True
    texts = [row.cells[column] for column in values]
    if len(texts) > 4 and texts == [str(number) for number in range(1, len(texts) + 1)]:
        return True
    below = [[cell for other in body if (cell := other.cell(column))] for column in values]
    return all(map(_is_period, texts)) and not any(cells and all(map(_is_period, cells)) for cells in below)


def column_names(sheet: Sheet, header: list[Row], columns: list[int]) -> list[str]:
    levels = [_spread(sheet, row, header[at + 1 :], header[:at], columns) for at, row in enumerate(header)]
    names = [
        " / ".join(dict.fromkeys(" ".join(level[column].split()) for level in levels if level[column]))
        or column_letter(column)
        for column in columns
    ]
    uses = Counter(map(fold, names))
    return [
        f"{name} [{column_letter(column)}]" if uses[fold(name)] > 1 else name
        for name, column in zip(names, columns, strict=True)
    ]


def _spread(sheet: Sheet, row: Row, below: list[Row], above: list[Row], columns: list[int]) -> dict[int, str]:
    """A group's name over each of its columns, by its merge or, where merges were lost, up to the next name."""
    merged = any((row.first, column) in sheet.merged_across for column in row.filled)
    below = [other for other in below if not _is_units(other)]
    names, name, until = {}, "", -1
    for column in columns:
        has_child = any(other.cell(column) for other in below)
        if row.cell(column):
            name = row.cell(column)
            until = sheet.merged_across.get((row.first, column), columns[-1] if has_child and not merged else column)
        elif not merged and (not has_child or any(other.cell(column) for other in above)):
            until = -1
        names[column] = name if column <= until else ""
    return names


def _is_period(cell: str) -> bool:
    return bool(_PERIOD.fullmatch(fold(cell)) or read_date(cell))


def _is_units(row: Row) -> bool:
    cells = [row.cells[column] for column in row.filled if not is_missing(row.cells[column])]
    return bool(cells) and all(is_unit(cell) or (cell[0] in "([（" and not is_value(cell)) for cell in cells)


def _is_caption(row: Row) -> bool:
    cells = [fold(row.cells[column]) for column in row.filled]
    return len(cells) < 4 and (any(map(_CAPTION.search, cells)) or (len(cells) == 2 and cells[0].endswith(":")))


def _body(rows: list[Row], at: int) -> list[Row]:
    """A sample of the rows below, up to a gap that may end the table."""
    body: list[Row] = []
    for row in rows[at + 1 : at + 1 + _SAMPLE]:
        if row.after_gap and body:
            break
        if len(row.filled) > 1:
            body.append(row)
    return body


def _opens_table(row: Row, body: list[Row]) -> bool:
    """About as wide as what follows, unlike a title or a line such as `Exported, 2024-01-31`."""
    filled = row.filled
    if len(filled) < 2 or (body and _is_caption(row)):
        return False
    width = median_low([len(other.filled) for other in body] or [0])
    if len(filled) >= 0.75 * width:
        return True
    return filled[0] > body[0].filled[0] and len(filled) >= width - 1 and names_columns(row, body)  # a blank corner


def _heads(row: Row, record: Row) -> bool:
    """Whether a row that is too narrow to open a table still names some columns of the record below."""
    return row.filled[-1] > record.filled[0] and not _is_caption(row) and all(map(is_word, filter(None, row.cells)))


def _continues(above: Row, row: Row, body: list[Row]) -> bool:
    """Whether `row` is one more line of the header."""
    if row.after_gap:
        return False
    if any(isinstance(cell, Carried) for cell in row.cells):
        return True
    over_values = [row.cell(column) for column in value_columns(body) if row.cell(column)]
    if not over_values or not names_columns(row, body):
        return False
    words = [cell for cell in over_values if is_word(cell) or _is_period(cell)]
    named = [above.cells[column] for column in above.filled]
    grouped = len(set(named)) < len(named) or any(not above.cell(column) for column in row.filled)
    if _is_units(row) or (words and all(map(is_unit, over_values))):
        return True
    signs = [grouped or row.filled[0] > above.filled[0], len(set(words)) > 1]
    # Years need both signs, since a first record's amounts may look like them.
    return len(words) == len(over_values) and (any(signs) if all(map(is_word, words)) else all(signs))


def _groups(sheet: Sheet, row: Row, below: Row) -> bool:
    """Whether `row` names groups of the columns below it."""
    filled, names = row.filled, [cell for cell in below.cells if cell]
    if below.after_gap or _is_caption(row) or filled[-1] < below.filled[0] or filled == below.filled[:1]:
        return False
    if any(isinstance(cell, Carried) for cell in below.cells):
        return True
    if not all(is_word(row.cells[column]) or _PERIOD.fullmatch(fold(row.cells[column])) for column in filled):
        return False
    if len(filled) == 1:
        return (row.first, filled[0]) in sheet.merged_across and not _is_units(row)
    spaced = filled[-1] - filled[0] >= len(filled)
    return spaced or len(set(names)) < len(names) or filled[0] < below.filled[0]
