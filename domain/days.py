"""Days of the year, as (month, day), however a date is written. Its year is a figure like any other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)"
)
_MONTH = rf"(?:{_MONTH}|{_MONTH.upper()})(?![A-Za-z])"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAYS = rf"{_DAY}(?:(?: ?[-–] ?| to | and ){_DAY})?"
_DATE = re.compile(
    r"(?=[\dJFMASOND])(?<![A-Za-z\d])(?:"
    rf"(?P<named>{_MONTH}\.?\s(?:the )?{_DAYS}(?![\d%]|[,.]\d{{3}}\b)|{_DAYS}(?: of |\.? |-)?{_MONTH})"
    r"|\d{4}[-/.](?P<ordered>\d\d?[-/.]\d\d?)(?!\d)|(?P<either>\d\d?[-/.]\d\d?)[-/.](?:\d{4}|(?<=/)\d\d)(?!\d)"
    r"|(?P<japanese>\d\d? ?月 ?\d\d? ?日))"
)


class Date(NamedTuple):
    start: int
    end: int
    days: set[tuple[int, int]]  # two for a range, or where day and month could be either way round


def find_dates(text: str) -> Iterator[Date]:
    for match in _DATE.finditer(text):
        form = match.lastgroup or ""
        numbers = [int(number) for number in re.findall(r"\d+", match[form])]
        if form == "named":
            month = next(n for n, name in enumerate(_MONTHS, 1) if name in match[form].lower())
            days = {(month, day) for day in numbers}
        else:
            days = {(numbers[0], numbers[1]), *([(numbers[1], numbers[0])] if form == "either" else [])}
        if days := {(month, day) for month, day in days if 1 <= month <= 12 and 1 <= day <= 31}:
            yield Date(*match.span(form), days)
