"""The tables on a sheet, each with its titles, header, rows and notes."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from ...domain.evidence import Location
from ...domain.notices import notice
from ..document import Unreadable
from .delimited import read_delimited
from .grid import Row, Sheet
from .headers import column_names, find_header, is_word, names_columns, value_columns
from .units import states_unit
from .values import fold, is_value

_NOTE = re.compile(r"[※*#]|\(?注|(notes?|source|出典|出所|備考) ?:")
_PAGE = re.compile(r"\bpage \d|\d ?(ページ|頁)|continued|続き")


@dataclass(eq=False)
class Table:
    sheet: Sheet
    titles: list[Row]
    header: list[Row]
    body: list[Row] = field(default_factory=list)
    notes: set[Row] = field(default_factory=set)  # rows of the body that are remarks or repeat the header
    name: str = ""  # what a calculation calls it

    @cached_property
    def columns(self) -> dict[int, str]:
        used = sorted({column for row in self.header + self.records for column in row.filled})
        return dict(zip(used, column_names(self.sheet, self.header, used), strict=True))

    @cached_property
    def records(self) -> list[Row]:
        return [row for row in self.body if row not in self.notes]

    @cached_property
    def unit_line(self) -> str:
        remarks = self.titles + [row for row in self.body if row in self.notes and len(row.filled) == 1]
        stated = [cell for row in remarks for cell in row.cells if cell and states_unit(cell) and len(cell) > 5]
        return "; ".join(list(dict.fromkeys(stated or [row.line for row in remarks if states_unit(row.line)]))[:3])

    @property
    def extent(self) -> tuple[int, int]:
        rows = self.records or self.header or self.body
        return rows[0].first, rows[-1].last

    def location(self, first: int, last: int) -> Location:
        return {
            "unit": "lines" if self.sheet.delimiter else "rows",
            "first": first,
            "last": last,
            "name": self.sheet.name,
        }


def read_tables(data: bytes, source: str) -> list[Table]:
    suffix = PurePosixPath(source).suffix.lower()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from .workbooks import read_workbook

        sheets = read_workbook(data)
    elif data and (suffix in (".xlsx", ".xlsm", ".ods") or (suffix == ".xls" and b"<" in data[:10])):
        raise Unreadable(notice("tables.damaged"))
    else:  # many programs export tab-separated text as .xls
        sheets = [read_delimited(data)]
    tables = []
    for sheet in sheets:
        found = [part for table in _stacked(sheet) for part in _side_by_side(table)]
        for number, table in enumerate(found, 1):
            table.name = f"{sheet.name}#{number}" if len(found) > 1 else sheet.name
        tables += found
    if not tables:
        raise Unreadable(notice("tables.empty"))
    return tables


def _stacked(sheet: Sheet) -> list[Table]:
    tables, start = [], 0
    while start < len(sheet.rows):
        top, end = find_header(sheet, start)
        tables.append(Table(sheet, sheet.rows[start:top], sheet.rows[top:end]))
        start = _take_body(tables[-1], end)
    return tables


def _key(row: Row) -> list[str]:
    return [fold(row.cells[column]) for column in row.filled]


def _take_body(table: Table, start: int) -> int:
    """Gives the table its rows, and returns where the next table's titles begin."""
    rows = table.sheet.rows
    width = max(len(row.filled) for row in table.header or rows[start : start + 1])
    header, titles = [_key(row) for row in table.header], {row.line for row in table.titles}
    openers = {fold(cell) for row in table.header + table.titles for cell in row.cells if cell}
    records: list[Row] = []
    remarks: list[Row] = []  # since the last record
    for at in range(start, len(rows)):
        row, filled = rows[at], rows[at].filled
        familiar = bool(filled) and fold(row.cells[filled[0]]) in openers
        repeats = familiar and _key(row) in header
        if not repeats and ((familiar and row.line in titles) or _is_remark(row, width, bool(remarks))):
            remarks.append(row)
        elif records and (remarks or row.after_gap or familiar):
            heading = _heading(remarks, row)
            renamed = any(
                other.line not in titles and not _PAGE.search(fold(other.line)) and other not in table.notes
                for other in heading
                if _key(other) not in header
            )
            if renamed if repeats else _heads_another(row, records, rows[at + 1 : at + 4], bool(heading)):
                del table.body[len(table.body) - len(heading) :]
                table.notes.update(remarks[: len(remarks) - len(heading)])
                return at - len(heading)
        if repeats or not remarks or remarks[-1] is not row:
            table.notes.update(remarks, [row] if repeats else [])
            remarks = []
            if not repeats:
                records.append(row)
        table.body.append(row)
    table.notes.update(remarks)
    return len(rows)


def _is_remark(row: Row, width: int, follows_remark: bool) -> bool:
    cells = [cell for cell in row.cells if cell]
    if (
        len(cells) == 2
        and width > 1
        and not any(map(is_value, cells))
        and fold(cells[1]).lstrip("(").startswith("単位")
    ):
        return True
    if len(cells) != 1:
        return False
    if is_value(cells[0]):  # a lone year at the left heads a section; a lone amount is a record
        return width > 1 and row.after_gap and bool(row.cell(0)) and bool(re.match(r"(19|20)\d\d\D*$", cells[0]))
    return width > 2 or (width > 1 and (row.after_gap or follows_remark)) or bool(_NOTE.match(fold(cells[0])))


def _heading(remarks: list[Row], row: Row) -> list[Row]:
    """Of the remarks between two tables, those that belong to the lower one."""
    for at, remark in enumerate(remarks):
        if not _NOTE.match(fold(remark.line)) and (remark.after_gap or not row.after_gap):
            return remarks[at:]
    return []


def _heads_another(row: Row, records: list[Row], below: list[Row], titled: bool) -> bool:
    """Whether a row that follows a break is the header of a new table."""
    filled, sample = row.filled, records[-20:]
    if len(filled) < 2 or not below or not names_columns(row, below):
        return False
    values = value_columns(sample)
    over_values = [row.cells[column] for column in filled if column in values]
    if any(row.cells[column] == other.cell(column) for other in sample for column in filled):
        return False
    if any(map(is_value, over_values)):
        return len(over_values) > 1 and all(re.match(r"(19|20)\d\d\b", cell) for cell in over_values)
    if over_values:
        return any(map(is_word, over_values))
    if any(is_word(row.cell(column)) for column in value_columns(below)):
        return True
    return titled and not row.after_gap and len(filled) > max(len(other.filled) for other in sample)


def _side_by_side(table: Table) -> list[Table]:
    """An empty column parts two tables when they repeat a column's name or end on different rows."""
    runs = groupby(enumerate(table.columns), key=lambda pair: pair[1] - pair[0])
    bands = [[column for _, column in run] for _, run in runs]
    if not table.header or not 1 < len(bands) <= 8 or min(map(len, bands)) < 2:
        return [table]
    values = value_columns(table.records[:20])
    if any(values.issuperset(band) or values.isdisjoint(band) for band in bands):
        return [table]
    ends = {max((row.first for row in table.records if any(map(row.cell, band))), default=0) for band in bands}
    if len(ends) == 1 and len({table.header[-1].cell(band[0]) for band in bands}) == len(bands):
        return [table]
    edges = [0, *(band[0] for band in bands[1:]), None]
    parts = []
    for left, right in pairwise(edges):
        sheet = replace(table.sheet, rows=[], summing_rows=set())
        for row in table.titles + table.header + table.body:
            sheet.add(row.first, row.last, [""] * (left or 0) + row.cells[left:right])
        parts += _stacked(sheet)
    return parts
