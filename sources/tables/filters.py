"""Whether a row meets a filter."""

import operator
import re
from collections.abc import Callable

from ...domain.calculation import Filter
from ...domain.notices import notice
from ..document import Unreadable
from .columns import Column, clip
from .grid import UNCALCULATED, Row
from .records import listing
from .values import CURRENCY, Amount, Period, fold, read_date, read_number

Test = Callable[[Row], bool | None]  # None when the row has nothing to compare

_COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def make_test(column: Column, wanted: Filter) -> Test:
    value, sign = wanted.value.strip(), wanted.operator
    key, ordered = fold(value), sign[0] in "<>"
    if sign == "contains":
        return lambda row: _text_test(column, row, lambda text: key in text)
    texts = {fold(text): text for text in column.texts}
    dates = set(read_date(value, bare=column.kind == "date").values())
    # A time of day, or a code such as 007 beside 7, is matched as it is written.
    literal = ":" in value or (not ordered and key in texts and any(re.match(r"0\d+$", text) for text in texts))
    if len(dates) == 1 and not literal and (ordered or column.kind != "text"):
        period = dates.pop()
        return lambda row: _date_test(column, row, sign, period)
    number = next(iter(read_number(value).values()), None)
    if number and not literal and (ordered or column.kind == "number"):
        return lambda row: _number_test(column, row, sign, number)
    if ordered:
        raise Unreadable(notice("tables.bad_filter", value=clip(value), column=clip(column.name)))
    if key and key not in texts:  # a misspelt value would select nothing, or exclude nothing
        close = sorted(texts.values(), key=lambda text: key not in fold(text))
        names = listing(map(clip, close), 30)
        raise Unreadable(notice("tables.unknown_value", value=clip(value), column=clip(column.name), names=names))
    if sign == "!=" or not key:
        return lambda row: _COMPARE[sign](fold(column.text(row)), key)
    return lambda row: _text_test(column, row, lambda text: text == key)


def _text_test(column: Column, row: Row, test: Callable[[str], bool]) -> bool | None:
    text = column.text(row)
    if text == UNCALCULATED:
        raise column.refusal("tables.uncalculated", row)
    return test(fold(text)) or (False if text else None)


def _number_test(column: Column, row: Row, sign: str, wanted: Amount) -> bool | None:
    amount = column.amount(row)
    if amount is None:
        return True if sign == "!=" else None
    if wanted.unit != amount.unit:
        unit = amount.unit or column.unit
        if (wanted.unit and wanted.unit != unit) or not (wanted.unit or re.fullmatch(CURRENCY, unit)):
            raise column.refusal("tables.filter_unit", row)
    return _COMPARE[sign](amount.value, wanted.value)


def _date_test(column: Column, row: Row, sign: str, wanted: Period) -> bool | None:
    period = column.period(row)
    if period is None:
        return True if sign == "!=" else None
    sides = [(day > wanted.last) - (day < wanted.first) for day in period]
    answers = {_COMPARE[sign](side, 0) for side in range(sides[0], sides[1] + 1)}
    if len(answers) > 1:
        raise column.refusal("tables.coarse_date", row)
    return answers.pop()
