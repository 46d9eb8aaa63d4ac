"""A sheet as rows of text, before any table is found on it."""

from dataclasses import dataclass, field

from ...domain.notices import notice
from ..document import Unreadable

MAX_CELLS = 5_000_000
UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that was saved without its result


class Stored(str):
    """A number that the workbook holds as a number, so its point is a decimal point."""

    __slots__ = ()


class Carried(str):
    """A copy of the cell above, which names this row too but is not a second amount."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Row:
    first: int  # as a person sees it: the sheet's row, or the file's lines
    last: int
    cells: list[str]
    after_gap: bool = False

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell and not isinstance(cell, Carried)]

    @property
    def line(self) -> str:
        return " | ".join(filter(None, self.cells))


@dataclass
class Sheet:
    name: str  # empty for delimited text
    rows: list[Row] = field(default_factory=list)  # those that are not empty
    delimiter: str = ""
    hidden: bool = False
    broken_line: int | None = None  # from here on, quotes do not pair up
    merged_across: dict[tuple[int, int], int] = field(default_factory=dict)  # (row, column) to its last column
    summing_rows: set[int] = field(default_factory=set)  # a formula here sums or averages its own column
    scales: dict[int, int] = field(default_factory=dict)  # columns that are shown in thousands or millions

    def add(self, first: int, last: int, cells: list[str]) -> None:
        if any(cells):
            self.rows.append(Row(first, last, cells, bool(self.rows) and first > self.rows[-1].last + 1))


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(notice("tables.too_many_cells", limit=f"{MAX_CELLS:,}"))


def column_letter(column: int) -> str:
    return (column_letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
