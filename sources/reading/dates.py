"""Dates that a source states about itself."""

import re
from datetime import date
from email.utils import parsedate_to_datetime

_YEAR_FIRST = re.compile(r"\s*(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)|(\d\d)(\d\d)(?!\d))")
_EARLIEST_YEAR = 1000  # templates leave 0001-01-01 where there is no date


def stated_date(value: object) -> str | None:
    """An ISO date, or None where the value is not a whole date in an unambiguous order."""
    text = str(value)
    try:
        if match := _YEAR_FIRST.match(text):
            day = date(*(int(part) for part in match.groups() if part))
        else:
            day = parsedate_to_datetime(text).date()
    except (ValueError, OverflowError):
        return None
    return day.isoformat() if day.year >= _EARLIEST_YEAR else None
