"""Marks the quotations, URLs and figures in a model's prose that neither the evidence nor the user gave.

This shows that a figure occurs in the evidence, not that it is used rightly; that is for the gate to judge.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from .arithmetic import TABLE_UNITS, Step, check_arithmetic
from .days import find_dates
from .figures import Figure, find_figures, stated_scales
from .known_figures import KnownFigures
from .numerals import narrow
from .quotations import URL, comparable, find_quotations, holds_in_order, known_urls, quoted_pieces, trim_url, url_keys
from .state import Flag

MAX_QUOTATIONS = 100  # looked up in one piece of prose, as each takes a pass over the evidence; more are flagged
SMALL_COUNT = 10

# Units of time and size, which arithmetic may bring in without a source.
_CONSTANTS = {12, 24, 30, 31, 36, 48, 52, 60, 100, 168, 360, 365, 720, 730, 1000, 1024, 3600, 8760, 86400, 1e6, 1e9}
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_WORKING = re.compile(r"`(?!`)(?=.*[=≈])(?:.*[×÷≈].*|[-+*/^=()\d\s,.%$€£¥]+)`")
_CITATION = re.compile(r"[\[【] ?E[\d?]+(?: ?[,;、] ?E[\d?]+)* ?[\]】]")
_NO_FIGURE = re.compile(
    r"^[ \t>#*-]{0,12}\(?\d{1,3}(?:\.\d{1,2}){0,3}[.)](?!\d)|^#+ [\d.]+|\[\^?\d{1,3}\]|\b24/7\b|\b24時間365日"
    r"|\b(?i:criteri(?:on|a)|round|step|option|item|phase|paragraph|lens|lines?|rows?|pages?|slide|section|table)"
    r" #?\d+(?:[-–.]\d+)?\b(?![,.]\d|%)|§ ?[\d.]+|(?<!\d)1[12]月(?! ?\d)"
    # Names with digits in them: C2, H100, COVID-19, x86_64.
    r"|(?<![A-Za-z\d])(?!(?<=\d )x\d|(?:v|FY|CY|USD|EUR|JPY|GBP|Rs)\d|[RHS]\d\d?(?:年|\.\d))"
    r"(?:[A-Za-z]+_?|[A-Z]{2,}-)\d[A-Za-z\d_]*(?:[-.]\d+)*",
    re.MULTILINE,
)
_TABLE_UNIT = re.compile(rf"(?<=\d)(?:{'|'.join(TABLE_UNITS)})$")
_CURRENCY = re.compile(r"(?:[A-Z]{0,2}[$€£¥₹]|USD ?|EUR ?|JPY ?|GBP ?)$")
_MEASURE = re.compile(
    r" ?(?:[KMGTP]i?B|[mµn]s|k?g|km|dollars|euros|yen|times (?:as|more|faster))\b|x\b(?! ?\d)|-?fold|円|ドル|倍"
)


class Known:
    """Give each passage as one text, since a unit that a table states holds for the text that it stands in."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(dict.fromkeys(texts))

    def flags(self, prose: str) -> list[Flag]:
        """In reading order, each once. Results that the prose derives rightly are known from here on."""
        words = _without_code(prose)
        found = [*self._url_flags(words), *self._quotation_flags(words, prose), *self._figure_flags(words, prose)]
        flags = {(flag["kind"], flag["text"]): flag for _, flag in sorted(found, key=lambda pair: pair[0])}
        return list(flags.values())

    def learn(self, prose: str) -> None:
        """Take in what the prose derives, for prose that is checked before it."""
        if re.search("[=＝≈≒≅]", prose):
            text = _for_figures(_without_code(prose))
            self._work_through(text, find_figures(text))

    def _url_flags(self, words: str) -> Iterator[tuple[int, Flag]]:
        for match in URL.finditer(words):
            if url_keys(match[0]).isdisjoint(self._urls):
                yield match.start(), _flag("url", trim_url(re.split("(?<=[!-.0-~])[ぁ-ゖ]", match[0])[0]))

    def _quotation_flags(self, words: str, prose: str) -> Iterator[tuple[int, Flag]]:
        for n, (start, end) in enumerate(find_quotations(words)):
            pieces = quoted_pieces(_CITATION.sub(" ", prose[start:end]))
            if n >= MAX_QUOTATIONS or not any(holds_in_order(text, pieces) for text in self._wordings):
                yield start, _flag("quotation", prose[start:end].strip())

    def _figure_flags(self, words: str, prose: str) -> Iterator[tuple[int, Flag]]:
        text = _for_figures(words)
        figures, scales = find_figures(text), stated_scales(text)
        settled: set[int] = set()  # where figures start that need no source of their own
        for step in self._work_through(text, figures):
            settled.update(each.start for each in step.results)
            settled.update(each.start for each in step.inputs if self._may_enter(each, step, text, scales))
            if step.expected:
                first, last = min(step.inputs + step.results), max(step.inputs + step.results)
                start = _start(first, text)
                unopened = text.count(")", start, last.end) - text.count("(", start, last.end)
                while unopened > 0 and text[start - 1 : start] == "(":
                    start, unopened = start - 1, unopened - 1
                yield start, {"kind": "arithmetic", "text": prose[start : last.end], "expected": step.expected}
        for date in find_dates(text):
            settled.update(range(date.start, date.end))
            if date.days.isdisjoint(self._days):
                yield date.start, _flag("figure", prose[date.start : date.end])
        for figure in figures:
            if figure.start not in settled and not self._is_traced(figure, text, scales):
                yield figure.start, _flag("figure", prose[_start(figure, text) : figure.end])

    def _work_through(self, text: str, figures: list[Figure]) -> list[Step]:
        steps = list(check_arithmetic(text, figures))
        scales = stated_scales(text) if steps else set()
        for step in steps:
            if not step.expected and all(self._may_enter(each, step, text, scales) for each in step.inputs):
                # Working in a table's unit names it on each result, and drops it when the result is used again.
                bare = (_TABLE_UNIT.sub("", result.text) for result in step.results)
                for result in (*step.results, *find_figures("; ".join(bare))):
                    self._figures.add(result.readings[0], scales)
        return steps

    def _may_enter(self, figure: Figure, step: Step, text: str, scales: set[float]) -> bool:
        """An input may be in the unit that only the result names."""
        named = {scale for name, scale in TABLE_UNITS.items() for result in step.results if result.text.endswith(name)}
        return self._is_free(figure, text) or self._is_traced(figure, text, scales | named)

    def _is_free(self, figure: Figure, text: str) -> bool:
        """Whether arithmetic may bring it in with no source of its own."""
        constant = figure.text == "100%" or (figure.readings[0].value in _CONSTANTS and _is_bare(figure, text))
        return constant or self._figures.has_as_factor(figure)

    def _is_traced(self, figure: Figure, text: str, scales: set[float]) -> bool:
        return _is_small_count(figure, text) or self._figures.has(figure, text, scales)

    # Each index is built when prose first needs it.

    @cached_property
    def _figures(self) -> KnownFigures:
        return KnownFigures(map(narrow, self._texts))

    @cached_property
    def _days(self) -> set[tuple[int, int]]:
        return {day for text in self._texts for date in find_dates(narrow(text)) for day in date.days}

    @cached_property
    def _urls(self) -> set[str]:
        return {key for text in self._texts for key in known_urls(text)}

    @cached_property
    def _wordings(self) -> list[str]:
        unhyphenated = [re.sub(r"-\r?\n", "", text) for text in self._texts if re.search(r"-\r?\n", text)]
        return [comparable(text) for text in (*self._texts, *unhyphenated)]


