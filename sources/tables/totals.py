"""Which rows total other rows. A label alone cannot tell `Total East` from `Total Energies`, so figures decide too."""

import re
from collections import Counter
from functools import cache
from typing import Literal

from .columns import Column
from .grid import Row, Stored
from .layout import Table
from .sums import Sums
from .values import fold, read_date

_CERTAIN = re.compile(
    r"^(総?合?計|[小累]計|sub-? ?totals?|grand totals?|(gesamt|zwischen)?summe|gesamt)$|^of which\b|^うち(?![ぁ-ん])"
)
_STRONG = re.compile(r"[合小総累]計(金?額)?$|^[合小総累]計|\s計$|\b(sub-?|grand )total\b")
_WEAK = re.compile(r"\b(totals?|totale|sum|overall)\b|^all\b|中?計$|^全[国体社店]$")
_AVERAGE = re.compile(r"\b(average|avg|mean|median)\b|平均値?")
_GENERIC = re.compile(
    r"(\b(sales|revenues?|income|costs?|expenses?|spend|amount|assets|liabilities|budget|net|gross|annual|year|month"
    r"|due|paid|payable|price|value|incl|excl|tax|vat|for|of|all|q\d|h\d|fy)\b|売上|費用|経費|収入|支出|[上下]半?期|四半期|[第年月間度]|[\W\d])*"
)

Verdict = Literal["total", "doubtful", "record"]


def find_totals(table: Table, columns: list[Column]) -> tuple[set[Row], set[Row]]:
    """The rows that are totals, and those that may be."""
    judge = _Judge(table, columns)
    verdicts = {row: judge.labelled(row, label) for row, label in judge.labels.items()}
    verdicts |= {row: judge.unlabelled(row) for row in judge.bare}
    for row in judge.sums[-1].unnamed_totals():
        if verdicts.get(row) != "total":
            verdicts[row] = "total" if judge.is_sparse(row) else "doubtful"
    totals = judge.certain | {row for row, verdict in verdicts.items() if verdict == "total"}
    return totals, {row for row, verdict in verdicts.items() if verdict == "doubtful"} - totals


def total_label(text: str) -> str:
    """The label, without brackets or the spacing of 合 計, if it sounds like a total's."""
    if len(text) > 60 or (text[:1].isdigit() and text[-1].isdigit()):
        return ""
    label = re.sub(r"(?<=[合小総中累]) (?=[合計])|(?<=.)\(.*\)$", "", fold(text)).strip(" :*()[]【】<>《》■●◆=-.")
    return label if any(pattern.search(label) for pattern in (_CERTAIN, _STRONG, _WEAK, _AVERAGE)) else ""


class _Judge:
    def __init__(self, table: Table, columns: list[Column]) -> None:
        self.rows, self.columns = table.records, columns
        self.figures = [column for column in columns if column.kind == "number"]
        self.names = [column for column in columns if column.kind != "number"]
        self.hint = cache(total_label)
        self.labels = {row: label for row in self.rows if (label := self._label(row))}
        self.certain = {row for row, label in self.labels.items() if _CERTAIN.search(label)}
        self.certain |= {row for row in self.rows if row.first in table.sheet.summing_rows}
        others = [row for row in self.rows if row not in self.labels and row not in self.certain]
        self.bare = {row for row in others if not any(column.text(row) for column in self.names or columns[:1])}
        plain = [row for row in others if row not in self.bare]
        # The columns that describe nearly every record, and that a total leaves empty.
        self.usual = [
            column
            for column in columns
            if (column in self.names or column is columns[0])
            and sum(map(bool, map(column.text, plain))) >= 0.9 * len(plain)
        ]
        self.uses = Counter(self.labels.values())
        self.in_full_rows = {label for row, label in self.labels.items() if not self.is_sparse(row)}
        self.words = {fold(text) for column in self.names for text in set(column.texts)} if self.labels else set()
        headings = fold(" ".join([*table.columns.values(), *(row.line for row in [*table.titles, *table.notes])]))
        self.words |= {fold(row.line) for row in table.notes} | set(re.findall(r"\w\w+", headings))
        # Sums both without and with the rows that are probably just names, such as Total Energies.
        named = [row for row, label in self.labels.items() if row not in self.certain and not self._known(label)]
        choices = [plain, sorted(plain + named, key=lambda row: row.first)] if named else [plain]
        self.sums = [Sums(rows, self.figures, self.rows) for rows in choices]

    def labelled(self, row: Row, label: str) -> Verdict:
        known, strong = self._known(label), bool(_STRONG.search(label))
        sparse = self.is_sparse(row)
        alone = len(self.usual) < 2  # the label is all that describes a row
        dated = any(column.kind == "date" and read_date(column.text(row)) for column in self.names)
        if not known and (dated or (self.uses[label] > 1 and label in self.in_full_rows)):
            return "record"
        if _AVERAGE.search(label):
            last = self.uses[label] == 1 and row in self.rows[-3:]
            return "total" if known and sparse else "doubtful" if known and alone and last else "record"
        shortest = 1 if known and (sparse or _stem(label)) else 2
        matches = max(sums.matches(row, shortest) for sums in self.sums)
        large = self.sums[0].could_total(row)
        if not known:
            stripped = sparse and sum(bool(column.text(row)) for column in self.names) < 2
            if self._mostly(matches, row):
                return (
                    "total" if matches > 2 or stripped else "doubtful" if alone or sparse or matches > 1 else "record"
                )
            return "doubtful" if stripped and large and self.uses[label] == 1 else "record"
        closing = large and "total" in label and row is self.rows[-1]
        if matches or ((strong or not _stem(label)) and (sparse or (alone and (strong or closing)))):
            return "total"
        return "doubtful" if sparse or ((large or strong) and not (dated and _stem(label))) else "record"

    def unlabelled(self, row: Row) -> Verdict:
        matches = max(sums.matches(row, 2) for sums in self.sums)
        if self._mostly(matches, row):
            return "total"
        unusual = row is self.rows[-1] or len(self.usual) > 1
        likely = matches or (unusual and self.sums[0].could_total(row))
        return "doubtful" if likely and not self.columns[0].text(row) else "record"

    def is_sparse(self, row: Row) -> bool:
        return any(not column.text(row) for column in self.usual)

    def _mostly(self, matches: int, row: Row) -> bool:
        """One small count can equal its neighbours' sum by chance."""
        return 2 * matches > sum(bool(column.text(row)) for column in self.figures)

    def _known(self, label: str) -> bool:
        """Whether it names a total of something that the table speaks of."""
        stem = _stem(label)
        return bool(_STRONG.search(label) or stem in self.words or _GENERIC.fullmatch(stem))

    def _label(self, row: Row) -> str:
        """A remark to the right of the figures, such as 4月分合計, says nothing of a row that has its own name."""
        named = False
        for column in self.columns:
            if named and self.figures and column.index > self.figures[-1].index:
                break
            text = column.text(row)
            if text and not isinstance(text, Stored) and (label := self.hint(text)):
                return label
            named = named or (bool(text) and column.kind != "number")
        return ""


def _stem(label: str) -> str:
    for pattern in (_STRONG, _WEAK, _AVERAGE):
        label = pattern.sub("", label, count=1)
    return label.strip(" :-()")
