"""Recomputes the arithmetic that prose shows."""

import math
import operator
import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from .equations import Token, find_equations
from .figures import Figure, Reading
from .rounding import span_of

TABLE_UNITS = {"千": 1e3, "百万": 1e6}

_MAX_TOKENS = 200  # on one side, which also bounds the nesting
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_FALL = re.compile(
    r"less|fewer|lower|drop|decrease|decline|fall|loss|sav|short|deficit|cheaper|reduc|[減安▲△]|赤字|不足"
)
_CHANGE = re.compile(r" ?(?:more|less|higher|lower|increase|decrease|growth|の?[増減高安])")
_ROUNDED_UP = re.compile("round(?:ed|ing) up|切り?上")
_UNIT = re.compile(r"[ -]?([A-Za-z]+|時間|[かヶカ]月|[秒分日週年])")
_BYTES = ("kb", "mb", "gb", "tb", "pb")
_UNITS: list[Mapping[str, float]] = [
    {"byte": 1} | {name: 1000**n for n, name in enumerate(_BYTES, 1)},
    {"byte": 1} | {unit: 1024**n for n, name in enumerate(_BYTES, 1) for unit in (name, f"{name[0]}ib")},
    {"ms": 0.001, "s": 1, "sec": 1, "second": 1, "秒": 1, "min": 60, "minute": 60, "分": 60}
    | {"h": 3600, "hr": 3600, "hour": 3600, "時間": 3600, "day": 86400, "日": 86400, "week": 604800, "週": 604800},
    {"month": 1, "か月": 1, "ヶ月": 1, "カ月": 1, "year": 12, "年": 12},
    {"g": 1, "kg": 1e3, "tonne": 1e6},
    {"w": 1, "kw": 1e3, "mw": 1e6, "gw": 1e9, "wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9},
]


class Step(NamedTuple):
    """One equals sign."""

    inputs: list[Figure]
    results: list[Figure]
    expected: str | None  # the right value, where the prose has another


def check_arithmetic(prose: str, figures: list[Figure]) -> Iterator[Step]:
    for equation in find_equations(prose, figures):
        sides = [list(side) for is_sign, side in groupby(equation, lambda token: token == "=") if not is_sign]
        for n, (left, right) in enumerate(pairwise(sides)):
            if n == 0 and len(_figures(left)) == 1:
                left, right = right, left  # the result came first
            if len(_figures(left)) > 1 and max(len(left), len(right)) <= _MAX_TOKENS:
                try:
                    yield from _step(left, right, prose)
                except (ArithmeticError, ValueError):
                    continue  # not arithmetic that has a value; its figures are traced like any others


def _step(left: list[Token], right: list[Token], prose: str) -> Iterator[Step]:
    if "@" in left:  # "80 seats at $5 × 12" may or may not mean to multiply by the seats
        rest = left[left.index("@") + 1 :]
        alone = list(_step(rest, right, prose)) if len(_figures(rest)) > 1 else []
        whole = _step(["*" if token == "@" else token for token in left], right, prose)
        yield from [step for step in whole if not step.expected] or alone
        return
    inputs, stated = _figures(left), _figures(right)
    if "~" in right and len(stated) == 2 and "~" in left:
        ends = [(_range_end(left, end), _range_end(right, end)) for end in (0, 1)]
        if all(_agrees(*pair, prose) for pair in ends):
            yield Step(inputs, stated, None)
            return
    is_range = left[-2] == "~" and len(inputs) == 2
    left, right = (["-" if token == "~" else token for token in side] for side in (left, right))
    if len(stated) > 1 and math.isclose(_evaluate(left), _evaluate(right), rel_tol=0.005):
        yield Step(inputs, stated if len(stated) < len(inputs) else [], None)
    elif _agrees(left, right[: right.index(stated[0]) + 1], prose):  # it may go on from there: 2 × 3 = 6 + 4 = 10
        yield Step(inputs, stated[:1], None)
    elif not is_range:
        yield Step(inputs, stated, _written(_evaluate(left), stated[0].readings[0] if len(stated) == 1 else None))


def _figures(side: list[Token]) -> list[Figure]:
    return [token for token in side if isinstance(token, Figure)]


def _range_end(side: list[Token], end: int) -> list[Token]:
    dropped = {at + offset for at, token in enumerate(side) if token == "~" for offset in (0, -1 if end else 1)}
    return [token for at, token in enumerate(side) if at not in dropped]


def _agrees(left: list[Token], right: list[Token], prose: str) -> bool:
    (result,) = _figures(right)
    falls = _FALL.search(prose, max(_figures(left)[0].start - 30, 0), result.end + 30)
    for reading in result.readings:
        low, high = span_of(reading, result, prose, silent_zeros=False)
        for value in _meanings(left, result, reading, prose):
            if low - 1e-12 <= (abs(value) if falls else -value if "-" in right else value) <= high + 1e-12:
                return True
    return False


def _meanings(left: list[Token], result: Figure, reading: Reading, prose: str) -> Iterator[float]:
    """What the left side comes to, in each unit that the result may be written in."""
    inputs = _figures(left)
    kinds = [figure.readings[0].kind for figure in inputs]
    for choice in (0, -1):  # 5m may be millions or metres, 1.200 a fraction or thousands
        value = _evaluate(left, choice)
        yield value * 100 if reading.kind == "percent" else value
    value = _evaluate(left)
    if reading.kind == "percent" and any(figure.text == "100" for figure in inputs):
        yield value
    if reading.kind != "percent" and set(kinds) == {"percent"} and "/" not in left:
        yield value * 100  # percentage points
    if kinds[-1] == "percent" != kinds[0] and left[-2] in ("+", "-") and left[-3] not in (*_BINDING, "("):
        yield _evaluate(left[:-2]) * _evaluate([*left[-2:]], start=1)  # 100 + 10%
    if reading.kind == "percent" and "/" in left and _CHANGE.match(prose, result.end):
        yield abs(value - 1) * 100  # 120 ÷ 100 = 20% more
    if _ROUNDED_UP.search(prose, result.start, result.end + 30):
        yield math.ceil(value)
    for name, scale in TABLE_UNITS.items():  # a table's unit, written on one side only
        if result.text.endswith(name) and all(each.text[-1].isdecimal() or each.text[-1] in "%割" for each in inputs):
            yield value * scale
        if result.text[-1].isdecimal() and inputs[0].text.endswith(name) and not prose.startswith("円", result.end):
            yield value / scale
    for units in _UNITS:
        if target := units.get(_unit(result, prose)):
            yield from (value * units[unit] / target for each in inputs if (unit := _unit(each, prose)) in units)


def _unit(figure: Figure, prose: str) -> str:
    unit = found[1].lower() if (found := _UNIT.match(prose, figure.end)) else ""
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _evaluate(side: list[Token], choice: int = 0, start: float | None = None) -> float:
    """Precedence climbing. Brackets that belong to the sentence, and so have no partner here, do no harm."""
    pending = side[::-1]

    def operand() -> float:
        token = pending.pop()
        if isinstance(token, Figure):
            kind, value, _ = token.readings[choice]
            if kind == "version":
                raise ValueError(token.text)
            return value / 100 if kind == "percent" else value
        if token == "-":
            return -climb(operand(), 3)
        value = climb(operand(), 1)
        del pending[-1:]
        return value

    def climb(value: float, binding: int) -> float:
        while pending and isinstance(sign := pending[-1], str) and _BINDING.get(sign, 0) >= binding:
            pending.pop()
            value = _OPERATIONS[sign](value, climb(operand(), min(_BINDING[sign] + 1, 3)))
        return value

    value = climb(operand() if start is None else start, 1)
    while pending:
        pending.pop()
        value = climb(value, 1)
    if not math.isfinite(value):
        raise OverflowError
    return value


def _written(value: float, like: Reading | None) -> str:
    percent = like is not None and like.kind == "percent"
    value *= 100 if percent else 1
    decimals = max(2, 3 - math.floor(math.log10(abs(value) or 1)))
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".") + "%" * percent