def _flag(kind: Literal["quotation", "url", "figure"], text: str) -> Flag:
    return {"kind": kind, "text": text, "expected": None}


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])  # so that positions in the prose hold


def _without_code(prose: str) -> str:
    """Arithmetic that a model set in backticks is still arithmetic."""
    return _CODE.sub(
        lambda code: code[0] if len(code[0]) < 300 and _WORKING.fullmatch(code[0]) else _blank(code), prose
    )


def _for_figures(words: str) -> str:
    return _NO_FIGURE.sub(_blank, _CITATION.sub(_blank, narrow(URL.sub(_blank_url, words))))


def _blank_url(match: re.Match[str]) -> str:
    url = re.split("[ぁ-ゖ]", match[0])[0]
    return " " * len(url) + match[0][len(url) :]


def _start(figure: Figure, text: str) -> int:
    currency = _CURRENCY.search(text, max(figure.start - 4, 0), figure.start)
    return currency.start() if currency else figure.start


def _is_bare(figure: Figure, text: str) -> bool:
    """With no sign of money, a share or a measure."""
    kind = figure.readings[0].kind
    return kind == "amount" and _start(figure, text) == figure.start and not _MEASURE.match(text, figure.end)


def _is_small_count(figure: Figure, text: str) -> bool:
    _, value, step = figure.readings[0]
    if figure.text.isalpha() and figure.text.isascii() and value == step:
        return _is_bare(figure, text)  # "a hundred reasons", "per million tokens"
    return value <= SMALL_COUNT and step >= 1 and _is_bare(figure, text)
