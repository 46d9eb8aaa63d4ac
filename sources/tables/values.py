"""Numbers and dates as people write them. Each text gives its reading under every convention that it fits."""

import calendar
import re
import unicodedata
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from .grid import UNCALCULATED, Stored

# Not NFKC, which would read the footnote in 100¹ as a digit.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–‐￥’\u3000\xa0\u202f\u2009", "---¥'    "
)
CURRENCY = r"[A-Z]{0,2}\$|[€£¥\\₩₹円]|USD|EUR|JPY|GBP|CHF|CNY|CAD|AUD|INR|KRW"
SCALE = r"thousands?|millions?|billions?|'?000s?|[千万億兆]|百万|十億"
UNIT = re.compile(
    rf"(in )?(({SCALE}|{CURRENCY}|dollars|euros|yen|of|k|m|bn|%|ドル|ユーロ|[人名件個台本社点回箱枚冊歳分秒]|時間|トン"
    r"|[kmc]?[gml]|t|km|lbs?|m[23]|[kmg]wh?|[kmgt]b|m?s|h|hours|days|pcs|units|°c|税込|税抜)[ ,、/・]*){1,4}",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"(?P<sign>[-+▲△]?) ?(?P<before>{CURRENCY})? ?(?P<inner>[-+▲△(]?) ?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)\.?"
    r"(?P<power>[eE][-+]?\d{1,2})?(?P<close>\)?) ?(?P<after>[%$€£¥°]?(?:[^\W\d_]|[/$²³]){0,10}) ?(?P<minus>-?)",
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([, '])(\d{3}\2)*\d{3}|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. '])(\d{3}\2)*\d{3})(,\d+)?"),
}
_MISSING = re.compile(
    r"[-‐–—―ー−.…*?]*|#[\w/]+[!?]?|n\.?/?[ad]\.?|nan|null|nil|none|-?inf(inity)?|tb[acd]|pending|unknown|missing"
    r"|なし|該当なし|不明|未定|未確定|未入力|確認中|非公開"
)

_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "r": 2018, "h": 1988, "s": 1925}
_MONTHS = ["january", "february", "march", "april", "may", "june"]
_MONTHS += ["july", "august", "september", "october", "november", "december"]
_TIME = re.compile(r"(,? |t)\d{1,2}[:時]\d\d[\d:.,分秒]* ?([ap]m)? ?(z|[a-z]{3,4})?([-+][\d:]+)?$")
_WEEKDAY = re.compile(r" ?\([月火水木金土日]\)|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_ERA = re.compile(r"^(令和|平成|昭和|[rhs])\.? ?(\d\d?|元)(?= ?年|[-/.]\d\d?[-/.]\d)")
_YEAR_FIRST = re.compile(r"(\d{4})(?: ?年(?: ?(\d\d?) ?月分?(?: ?(\d\d?) ?日)?)?|[-/](\d\d?)|[-/.](\d\d?)[-/.](\d\d?))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_NAMED_MONTH = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[- ]?)?([a-z]{3,9})\.?[- ](?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{4}|\d\d)"
)
DATE_ORDERS = ("dmy", "mdy", "ymd")


class Amount(NamedTuple):
    value: Decimal
    unit: str


class Period(NamedTuple):
    """A day, a month or a year."""

    first: date
    last: date


def fold(text: str) -> str:
    """The same for spellings that differ only in case, width, spacing or a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def is_missing(text: str) -> bool:
    """Blank, an error, or a mark such as N/A."""
    return len(text) < 20 and text != UNCALCULATED and bool(_MISSING.fullmatch(fold(text)))


def is_value(text: str) -> bool:
    return text == UNCALCULATED or bool(read_number(text) or read_date(text))


def read_number(text: str) -> dict[str, Amount]:
    """By decimal mark."""
    stored = isinstance(text, Stored)
    if len(text) > 60:
        return {}
    if text.isdecimal():
        return dict.fromkeys(_DIGITS, Amount(Decimal(text), ""))
    text = text.translate(_NARROW).removeprefix("'").removeprefix('="').removesuffix('"')
    bracketed = text.startswith("(") and text.endswith(")")
    found = _NUMBER.fullmatch(text[1:-1].strip() if bracketed else text)
    if not found or (found["inner"] == "(") != bool(found["close"]):
        return {}
    if found["after"] and not stored and not UNIT.fullmatch(fold(found["after"])):  # 4月 and 7 Eleven are names
        return {}
    signs = found["sign"] + found["inner"] + found["minus"] + "(" * bracketed
    if len(signs) > 1:
        return {}
    unit = " ".join(filter(None, (found["before"], found["after"])))
    unit = "円" if unit in ("¥", "\\") else unit
    readings = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(found["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
            readings[mark] = Amount(Decimal("-" * (signs not in "+") + digits + (found["power"] or "")), unit)
    return {".": readings["."], ",": readings["."]} if stored and "." in readings else readings


def read_date(text: str, *, bare: bool = False) -> dict[str, Period]:
    """By order of day, month and year. With `bare`, 2024 and 20240401 are dates too."""
    if not 3 < len(text) < 60 or (text.isdigit() and not bare):
        return {}
    text = _TIME.sub("", _WEEKDAY.sub("", fold(text)))
    text = _ERA.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    orders: dict[str, tuple[str | None, ...]] = {}
    found = _YEAR_FIRST.fullmatch(text) or (bare and re.fullmatch(r"((?:19|20)\d\d)(\d\d)?(\d\d)?", text))
    if found:
        orders = dict.fromkeys(DATE_ORDERS, found.groups())
    elif found := _YEAR_LAST.fullmatch(text):
        one, mark, two, three = found.groups()
        orders = {"dmy": (three, two, one)}
        if mark != ".":  # no one writes the month first with points
            orders["mdy"] = (three, one, two)
        if len(three) == len(one) == 2:
            orders["ymd"] = (one, two, three)
    elif found := _NAMED_MONTH.fullmatch(text):
        months = [str(number) for number, name in enumerate(_MONTHS, 1) if name.startswith(found[2])]
        day = found[1] or found[3]
        if months and (day or len(found[4]) == 4):  # Apr-24 may be a month or a day
            orders = dict.fromkeys(DATE_ORDERS, (found[4], months[0], day))
    periods = {order: _period(*(int(part) for part in parts if part)) for order, parts in orders.items()}
    return {order: period for order, period in periods.items() if period}


def _period(year: int, month: int | None = None, day: int | None = None) -> Period | None:
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    try:
        first = date(year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return None
    return Period(first, date(year, month or 12, day or calendar.monthrange(year, month or 12)[1]))
