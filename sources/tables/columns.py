"""A column's cells as numbers or dates, under the one convention that the column follows."""

import re
from collections import Counter
from functools import cache, cached_property, partial
from itertools import pairwise

from ...domain.notices import notice
from ..document import Unreadable
from .grid import UNCALCULATED, Carried, Row, Stored
from .layout import Table
from .units import unit_in_name
from .values import Amount, Period, is_missing, read_date, read_number

_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")
_DITTO = {"〃", "同上", "″", "ditto"}


def clip(text: str, length: int = 60) -> str:
    text = " ".join(text[: length * 2].split())
    return text if len(text) <= length else text[: length - 1] + "…"


class Column:
    def __init__(self, table: Table, index: int) -> None:
        self.table, self.index, self.name = table, index, table.columns[index]
        self.unit = unit_in_name(self.name)
        self._read_date = cache(partial(read_date, bare=True))

    def text(self, row: Row) -> str:
        return row.cell(self.index)

    @cached_property
    def texts(self) -> list[str]:
        return [text for text in map(self.text, self.table.records) if text]

    @cached_property
    def kind(self) -> str:
        sample = [text for text in self.texts[:: len(self.texts) // 200 + 1] if not is_missing(text)]
        kinds = Counter(
            "date" if read_date(text) else "number" if text == UNCALCULATED or read_number(text) else "text"
            for text in sample
        )
        return max(("number", "date", "text"), key=kinds.__getitem__) if kinds else "text"

    def refusal(self, code: str, row: Row, **values: object) -> Unreadable:
        code = "tables.uncalculated" if self.text(row) == UNCALCULATED else code
        return Unreadable(notice(code, row=row.first, column=clip(self.name), value=clip(self.text(row)), **values))

    def amount(self, row: Row) -> Amount | None:
        """None for a cell with no number in it. One that could be misread is refused."""
        text = self.text(row)
        readings = read_number(text)
        if not readings:
            return self._unread(row, "tables.not_a_number")
        if len(readings) == 2 and readings["."] == readings[","]:
            return readings["."]
        if self._decimal_mark not in readings:
            raise self.refusal("tables.ambiguous_number", row)
        return readings[self._decimal_mark]

    def period(self, row: Row) -> Period | None:
        readings = self._read_date(self.text(row))
        if not readings:
            return self._unread(row, "tables.not_a_date")
        periods = {period for order, period in readings.items() if order in self._date_orders}
        if len(periods) != 1 and len(set(readings.values())) > 1:
            raise self.refusal("tables.ambiguous_date", row)
        return (periods or set(readings.values())).pop()

    def _unread(self, row: Row, code: str) -> None:
        text = self.text(row)
        if text == UNCALCULATED or (
            re.search(r"\d|^=|^[〇一二三四五六七八九十百千万億]+円?$", text) and not is_missing(text)
        ):
            raise self.refusal(code, row)

    @cached_property
    def _date_orders(self) -> set[str]:
        fits = {frozenset(read_date(text)) for text in set(self.texts)} - {frozenset()}
        return set.intersection(*map(set, fits)) if fits else {"ymd"}

    @cached_property
    def _marks(self) -> Counter[str]:
        """Cells that fit one decimal mark only; under "?," and "?.", those such as 1,234 and 1.234."""
        marks: Counter[str] = Counter()
        for text in self.texts:
            if ("," in text or "." in text or not text.isascii()) and not isinstance(text, Stored):
                readings = read_number(text)
                if len(readings) == 1:
                    marks.update(readings.keys())
                elif len(set(readings.values())) > 1:
                    marks["?," if abs(readings["."].value) > abs(readings[","].value) else "?."] += 1
        return marks

    @cached_property
    def _decimal_mark(self) -> str:
        marks, table = self._marks, self.table
        if marks["."] or marks[","]:
            # One slip such as 1,20 does not turn a column of 1,200 and 3,400 into fractions.
            return "." if marks["."] >= marks[","] else "," if marks[","] >= marks["?,"] else ""
        if any(map(_JAPANESE.search, table.columns.values())) or re.search("[$£¥￥円]", self.name + self.texts[0]):
            return "."
        others = [column for column in (Column(table, index) for index in table.columns) if column.kind == "number"]
        shown = {mark for column in others for mark in ".," if column._marks[mark]}
        if shown:
            return shown.pop() if len(shown) == 1 else ""
        continental = table.sheet.delimiter == ";" or re.search("€|eur", (self.name + self.texts[0]).lower())
        return "" if marks["?."] or continental else "."


def carry_labels_down(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Fills the leading columns that name a group on its first row only, as merged cells do once saved as CSV."""
    for column in columns:
        for above, row in pairwise(rows):
            if column.text(row) in _DITTO:
                row.cells[column.index] = column.text(above)
    outline = []
    for column in columns:
        texts = [column.text(row) for row in rows]
        if column.kind == "number" and all(texts):
            continue
        if all(texts):
            if not any(isinstance(text, Carried) for text in texts):
                break
            continue
        named = list(filter(None, texts))
        runs = all(one != two for one, two in pairwise(named)) and (outline or len(set(named)) == len(named))
        if (
            column.kind != "number"
            and texts[0]
            and 1 < len(named) <= 0.75 * len(texts)
            and (runs or column.kind == "date")
        ):
            outline.append(column)
        else:
            return []
    else:
        return []
    for column in outline:
        for above, row in pairwise(rows):
            if not column.text(row):
                row.cells[column.index] = Carried(column.text(above))
    return outline
