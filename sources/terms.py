"""Text and queries as the terms that are matched.

SQLite's FTS5 splits words, folds case and accents, and stems English. Added here is what it lacks: the parts of
camelCase names, and pairs of characters for scripts that are written without spaces.
"""

import re
import unicodedata
from itertools import filterfalse, pairwise
from operator import add
from typing import NamedTuple

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
MAX_QUERY_TERMS = 200

_KANJI = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED = f"{_KANJI}\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7af\u0e01-\u0e4e"
_RUN = re.compile(f"[{UNSPACED}]+(?:\n[{UNSPACED}]+)*")  # a wrapped line may break inside a word
_IDEOGRAPH = re.compile(f"[{_KANJI}]")
_HIRAGANA = re.compile("[\u3041-\u3096]+")
_VARIATION = re.compile("[\u00ad\u200b\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_AFTER_ESCAPE = re.compile(r"\\[nrt]([A-Za-z0-9]+)")  # a word that starts a line inside a JSON or code string
_WORD = re.compile(r"[^\s\x00-/:-@\[-`{-~\u2000-\u206f\u3000-\u3004\u3008-\u3020\u30fb\ud800-\udfff]+")
_STOP_WORDS = frozenset(
    """a about all also am an and any are as at be been being but by can could did do does for from had has have he her
    his how i if in into is it its me my of on or our s she should so some such t than that the their them then there
    these they this those to us was we were what when where which who whom why will with would you your""".split()  # noqa: SIM905
)


class Query(NamedTuple):
    """FTS5 expressions, made only of quoted terms. Either may be empty."""

    words: str
    pairs: str  # neighbouring words, which count for more where they are neighbours in the text too


def index_terms(text: str) -> str:
    text = _normal(text)
    words = text.split() if _HUMP.search(text) else []
    extra = " ".join(filter(_HUMP.search, filterfalse(str.islower, words)))
    if "\\" in text:
        extra = " ".join([extra, *_AFTER_ESCAPE.findall(text)])
    if not text.isascii():
        ideographs = " ".join(_IDEOGRAPH.findall(text))
        text = f"{_RUN.sub(_character_pairs, text)} {ideographs}"
        extra = _RUN.sub(" ", extra)
    return f"{text} {_split_humps(extra)}" if extra else text


def parse_query(query: str) -> Query:
    query = _normal(query[: MAX_QUERY_TERMS * 20])
    spaced = _RUN.sub(_character_pairs, query)
    parts = _WORD.findall(_split_humps(spaced).lower())
    everything = [*parts, *_WORD.findall(spaced.lower()), *_IDEOGRAPH.findall(query)]
    words = [word for word in everything if _has_meaning(word)] or everything
    pairs = [f"{first} {second}" for first, second in pairwise(parts) if _has_meaning(first) and _has_meaning(second)]
    return Query(_any_of(words), _any_of(pairs))


def _normal(text: str) -> str:
    return text if text.isascii() else _VARIATION.sub("", unicodedata.normalize("NFKC", text))


def _split_humps(text: str) -> str:
    return _HUMP.sub(r" \g<0>", text)


def _character_pairs(match: re.Match[str]) -> str:
    run = match[0].replace("\n", "")
    return f" {' '.join(map(add, run, run[1:]))} " if len(run) > 1 else f" {run} "


def _has_meaning(word: str) -> bool:
    return word not in _STOP_WORDS and not _HIRAGANA.fullmatch(word)


def _any_of(terms: list[str]) -> str:
    return " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms))[:MAX_QUERY_TERMS])
