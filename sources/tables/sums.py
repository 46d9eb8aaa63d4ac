"""Whether a row's figures are the sum of other rows'."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate, pairwise

from ..document import Unreadable
from .columns import Column
from .grid import Carried, Row

_NEAR_BREAKS = 40  # how many subtotals a higher total may span, unless it reaches the table's edge


class Sums:
    """Running sums of some rows, so that any run of them beside a row is checked at once."""

    def __init__(self, rows: list[Row], figures: list[Column], all_rows: list[Row]) -> None:
        self.rows, self.places = rows, [row.first for row in rows]
        self.running = {column: [Decimal(), *accumulate(_value(column, row) for row in rows)] for column in figures}
        self.breaks = sorted({bisect_left(self.places, row.first) for row in set(all_rows) - set(rows)})

    def matches(self, row: Row, shortest: int) -> int:
        """In how many columns the row is the sum of one run of rows just above or below it."""
        above, below = bisect_left(self.places, row.first), bisect_right(self.places, row.first)
        near = bisect_left(self.breaks, above)
        runs = [(start, above) for start in (0, *self.breaks[max(near - _NEAR_BREAKS, 0) : near])]
        runs += [(below, end) for end in (len(self.rows), *self.breaks[near : near + 2])]
        values = [(_value(column, row), running) for column, running in self.running.items()]
        counts = (
            sum(_close(value, running[end] - running[start], end - start) for value, running in values)
            for start, end in runs
            if end - start >= shortest
        )
        return max(counts, default=0)

    def could_total(self, row: Row) -> bool:
        """Not if each of its figures is smaller than its neighbour's."""
        at = max(bisect_left(self.places, row.first) - 1, 0)
        neighbours = self.rows[at : at + 1]
        larger = (abs(_value(column, row)) >= _value(column, other) for column in self.running for other in neighbours)
        return not self.running or any(larger)

    def unnamed_totals(self) -> set[Row]:
        """Rows that, whatever they are called, divide the whole table into groups that they sum."""
        found: set[Row] = set()
        for running in self.running.values():
            values = [(row, after - before) for row, (before, after) in zip(self.rows, pairwise(running), strict=True)]
            found |= _closing_rows(values) or _closing_rows(values[::-1])
        return found


def _closing_rows(values: list[tuple[Row, Decimal]]) -> set[Row]:
    found: set[Row] = set()
    closed, marks = Decimal(), {Decimal()}  # the sum of the groups so far, and what it was after each
    group, count = Decimal(), 0
    for row, value in values:
        if abs(value) > 5 and count > 1 and value == group:
            found.add(row)
            closed, group, count = closed + group, Decimal(), 0
            marks.add(closed)
        elif value and found and not count and closed - value in marks:
            found.add(row)
        else:
            group, count = group + value, count + 1
    return found if len(found) > 3 or (not count and (len(found) > 1 or len(values) > 4)) else set()


def _close(total: Decimal, parts: Decimal, count: int) -> bool:
    """Allows for each part having been rounded, as figures in thousands are."""
    return bool(total) and abs(total - parts) <= min(count, abs(total) / 500)


def _value(column: Column, row: Row) -> Decimal:
    with suppress(Unreadable):
        if not isinstance(column.text(row), Carried) and (amount := column.amount(row)):
            return amount.value
    return Decimal()
