"""The value of a number written in digits, English words or kanji."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
SCALE_WORDS = {
    "dozen": 12, "hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9,
    "trillion": 1e12,
}  # fmt: skip
SCALE_LETTERS = {"k": 1e3, "m": 1e6, "mn": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12, "tn": 1e12}
KANJI_SCALES = {"十": 1e1, "百": 1e2, "千": 1e3, "万": 1e4, "億": 1e8, "兆": 1e12}
KANJI_DIGITS = "〇一二三四五六七八九"

_TO_DIGITS = str.maketrans(KANJI_DIGITS, "0123456789")
_FULL_WIDTH = re.compile("[！-～￥　\xa0\u2009\u202f]")
_NARROW = {"￥": "¥", "　": " ", "\xa0": " ", "\u2009": " ", "\u202f": " "}
_GROUPED = re.compile(r"(?!0)(?:\d{1,3}(?:[,' ]\d{3})+|\d{1,2}(?:,\d\d)+,\d{3})(?:\.\d+)?|\d*\.\d+")
_CONTINENTAL = re.compile(r"(?:(?!0)\d{1,3}(?:[. ]\d{3})+|\d+)(?:,\d+)?")


def narrow(text: str) -> str:
    """Full-width forms as ASCII, one character for one, so that positions hold."""
    return text if text.isascii() else _FULL_WIDTH.sub(lambda m: _NARROW.get(m[0]) or chr(ord(m[0]) - 0xFEE0), text)


def read_digits(text: str) -> list[tuple[float, float]]:
    """Each way to read it, the likeliest first, as a value and the worth of its last digit."""
    if text.isdecimal():
        return [(float(text), 1.0)]
    plain = []
    if _GROUPED.fullmatch(text):
        plain.append(text.replace(",", "").replace("'", "").replace(" ", ""))
    if not (plain and "," in text) and _CONTINENTAL.fullmatch(text):
        plain.append(text.replace(".", "").replace(" ", "").replace(",", "."))
    return [(float(each), 10.0 ** -len(each.partition(".")[2])) for each in plain]


def read_kanji(text: str) -> tuple[float, float]:
    """As in 1億2,000万, 3.5千 and 二〇二四: the value, and the worth of the last digit."""
    total = group = number = 0.0
    step = 1.0
    for digits, mark in re.findall(r"([\d,.]+)|(\S)", text.translate(_TO_DIGITS)):
        if digits:
            number, step = (read_digits(digits) or [(0.0, 1.0)])[0]
            continue
        scale = KANJI_SCALES[mark]
        if scale < 1e4:
            group, step = group + (number or 1) * scale, (step if number else 1) * scale
        else:
            total, group, step = total + (group + number or 1) * scale, 0.0, step * scale
        number = 0.0
    return total + group + number, step


def read_words(text: str) -> tuple[float, float]:
    """As in "two hundred and forty-one thousand": the value, and the worth of the last word."""
    total = group = 0.0
    step = 1.0
    for word in re.findall("[a-z]+", text):
        if word in WORDS:
            group, step = group + WORDS[word], 1.0
        elif word == "half":
            group = 0.5
        elif scale := SCALE_WORDS.get(word):
            group, step = (group or 1) * scale, step * scale
            if scale > 100:
                total, group = total + group, 0.0
    return total + group, step
