"""Which rows total other rows. A label alone cannot tell `Total East` from `Total Energies`, so figures decide too."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate

from ..document import Unreadable
from .columns import Column
from .grid import Carried, Row
from .layout import Table
from .values import fold

_CERTAIN = re.compile(
    r"^(総?計|中計|累計|sub-? ?totals?|grand totals?|(gesamt|zwischen)?summe|gesamt)$|(合計|小計|総計)(額|金額)?$"
    r"|\S\s計$|^(合計|小計|総計)\s|\bsub-?total\b|^grand total\b|^of which\b|^うち(?![ぁ-ん])"
)
_HINT = re.compile(
    r"\b(totals?|totale|sum|overall|average|mean)\b|^all\b|[合小総累]?計$|^[合小総]計|平均|^全[国体社店]$"
)
_GENERIC = re.compile(
    r"(\b(sales|revenues?|income|costs?|expenses?|spend|amount|assets|liabilities|budget|net|gross|annual|year|month"
    r"|for|of|all|q\d|h\d|fy)\b|売上|費用|経費|収入|支出|年間|年度|[上下]半?期|四半期|[第年月]|[\W\d])*"
)


def find_totals(table: Table, columns: list[Column]) -> tuple[set[Row], set[Row]]:
    """The rows that are totals, and those that may be."""
    rows = table.records
    labels = [column for column in columns if column.kind != "number"]
    usual = [column for column in columns if sum(map(bool, map(column.text, rows))) >= max(0.6 * len(rows), 2)]
    usual = [column for column in usual if column.kind != "number" or column is columns[0]]
    words = Counter(fold(text) for column in labels for text in column.texts)
    headings = fold(" ".join([*table.columns.values(), *(row.line for row in [*table.titles, *table.notes])]))
    last_figure = max((column.index for column in columns if column.kind == "number"), default=0)
    hint = lru_cache(10_000)(total_label)
    hinted = {row: found for row in rows if (found := _label(row, columns, last_figure, hint))}
    totals = {row for row, label in hinted.items() if _CERTAIN.search(label)}
    totals |= {row for row in rows if row.first in table.sheet.summing_rows}
    bare = {row for row in rows if labels and not any(column.text(row) for column in labels)}
    sums = _Sums([row for row in rows if row not in totals and row not in hinted and row not in bare], columns, rows)
    doubtful = set()
    for row in [row for row in rows if row not in totals and (row in hinted or row in bare)]:
        label = hinted.get(row, "")
        stem = _HINT.sub("", label).strip(" :-()")
        known = not stem or stem in words or stem in headings or bool(_GENERIC.fullmatch(stem))
        sparse = any(not column.text(row) for column in usual)
        alone = len(usual) < 2
        matches = sums.matches(row, shortest=1 if label and (sparse or (known and stem)) else 2)
        if row in bare and not label:
            if matches:
                totals.add(row)
        elif (matches and (known or sparse or matches > 1)) or (known and sparse):
            totals.add(row)
        elif re.search("average|mean|平均", label):
            if known and alone and words[label] == 1 and row is rows[-1]:
                doubtful.add(row)
        elif known and sums.could_total(row):
            (totals if alone and not stem else doubtful).add(row)
        elif (matches and alone and words[label] == 1) or (sparse and sums.could_total(row) and "total" in label):
            doubtful.add(row)
    return totals, doubtful | (sums.unnamed_totals() - totals)


def total_label(text: str) -> str:
    """The label, without brackets or the spacing of 合 計, if it sounds like a total's."""
    if len(text) > 60:
        return ""
    label = re.sub(r"(?<=[合小総中累]) (?=[合計])|(?<=.)\(.*\)$", "", fold(text)).strip(" :*()[]【】<>《》■●◆=-.")
    return label if _CERTAIN.search(label) or _HINT.search(label) else ""


def _label(row: Row, columns: list[Column], last_figure: int, hint: Callable[[str], str]) -> str:
    """A remark to the right of the figures, such as 4月分合計, says nothing of a row that has a name of its own."""
    named = False
    for column in columns:
        text = column.text(row)
        if named and column.index > last_figure:
            break
        if label := hint(text) if text and not text.isdigit() else "":
            return label
        named |= bool(text) and column.kind != "number"
    return ""


class _Sums:
    """Running sums of the plain rows, so that any run of them next to a row is checked at once."""

    def __init__(self, plain: list[Row], columns: list[Column], rows: list[Row]) -> None:
        self.plain, self.places = plain, [row.first for row in plain]
        self.columns = [column for column in columns if column.kind == "number"]
        self.running = [
            list(accumulate((_value(column, row) for row in plain), initial=Decimal())) for column in self.columns
        ]
        self.breaks = sorted({0, len(plain)} | {bisect_left(self.places, row.first) for row in set(rows) - set(plain)})

    def matches(self, row: Row, shortest: int) -> int:
        """In how many columns the row is the sum of a run of rows that ends or starts at it."""
        at = bisect_left(self.places, row.first)
        near = bisect_left(self.breaks, at)
        ends = {0, len(self.plain), *self.breaks[max(near - 40, 0) : near + 14]}
        runs = [sorted((at, end)) for end in ends if abs(at - end) >= shortest]
        values = [(_value(column, row), running) for column, running in zip(self.columns, self.running, strict=True)]
        return max(
            (
                sum(_close(value, running[end] - running[start], end - start) for value, running in values)
                for start, end in runs
            ),
            default=0,
        )

    def could_total(self, row: Row) -> bool:
        """Not if each of its figures is smaller than its neighbour's."""
        at = max(bisect_left(self.places, row.first) - 1, 0)
        return bool(self.plain) and (
            not self.columns or any(_value(column, row) >= _value(column, self.plain[at]) for column in self.columns)
        )

    def unnamed_totals(self) -> set[Row]:
        """A first or last row that equals all the others together, whatever it is called."""
        ends = self.plain[:1] + self.plain[-1:] if len(self.plain) > 4 else []
        return {
            row
            for row in ends
            for column, running in zip(self.columns, self.running, strict=True)
            if abs(value := _value(column, row)) > 50 and 2 * value == running[-1]
        }


def _close(total: Decimal, parts: Decimal, count: int) -> bool:
    """Allows for each part having been rounded, as figures in thousands are."""
    return bool(total) and abs(total - parts) <= min(count, abs(total) / 500)


def _value(column: Column, row: Row) -> Decimal:
    with suppress(Unreadable):
        if not isinstance(column.text(row), Carried) and (amount := column.amount(row)):
            return amount.value
    return Decimal()
