"""A table made ready for arithmetic, and found by the names that a model gives."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from ...domain.notices import notice
from ..document import Unreadable
from .columns import Column, carry_labels_down, clip
from .layout import Table
from .totals import find_totals
from .units import is_unit
from .values import fold

T = TypeVar("T")


class Records:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = [Column(table, index) for index in table.columns]
        self.totals, self.doubtful = find_totals(table, self.columns)
        self.rows = [row for row in table.records if row not in self.totals]
        self.carried = carry_labels_down(self.columns, self.rows) if self.rows else []

    def column(self, name: str) -> Column:
        found = _named(name, self.columns, lambda column: column.name)
        if len(found) != 1:
            names = listing(column.name for column in found or self.columns)
            raise Unreadable(notice("tables.unknown_column", name=clip(name), names=names))
        return found[0]


def choose_table(tables: list[Table], sheet: str | None, columns: list[str]) -> Table:
    """The one table on the sheet, or in the file, that has these columns."""
    found = tables
    if sheet:
        found = _named(sheet, tables, lambda table: table.name)
        if not found and not tables[0].sheet.name:  # delimited text has no sheets, so a model makes a name up
            found = [table for table in tables if table.name and sheet.endswith(table.name)] or tables
    fitting = [table for table in found if all(_named(name, table.columns.values(), str) for name in columns)]
    # Not a sheet of notes, when there is a real table.
    fitting = [table for table in fitting if table.records and (columns or len(table.columns) > 1)] or fitting
    if len(fitting or found) == 1:
        table = (fitting or found)[0]
        # What looks like the header of an untitled table just below may be a row of this one.
        below = [
            other for other in tables[tables.index(table) + 1 :][:1] if other.sheet is table.sheet and not other.titles
        ]
        if sheet == table.name or not below or below[0].columns.keys() != table.columns.keys():
            return table
        fitting = [table, *below]
    names = "; ".join(map(_outline, (fitting or found or tables)[:40]))
    raise Unreadable(notice("tables.which_sheet" if fitting else "tables.unknown_sheet", names=names))


def listing(names: Iterable[str], most: int = 60) -> str:
    names = list(names)
    return ", ".join(f'"{clip(name, 200)}"' for name in names[:most]) + (", …" if len(names) > most else "")


def _outline(table: Table) -> str:
    title = f"{clip(table.titles[0].line, 30)}: " if table.titles else ""
    return f'"{table.name}" ({title}{clip(", ".join(table.columns.values()), 200)})'


def _squeeze(name: str) -> str:
    return re.sub(r"[^\w%#]|_", "", fold(name))


def _without_unit(name: str) -> str:
    return "".join(part for part in re.split(r"[()（）\[\]【】]| / ", name) if not is_unit(part))


def _short_forms(name: str) -> set[str]:
    """Without its unit, its group or the mark that tells it from a namesake."""
    name = re.sub(r"#\d+$| \[[A-Z]+\]$", "", name)
    return {_squeeze(form) for part in (name, *name.split(" / ")) for form in (part, _without_unit(part))}


def _named(name: str, things: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """The closest matches. Never by part of a word: `Tax` is not `Sales before tax`."""
    things, wanted = list(things), _squeeze(name)
    return (
        [thing for thing in things if name_of(thing) == name]
        or [thing for thing in things if wanted and _squeeze(name_of(thing)) == wanted]
        or [thing for thing in things if wanted and wanted in _short_forms(name_of(thing))]
    )
