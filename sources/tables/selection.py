"""The rows that a calculation covers, and why each of the others is left out."""

import re
from collections import Counter, defaultdict
from decimal import Decimal

from ...domain.calculation import Calculation, Filter, Grouping
from ...domain.notices import notice
from ..document import Unreadable
from .columns import Column, clip
from .filters import Test, make_test
from .grid import UNCALCULATED, Carried, Row
from .records import Records, listing
from .totals import total_label
from .units import is_scaled, names_units
from .values import CURRENCY, fold, is_missing, is_value


class Selection:
    def __init__(self, records: Records, calculation: Calculation) -> None:
        self.records, self.counting = records, calculation.operation == "count"
        self.column = records.column(calculation.column) if calculation.column else None
        if not self.column and not self.counting:
            names = listing(column.name for column in records.columns)
            raise Unreadable(notice("tables.unknown_column", name="", names=names))
        self.groupings = [(records.column(grouping.column), grouping) for grouping in calculation.group_by]
        # A row cannot equal two values, so several `=` on one column can only mean any of them.
        clauses: dict[object, list[tuple[Column, Filter]]] = defaultdict(list)
        for at, wanted in enumerate(calculation.filters):
            column = records.column(wanted.column)
            clauses[column if wanted.operator == "=" else at].append((column, wanted))
        self.clauses = list(clauses.values())
        self.left_out: dict[str, list[Row]] = defaultdict(list)
        self.values: dict[Row, Decimal] = {}
        self.unit = ""
        self._check_shape()
        self._select()
        self.units_differ = self._units_differ()

    def groups(self, blank: str) -> dict[tuple[str, ...], list[Row]]:
        spellings: dict[tuple[Column, str], str] = {}
        groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in self.values:
            labels = [(column, _group(column, grouping, row) or blank) for column, grouping in self.groupings]
            groups[tuple(spellings.setdefault((column, fold(label)), label) for column, label in labels)].append(row)
        return groups

    def _check_shape(self) -> None:
        """A delimiter or quote out of place moves values into the wrong columns."""
        table = self.records.table
        if table.sheet.broken_line:
            raise Unreadable(notice("tables.stray_quote", row=table.sheet.broken_line))
        if table.sheet.delimiter and table.header and table.records:
            width = max(len(row.cells) for row in table.header)
            usual = Counter(len(row.cells) for row in table.records).most_common(1)[0][0]
            for row in table.records:
                short = len(row.cells) < min(width, usual) and row not in self.records.totals
                shifted = short and any(on.kind == "text" and is_value(on.text(row)) for on in self.records.columns)
                if shifted or any(row.cells[width:]) or len(row.cells) > max(width, usual):
                    raise Unreadable(notice("tables.ragged", row=row.first, value=clip(row.line)))

    def _select(self) -> None:
        records, table = self.records, self.records.table
        tests = [[make_test(column, wanted) for column, wanted in clause] for clause in self.clauses]
        self.left_out["note"] = [row for row in table.body if row in table.notes]
        units: dict[str, Row] = {}
        for row in table.records:
            if row in records.totals and not self._asked_for(row):
                self.left_out["total"].append(row)
            elif reason := _filtered(row, tests) or self._take(row, units):
                self.left_out[reason].append(row)
            elif row in records.doubtful and not self._asked_for(row):
                raise Unreadable(notice("tables.maybe_total", row=row.first, value=clip(row.line)))
        totals = [row for row in self.values if row in records.totals]
        whole = sum(self.values.values()) if len(totals) > 2 else 0
        # Totals that were asked for by name may still cover the rows beside them, or each other.
        if 0 < len(totals) < len(self.values) or (whole and any(2 * self.values[row] == whole for row in totals)):
            raise Unreadable(notice("tables.maybe_total", row=totals[0].first, value=clip(totals[0].line)))
        if self.column and not self.counting:
            self._settle_unit(self.column, units)

    def _asked_for(self, row: Row) -> bool:
        """Whether a filter names the very label that makes this row look like a total."""
        return any(
            wanted.operator == "="
            and fold(wanted.value) == fold(column.text(row))
            and (total_label(wanted.value) or column.texts.count(column.text(row)) == 1)
            for clause in self.clauses
            for column, wanted in clause
        )

    def _take(self, row: Row, units: dict[str, Row]) -> str:
        """Takes the row's value, or gives the reason that it has none."""
        value = Decimal(1)
        if self.column:
            text = self.column.text(row)
            if not text:
                return "blank"
            if self.counting:
                if is_missing(text) and (self.column.kind != "text" or text.startswith("#")):
                    return "no_value"
            elif isinstance(text, Carried):
                return "merged"
            elif amount := self.column.amount(row):
                value = amount.value
                if value:
                    units.setdefault(amount.unit, row)
            else:
                return "no_value"
        self.values[row] = value
        return ""

    def _settle_unit(self, column: Column, units: dict[str, Row]) -> None:
        if not self.values and column.kind != "number":
            raise Unreadable(notice("tables.no_numbers", column=clip(column.name)))
        written = [unit for unit in units if unit]
        stated = column.unit or self.records.table.unit_line
        if len(written) == 1:
            plain_money = bool(re.fullmatch(CURRENCY, written[0]))
            if written[0] == column.unit or (plain_money and not stated):
                units = {written[0]: units[written[0]]}
            elif plain_money and is_scaled(stated) and len(units) == 1:
                written = []  # a $ before figures that are stated to be in thousands
        if len(units) > 1:
            one, other = list(units.values())[:2]
            raise column.refusal("tables.mixed_units", other, other=clip(column.text(one)), other_row=one.first)
        self.unit = written[0] if written else column.unit

    def _units_differ(self) -> bool:
        """Whether the rows are in several currencies or units, which only a grouping by that column may keep apart."""
        if not self.column or self.counting or self.unit:
            return False
        for column in self.records.columns:
            if names_units(column.name, column.texts, beside=column.index == self.column.index + 1):
                found = sorted({fold(text): text for text in map(column.text, self.values) if text}.values())
                if len(found) > 1 and all(column is not grouped for grouped, _ in self.groupings):
                    raise Unreadable(notice("tables.units_differ", column=column.name, names=listing(found, 10)))
                self.unit = found[0] if len(found) == 1 else ""
                return len(found) > 1
        return False


def _filtered(row: Row, clauses: list[list[Test]]) -> str:
    """A cell that cannot be read matters only if no other filter rules its row out."""
    reason, refusal = "", None
    for tests in clauses:
        try:
            answers = [test(row) for test in tests]
        except Unreadable as error:
            refusal = error
            continue
        if not any(answers):
            if None not in answers:
                return "filtered"
            reason = "unfilterable"
    if refusal and not reason:
        raise refusal
    return reason


def _group(column: Column, grouping: Grouping, row: Row) -> str:
    if grouping.by == "value":
        if column.text(row) == UNCALCULATED:
            raise column.refusal("tables.uncalculated", row)
        return column.text(row)
    period = column.period(row)
    if period is None:
        if not is_missing(column.text(row)):
            raise column.refusal("tables.not_a_date", row)
        return ""
    labels = {day.isoformat()[: 4 if grouping.by == "year" else 7] for day in period}
    if len(labels) > 1:
        raise column.refusal("tables.coarse_date", row)
    return labels.pop()
