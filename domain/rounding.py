"""Which exact values a written figure can honestly stand for."""

import re

from .figures import Figure, Reading

_SIGN = r"\s*(?:[A-Z]{0,3}[$€£¥] ?)?[-−]?$"
_ABOUT = re.compile(
    r"(?:about|around|roughly|approx(?:imately|\.)?|nearly|almost|some|close to|circa|estimated"
    rf"|[~≈≒]|約|およそ|ほぼ|概ね){_SIGN}",
    re.IGNORECASE,
)
_OVER = re.compile(rf"(?:over|more than|above|at least|exceed\w*|upwards of|[>≥]){_SIGN}", re.IGNORECASE)
_UNDER = re.compile(rf"(?:under|less than|fewer than|below|up to|at most|within|[<≤]){_SIGN}", re.IGNORECASE)
_ABOUT_AFTER = re.compile(r"[^\s\d、。]{0,3}?(?:程度|前後|ほど|近く|くらい|ぐらい|規模)| or so")
_OVER_AFTER = re.compile(r"\+(?! ?\d)|[^\s\d、。]{0,3}?(?:以上|超|強|余り|台)| or more|-plus")
_UNDER_AFTER = re.compile(r"[^\s\d、。]{0,3}?(?:以下|未満|弱|以内)")

_SLACK = 1e-13  # for binary fractions
_ROUNDING = 0.15  # 3% may stand for 3.4%, but 1 million not for 1.4 million
_SILENT_ZEROS = 0.05  # 1,200 may stand for 1,234 with no "about", but 1,000 not for 1,400
_BOUND = 0.25


def span_of(reading: Reading, figure: Figure, prose: str, *, silent_zeros: bool = True) -> tuple[float, float]:
    """The lowest and highest value, given the words around the figure."""
    value, step = reading.value, reading.step
    round_step = _round_step(reading)
    before, after = prose[max(figure.start - 24, 0) : figure.start], prose[figure.end : figure.end + 12]
    below = above = min(step / 2, value * _ROUNDING)
    if _ABOUT.search(before) or _ABOUT_AFTER.match(after):
        below = above = min(round_step / 2, value * _ROUNDING)
    elif _OVER.search(before) or _OVER_AFTER.match(after):
        above = min(round_step, value * _BOUND)
    elif _UNDER.search(before) or _UNDER_AFTER.match(after):
        below = min(round_step, value * _BOUND)
    elif silent_zeros and value >= 1000:
        below = above = max(above, min(round_step / 2, value * _SILENT_ZEROS))
    return value - below - value * _SLACK, value + above + value * _SLACK


def _round_step(reading: Reading) -> float:
    """What the last digit other than a trailing zero is worth. Zeros after a decimal point are meant."""
    digits = str(round(reading.value / reading.step))
    return reading.step if reading.step < 1 else reading.step * 10 ** (len(digits) - len(digits.rstrip("0")))
