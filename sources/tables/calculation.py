"""A sum, count or grouping over a whole table, written out so that a reader can check it."""

import hashlib
import statistics
from decimal import Context, Decimal, localcontext
from functools import partial
from pathlib import PurePosixPath

from ...domain.calculation import Calculation
from ...domain.text import storable
from ...reports.wording import word
from ..document import Document, Span
from .columns import clip
from .grid import Row
from .layout import read_tables
from .records import Records, choose_table
from .selection import Selection

MAX_GROUPS = 40
_EXAMPLES = 3
_EXACT = Context(prec=400)  # more digits than any sum of readable numbers has
_OPERATIONS = {"sum": sum, "count": sum, "median": statistics.median, "min": min, "max": max}


def calculate(data: bytes, source: str, calculation: Calculation, language: str) -> Document:
    """Raises `Unreadable`, with a reason that says what to change, rather than give a doubtful figure."""
    if calculation.operation == "count" and calculation.column == "*":
        calculation = calculation.model_copy(update={"column": None})
    names = [part.column for part in (calculation, *calculation.filters, *calculation.group_by) if part.column]
    tables = read_tables(data, source)
    table = choose_table(tables, calculation.sheet, names)
    with localcontext(_EXACT):
        account = _Account(Selection(Records(table), calculation), calculation.operation, language)
        lines = [*account.question(), *account.results(), *account.coverage()]
    if others := [other for other in tables if other is not table and other.sheet.name == table.sheet.name]:
        ranges = ", ".join("{}-{}".format(*other.extent) for other in others[:10])
        lines.append(word("tables.other_tables", language, rows=ranges))
    text = storable("\n".join(lines))
    span = Span(0, len(text), table.location(*table.extent))
    digest = hashlib.sha256(data).hexdigest()
    return Document(source, PurePosixPath(source).name, "local", text, [span], file_hash=digest, computed=True)


class _Account:
    def __init__(self, selection: Selection, operation: str, language: str) -> None:
        self.selection, self.operation, self.table = selection, operation, selection.records.table
        self.say = partial(_say, language)

    def question(self) -> list[str]:
        selection, table, say = self.selection, self.table, self.say
        column = selection.column
        what = say(self.operation, column=clip(column.name, 120)) if column else say("count_rows")
        first, last = table.extent
        lines = [say("computed", what=what, first=first, last=last)]
        if table.sheet.name:
            lines.append(say("hidden_sheet" if table.sheet.hidden else "sheet", name=table.name))
        if table.titles:
            lines.append(say("title", title=clip(table.titles[0].line, 100)))
        if column and not selection.counting:
            if table.unit_line and not column.unit:
                lines.append(say("table_unit", unit=clip(table.unit_line, 150)))
            if scale := table.sheet.scales.get(column.index):
                lines.append(say("scaled", scale=f"{scale:,}"))
        clauses = [
            say("or").join(f'{clip(on.name)} {wanted.operator} "{clip(wanted.value)}"' for on, wanted in clause)
            for clause in selection.clauses
        ]
        return [*lines, say("filters", filters="; ".join(clauses)) if clauses else say("no_filters")]

    def results(self) -> list[str]:
        selection, say = self.selection, self.say
        rows = list(selection.values)
        if not rows and not selection.counting:
            return [say("no_rows")]
        if not selection.groupings:
            return [say("result", result=self._result(rows))]
        groups = list(selection.groups(say("blank_group")).items())
        if len(groups) <= MAX_GROUPS and any(grouping.by != "value" for _, grouping in selection.groupings):
            groups.sort(key=lambda group: group[0])
        else:
            groups.sort(key=lambda group: self._value(group[1]), reverse=self.operation != "min")
        by = ", ".join(say(f"by_{grouping.by}", column=clip(column.name)) for column, grouping in selection.groupings)
        lines = [say("groups", by=by, count=f"{len(groups):,}")]
        lines += [f"- {' / '.join(map(clip, key))}: {self._result(members)}" for key, members in groups[:MAX_GROUPS]]
        if selection.units_differ:
            return [*lines, say("no_grand_total", count=min(len(groups), MAX_GROUPS))]
        if rest := [row for _, members in groups[MAX_GROUPS:] for row in members]:
            lines.append("- " + say("other_groups", count=f"{len(groups) - MAX_GROUPS:,}", result=self._result(rest)))
        return [*lines, say("all_groups", result=self._result(rows))]

    def coverage(self) -> list[str]:
        selection, say = self.selection, self.say
        lines = [say("used", count=f"{len(selection.values):,}")]
        for reason, rows in selection.left_out.items():
            if rows:
                shown = rows if len(rows) <= _EXAMPLES else [*rows[: _EXAMPLES - 1], rows[-1]]
                examples = "; ".join(say("row", row=row.first, text=self._excerpt(row)) for row in shown)
                lines.append(say(f"left_{reason}", count=f"{len(rows):,}", examples=examples))
        consulted = [column for clause in (*selection.clauses, selection.groupings) for column, _ in clause]
        return lines + [say("carried", column=clip(on.name)) for on in selection.records.carried if on in consulted]

    def _excerpt(self, row: Row) -> str:
        value = clip(self.selection.column.text(row), 24) if self.selection.column else ""
        start = clip(row.line, 40)
        return start if value in start else f"{start} {value}"

    def _value(self, rows: list[Row]) -> Decimal:
        values = [self.selection.values[row] for row in rows]
        return (
            sum(values, Decimal()) / len(values)
            if self.operation == "mean"
            else Decimal(_OPERATIONS[self.operation](values))
        )

    def _result(self, rows: list[Row]) -> str:
        value = self._value(rows)
        shown = value
        if self.operation == "mean":
            shown = Context(prec=max(value.adjusted() + 5, 6)).create_decimal(value)
        text = f"{'' if shown == value else '≈ '}{shown.normalize() + 0:,f} {self.selection.unit}".strip()
        if self.operation in ("min", "max"):
            row = next(row for row in rows if self.selection.values[row] == value)
            where = self.say("row", row=row.first, text=clip(row.line, 40 if self.selection.groupings else 200))
            return f"{text} ({where})"
        grouped = self.selection.groupings and not self.selection.counting
        return self.say("over_rows", result=text, count=f"{len(rows):,}") if grouped else text


def _say(language: str, key: str, /, **values: object) -> str:
    return word(f"tables.{key}", language, **values)
