"""What an explorer needs to know of a table to ask for a calculation."""

from contextlib import suppress

from ..document import Unreadable
from .columns import Column, clip
from .grid import UNCALCULATED, Row
from .layout import Table
from .records import Records
from .values import fold

_MOST_COLUMNS = 40
_MOST_VALUES = 12


def outline(table: Table) -> str:
    records = Records(table)
    first, last = table.extent
    facts = [f"{len(records.rows)} data rows ({first}-{last})"]
    facts += [f"total rows, which calculations leave out: {len(records.totals)}"] if records.totals else []
    facts += ["hidden"] if table.sheet.hidden else []
    facts += [f"title: {clip(table.titles[0].line)}"] if table.titles else []
    facts += [f"unit: {clip(table.unit_line)}"] if table.unit_line else []
    columns = [
        f'"{clip(column.name, 120)}" {_contents(column, records.rows)}' for column in records.columns[:_MOST_COLUMNS]
    ]
    if len(records.columns) > _MOST_COLUMNS:
        columns.append(f"and {len(records.columns) - _MOST_COLUMNS} more")
    name = f'sheet "{table.name}": ' if table.name else ""
    return f"{name}{'; '.join(facts)}\n  columns: {'; '.join(columns)}"


def _contents(column: Column, rows: list[Row]) -> str:
    texts = dict.fromkeys(filter(None, map(column.text, rows)))
    if UNCALCULATED in texts:
        return "formulas saved without results"
    if column.kind == "number":
        return f"number in {column.unit}" if column.unit else "number"
    if column.kind == "date":
        with suppress(Unreadable):
            if periods := [period for period in map(column.period, rows) if period]:
                return f"date {min(periods).first} to {max(periods).last}"
        return "date, some unclear"
    values = list({fold(text): text for text in reversed(texts)}.values())[::-1]
    if len(values) <= _MOST_VALUES:
        return f"text [{', '.join(clip(value, 30) for value in values)}]"
    return f"text ({len(values)} distinct, such as {clip(values[0], 30)})"
