"""Finds worked arithmetic in prose: figures joined by operators, with their units and labels in between."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .figures import Figure

Token = Figure | str  # a string is one of + - * / ^ ( ) =, ~ for a dash that may mark a range, or @ for "at"

_MAX_GAP = 60
_SYMBOLS = {"×": "*", "✕": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "≈": "=", "≒": "=", "≅": "="}
_YEAR_LABEL = re.compile(r"\b(?:in |FY ?)(?:19|20)\d\d\b|\((?:19|20)\d\d\)|(?<!\d)(?:19|20)\d\d年度?の?")
_UNIT_PRICE = re.compile(r" (?:[a-z]+ )?(at|@|per) [$€£¥]?")
_NOISE = re.compile(
    r"\([^()\d=×÷+]*\)"  # a label in brackets
    r"|/(?![A-Z]{0,3}[$€£¥])[^\W\d]+(?=.*[-+*/×÷=≈≒−x]|$)"  # per month
    r"|(?<=[^\W\d])-(?=[^\W\d])|^-(?=[^\W\d])|\*\*(?=\S)(?!$)|(?<=[=≈] )\*\*|^\*\*(?= )|`|approx\."
)
_OPERATOR = re.compile(r"[-+*/^=×✕·÷−–≈≒≅()]|(?<![A-Za-z])x(?![A-Za-z])")
_BREAK = re.compile(r"[,.;:!?|<>、。—→\n]|\b(?:and|but|so|or|while|whereas|then|is|are|was|vs)\b|[はがをで]")
_SHAPE = re.compile(r"\)*(?:[-+*/^]|==?)(?:-?\()*-?")
_OPENING = re.compile(r"(?:(?<![\w)] )(?<![\w)])[-−](?! ))?[(]*[-−]?(?:[A-Z]{0,3}[$€£¥])?$")
_UNFINISHED = re.compile(r"(?:[\w)] ?[×÷/^+]|[\w)] [*−]|\b(?:sqrt|log|ln|exp)|√) ?$")


def find_equations(prose: str, figures: list[Figure]) -> Iterator[list[Token]]:
    """Each run of linked figures that has an equals sign in it."""
    prose = _YEAR_LABEL.sub(lambda label: " " * len(label[0]), prose)
    figures = [figure for figure in figures if prose[figure.start] != " "]
    run: list[Token] = list(figures[:1])
    for left, right in pairwise(figures):
        link = _link(prose[left.end : right.start], left, right) if right.start - left.end <= _MAX_GAP else None
        if link is None:
            yield from _whole(prose, run)
            run = []
        run += [*(link or ""), right]
    yield from _whole(prose, run)


def _link(gap: str, left: Figure, right: Figure) -> str | None:
    if gap.strip("$€£¥") in ("-", "–", "~", "〜", " to ") and left.readings[0].value < right.readings[0].value:
        return "~"
    if (gap.strip(" $€£¥") == "of" and _is_percent(left)) or (
        gap.endswith("の") and len(gap) < 4 and _is_percent(right)
    ):
        return "*"
    if price := _UNIT_PRICE.fullmatch(gap):
        return "/" if price[1] == "per" else "@"
    gap = gap.replace("\\times", "×").replace("\\div", "÷").replace("\\approx", "≈")
    if not _OPERATOR.search(gap):
        return None
    gap = _NOISE.sub(" ", gap)
    link = "".join(_SYMBOLS.get(symbol) or symbol for symbol in _OPERATOR.findall(gap)).replace("**", "^")
    words = [len(part.split()) for part in _OPERATOR.split(gap)]
    link = link.replace("=+", "=").replace("(=", "=")
    if _BREAK.search(gap) or max(words) > 4 or not _SHAPE.fullmatch(link):
        return None
    if link == "-" and left.readings[0].kind == "year" != right.readings[0].kind and left.readings[0].value > 1900:
        return None  # "2024 - 1,200 × 12"
    return link.replace("==", "=")


def _is_percent(figure: Figure) -> bool:
    return figure.readings[0].kind == "percent"


def _whole(prose: str, run: list[Token]) -> Iterator[list[Token]]:
    """With the brackets and sign before its first figure. A run that begins in mid-formula cannot be recomputed."""
    first = run[0] if run else ""
    if "=" not in run or isinstance(first, str):
        return
    before = prose[max(first.start - _MAX_GAP, 0) : first.start]
    opening = _OPENING.search(before)
    assert opening
    if not _UNFINISHED.search(before[: opening.start()]):
        yield [*re.findall("[-(]", opening[0].replace("−", "-")), *run]
