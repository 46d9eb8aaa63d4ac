"""Finds the figures in a text, however they are written. Signs are left to the words around them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from .numerals import (
    KANJI_DIGITS,
    KANJI_SCALES,
    SCALE_LETTERS,
    SCALE_WORDS,
    WORDS,
    read_digits,
    read_kanji,
    read_words,
)

Kind = Literal["amount", "percent", "year", "version"]


class Reading(NamedTuple):
    kind: Kind
    value: float  # 45 for 45%
    step: float  # what its last digit is worth


class Figure(NamedTuple):
    start: int
    end: int
    text: str
    readings: tuple[Reading, ...]  # the likeliest first


_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "R": 2018, "H": 1988, "S": 1925}
_KANJI = KANJI_DIGITS + "".join(KANJI_SCALES)
_DIGITS = r"\d\d{0,29}(?:[,.]\d{1,30}|'\d{3}(?!\d)){0,12}"
_KANJI_SCALE = r" ?[十百千万億兆]{1,3}"
_SCALE = (
    rf"(?:{_KANJI_SCALE}(?:{_DIGITS}{_KANJI_SCALE}){{0,4}}(?:(?<=[万千百])\d[\d,]{{0,4}}(?<!,))?(?![葉代全一])"
    rf"|[ -]?(?i:{'|'.join(SCALE_WORDS)})s?(?![a-z])|(?: ?(?:bn|mn|mil|tn)|[kKmMbBT]| [kMB])(?![A-Za-z\d])"
    r"|[eE][-+]?\d{1,2}(?![A-Za-z\d])| ?[×x] ?10\^-?\d{1,2})"
)
_PERCENT = (
    r"(?: ?(?:%|パーセント|(?i:per ?cent(?:age points?)?|pct)(?![a-z]))"
    r"|割(?:\d分)?(?![りれ合当])| ?(?:bps?|basis points?)\b)"
)
_RANGE = r" ?(?:[-–—~〜]|to|and|から) ?[$€£¥]?"
_WORD = "|".join(sorted([*WORDS, *SCALE_WORDS], key=len, reverse=True))

_SPACED_GROUPS = r"(?<![\d,.]\d{3})(?: \d{3}(?!\d|,\d{3})){1,4}(?:,\d\d?(?!\d))?"  # 1 234 567
_IN_DIGITS = re.compile(rf"{_DIGITS}(?:(?! ?[|,\n)])(?:{_SPACED_GROUPS})?{_SCALE}?{_PERCENT}?)?")
_IN_KANJI = re.compile(
    rf"[{_KANJI}](?<![\d数何幾{_KANJI}].)(?<!\d .)(?<![(:][百千万億])[{_KANJI}]{{0,15}}"
    rf"(?:{_PERCENT}|(?=[円人件年社個台名倍回日歳時秒本枚店ドユかヶカ]))"
)
_IN_WORDS = re.compile(rf"(?:half an? )?(?:{_WORD})(?:(?:[ -]|(?<=[dn]) and )(?:{_WORD})){{0,12}}(?![a-z]){_PERCENT}?")
_OPENING_WORDS = {word.encode() for word in (*WORDS, *SCALE_WORDS, "half")}
_LETTERS_ONLY = bytes(byte if chr(byte).islower() else ord(" ") for byte in range(256))
_PARTS = re.compile(rf"(?P<number>.+?)(?P<scale>{_SCALE})?(?P<percent>{_PERCENT})?")
_RANGE_END = re.compile(rf"{_RANGE}(?P<number>{_DIGITS})(?P<suffix>{_SCALE}?{_PERCENT}?)")
_ERA = re.compile(
    rf"(?P<era>[令平昭大明][和成正治]|[RHS](?<![A-Za-z].)) ?(?P<year>\d\d?|元|[{_KANJI}]{{1,3}}) ?(?=年|\.\d\d?\.\d)"
)
_SHORT_YEAR = re.compile(r"(?:FY ?|['’]|(?:19|20)\d\d[-–/])$")
_KANJI_UNIT = re.compile(r"([十百千万億兆](?<![\d,.十百千万].)(?<!\d .)[万億]?)(?=円|人|件|ドル|株|台|個|トン|\))")
_WORD_UNIT = re.compile(
    r"[ ($€£¥_](?:(?<=[^ ])|(?<=in )|(?<=[$€£¥] )|(?<=usd |eur |jpy ))(thousand|[mb]illion|(?:k|mn?|bn|'?000s?)\b)"
)


def find_figures(text: str) -> list[Figure]:
    """In order. `text` has been through `narrow`."""
    found = [*_in_digits(text), *_in_words(text)]
    if not text.isascii():
        found += [*_eras(text), *map(_figure, _IN_KANJI.finditer(text))]
    figures: list[Figure] = []
    for figure in sorted(found):
        if figure.readings and (not figures or figure.start >= figures[-1].end):
            figures.append(figure)
    return figures


def stated_scales(text: str) -> set[float]:
    """Units that a table states once for all its numbers: 単位：千円, (in millions)."""
    kanji = {read_kanji(unit)[0] for unit in _KANJI_UNIT.findall(text) if unit not in "十百"}
    return kanji | {SCALE_WORDS.get(unit) or SCALE_LETTERS.get(unit, 1e3) for unit in _WORD_UNIT.findall(text.lower())}


def _figure(match: re.Match[str]) -> Figure:
    return Figure(match.start(), match.end(), match[0], read_figure(match[0]))


def _in_digits(text: str) -> Iterator[Figure]:
    for match in _IN_DIGITS.finditer(text):
        start, end = match.span()
        written = match[0]
        if text[start - 1 : start] == "." and text[max(start - 2, 0) : start - 1] in " ($=":
            start, written = start - 1, f"0.{written}"
        readings = read_figure(written)
        if written[-1].isdecimal():
            if (other := _RANGE_END.match(text, end)) and other["suffix"]:  # 10-20%, 3〜5万円
                shared, upper = read_figure(written + other["suffix"]), read_figure(other["number"] + other["suffix"])
                if shared and upper and shared[0].value < upper[0].value:
                    readings = (*shared, *readings)
            if len(written) == 2 and _SHORT_YEAR.search(text, max(start - 5, 0), start):
                readings += tuple(Reading("year", century + int(written), 1) for century in (2000, 1900))
        yield Figure(start, end, text[start:end], readings)


def _in_words(text: str) -> Iterator[Figure]:
    """Looks only where a number word stands, which is several times faster than letting the pattern search."""
    lower = text.encode("ascii", "replace").lower()  # keeps positions, which str.lower does not
    letters, words = b" " + lower.translate(_LETTERS_ONLY) + b" ", lower.decode()
    for word in _OPENING_WORDS.intersection(letters.split()):
        at = -1
        while (at := letters.find(b" " + word + b" ", at + 1)) >= 0:
            if match := _IN_WORDS.match(words, at):
                yield _figure(match)


def _eras(text: str) -> Iterator[Figure]:
    for match in _ERA.finditer(text):
        if match["era"] in _ERAS:
            year = 1 if match["year"] == "元" else read_kanji(match["year"])[0]
            yield Figure(match.start(), match.end(), match[0], (Reading("year", _ERAS[match["era"]] + year, 1),))


@lru_cache(maxsize=4096)
def read_figure(written: str) -> tuple[Reading, ...]:
    if written.isdecimal():
        is_year = len(written) == 4 and 1000 < int(written) < 2200 and int(written) % 100
        return (Reading("year" if is_year else "amount", float(written), 1),)
    if values := read_digits(written):
        return tuple(Reading("amount", value, step) for value, step in values)
    parts = _PARTS.fullmatch(written)
    assert parts
    number, scale, percent = parts["number"], (parts["scale"] or "").lower(), (parts["percent"] or "").strip()
    if number[0].isascii() and number[0].isalpha():
        values = [read_words(number + scale)]
    elif re.search(f"[{_KANJI}]", number + scale):
        values = [read_kanji(number + scale)]
    else:
        factor = _factor(scale)
        values = [(value * factor, step * factor) for value, step in read_digits(number)]
        if scale in ("m", "b"):  # metres, minutes, bytes
            values += read_digits(number)
    if not values:
        return (Reading("version", 0, 0),)  # or a list with no spaces; either way its parts tell
    if percent.startswith("割"):
        tenths = int(percent[1]) if percent[1:] else 0
        return (Reading("percent", values[0][0] * 10 + tenths, 1 if tenths else values[0][1] * 10),)
    if percent.startswith("b"):
        return (Reading("percent", values[0][0] / 100, values[0][1] / 100), Reading("amount", *values[0]))
    return tuple(Reading("percent" if percent else "amount", value, step) for value, step in values)


def _factor(scale: str) -> float:
    if power := re.search(r"-?\d+$", scale):
        return 10.0 ** int(power[0])
    name = scale.strip(" -").removesuffix("s")
    return SCALE_WORDS.get(name) or SCALE_LETTERS.get(name, 1.0)
