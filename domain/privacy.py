"""Keeps out of web queries the terms that a run has seen only in local files.

A term is a word's stem, a figure, neighbouring parts of an identifier or name joined, or a run of kanji or katakana.
One that starts with `~` is weaker: two words that stood side by side, or a few characters from inside a run.
"""

import re
import unicodedata
from collections.abc import Iterator, Set
from functools import lru_cache
from itertools import pairwise

_FUNCTION_WORDS = frozenset(
    """a about above after against all also am among an and any are as at be because been before being below between
    both but by can could did do does down during each either for from had has have he her here his how i if in into is
    it its may me might more most much must my neither no nor not of off on only onto or other our out over per same
    shall she should since so some such than that the their them then there these they this those though through to too
    under until up upon us versus very via vs was we were what when where whether which while who whom whose why will
    with within without would yet you your""".split()  # noqa: SIM905
)
_JAPANESE_GRAMMAR = re.compile(
    "(?:について|において|における|によって|による|として|ため|こと|もの|から|まで|より|など|また|および|べき|する|した|して"
    "|される|できる|ある|いる|なる|ない|です|ます|[こそど][のれう]|なぜ|いつ|どちら|よう|[はがをにのとでもへやかな])*"
)
_KANJI = "\u3005\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"  # and Hangul, whose words also run into particles
_RUN = re.compile(f"[{_KANJI}]+|[ァ-ヺ][ァ-ヺー]*|[ぁ-ゖ][ぁ-ゖー]*")
_LETTER = f"[^\\W_\u3040-\u30ff{_KANJI}]"
_WORD = re.compile(rf"{_LETTER}+(?:(?:_+|[-.\u2010-\u2013]|(?<=\d),(?=\d{{3}}(?!\d))){_LETTER}+)*")
_PART = re.compile(
    r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+"
)
# Capitalised words inside a sentence are a name; in a heading they are not.
_NAME = re.compile(r"[A-Z](?<![A-Za-z].)[a-z]+(?: [A-Z][a-z]+)+")
_IN_SENTENCE = re.compile(r"[a-z] [\"“(]?\Z|[^\0-\x7f] ?\Z")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|ying|y|ings?|ed|es|e|(?<![su])s)$")
_OTHER_KANA = {code: code + 0x60 for code in range(0x3041, 0x3097)} | {
    code + 0x60: code for code in range(0x3041, 0x3097)
}
_LONGEST_JOIN = 3
_LONGEST_RUN = 24

Stretch = tuple[int, int]


def terms(text: str) -> set[str]:
    text = _normalised(text)
    found: set[str] = set()
    if not text.isascii():
        for run in set(_RUN.findall(text)):
            found.update(_run_terms(run))
    for name in _NAME.finditer(text):
        before, after = text[max(name.start() - 3, 0) : name.start()], text[name.end() : name.end() + 2]
        if _IN_SENTENCE.search(before) or after.strip(" ")[:1].islower() or name[0].startswith("Project "):
            found.update(_stem(a + b) for a, b in pairwise(name[0].lower().split()) if not {a, b} & _FUNCTION_WORDS)
    chunks = (text if text.isascii() else _RUN.sub(" . ", text)).split()
    read = {chunk: _read_chunk(chunk) for chunk in set(chunks)}
    for chunk_terms, _, _ in read.values():
        found.update(chunk_terms)
    in_order = map(read.__getitem__, chunks)
    found.update(f"~{left[2]}{right[1]}" for left, right in pairwise(in_order) if left[2] and right[1])
    return found


def scrub(query: str, *, local: Set[str], public: Set[str]) -> tuple[str, list[str]]:
    """The query without what is in `local` and not in `public`, and the words that were taken out."""
    text = _normalised(query)
    removed: list[str] = []
    # Taking a word out makes its neighbours adjacent, and together they may be a name.
    while stretches := sorted({*_private_words(text, local, public), *_private_runs(text, local, public)}):
        removed += [text[start:end] for start, end in stretches]
        for start, end in reversed(stretches):
            text = f"{text[:start]}\0{text[end:]}"
        text = re.sub(r"(?:\b(?:site|intitle|inurl):|[-+$¥€£#@])?\0(?:['’]s\b|%)?", " ", text)
        text = " ".join(re.sub(r'"\s+"(?!\w)|\(\s*\)|「\s*」', " ", text).split())
    return (text, list(dict.fromkeys(removed))) if removed else (query, [])


def _normalised(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("(?<=[ァ-ヺー])・(?=[ァ-ヺ])", "", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))


def _stem(word: str) -> str:
    """One form for a word's inflections, and for the ways of writing a figure."""
    if word[0].isdigit() and word[-1].isdigit():
        word = word.replace(",", "")
        return word.rstrip("0").rstrip(".") if word.count(".") == 1 else word
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem[-1].isalpha() else stem


def _parts(word: str) -> list[str]:
    if not word.isascii():
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return [part.casefold() for part in _PART.findall(word)] or [word.casefold()]


def _joins(parts: list[str]) -> Iterator[tuple[range, str]]:
    """Each part, each few neighbours and the whole, as the places that they cover and their term."""
    for size in {*range(1, _LONGEST_JOIN + 1), len(parts)}:
        for start in range(len(parts) - size + 1):
            joined = "".join(parts[start : start + size])
            if joined not in _FUNCTION_WORDS and (len(joined) > 1 or joined.isdigit()):
                yield range(start, start + size), _stem(joined)


def _read_chunk(chunk: str) -> tuple[tuple[str, ...], str, str]:
    return _remembered_chunk(chunk) if len(chunk) < 40 else _chunk(chunk)


def _chunk(chunk: str) -> tuple[tuple[str, ...], str, str]:
    """The terms of text with no space in it, then how it joins the word before it and the word after it."""
    words = [_parts(word) for word in _WORD.findall(chunk)]
    found = [term for parts in words for _, term in _joins(parts)]
    if "," in chunk:
        found += re.findall(r"\d+(?:\.\d+)*", chunk)  # in a CSV row, 120,450 is two figures
    first = words[0][0] if words and chunk[0].isalnum() else ""
    last = words[-1][-1] if words and chunk[-1].isalnum() else ""
    return (
        tuple(found),
        _stem(first) if first and first not in _FUNCTION_WORDS else "",
        "" if last in _FUNCTION_WORDS else last,
    )


_remembered_chunk = lru_cache(maxsize=30_000)(_chunk)


def _private_words(text: str, local: Set[str], public: Set[str]) -> Iterator[Stretch]:
    def is_public(parts: list[str]) -> bool:
        side_by_side = len(parts) > 1 and all(f"~{a}{_stem(b)}" in public for a, b in pairwise(parts))
        term = _stem("".join(parts))
        return side_by_side or term in public or f"~{term}" in public

    kept: list[tuple[re.Match[str], list[str]]] = []
    for word in _WORD.finditer(text):
        parts = _parts(word[0])
        joins = [(places, term, is_public(parts[places.start : places.stop])) for places, term in _joins(parts)]
        # Once PostgreSQL is public, however it was written, so is its part Postgre.
        covered = {place for places, _, known in joins if known and len(places) > 1 for place in places}
        if any(term in local and not known and not covered.issuperset(places) for places, term, known in joins):
            yield word.span()
        elif word[0].casefold() not in _FUNCTION_WORDS:
            kept.append((word, parts))
    end_of_last = 0
    for (left, left_parts), (right, right_parts) in pairwise(kept):
        pair = [left_parts[-1], right_parts[0]]
        adjacent = left.start() >= end_of_last and not text[left.end() : right.start()].strip(' "+/')
        if adjacent and not "".join(pair).isdigit() and _stem("".join(pair)) in local and not is_public(pair):
            end_of_last = right.end()
            yield left.start(), right.end()


def _is_kana(run: str) -> bool:
    return "ぁ" <= run[0] <= "ー"


def _grams(run: str) -> list[str]:
    size = min(3 if _is_kana(run) else 2, len(run))
    return [f"~{run[start : start + size]}" for start in range(len(run) - size + 1)]


def _run_terms(run: str) -> list[str]:
    if run[0] <= "ゖ" and _is_kana(run):
        return _grams(run)
    return [run.rstrip("ー"), *_grams(run), *([] if _is_kana(run) else (f"~{character}" for character in run))]


def _seen(piece: str, among: Set[str], *, whole: bool) -> bool:
    """A short piece of a longer run counts only where it has stood as a word: コンテ says nothing of コンテナ."""
    if _is_kana(piece) and len(piece) < 3 and not whole:
        return False
    long_enough = whole or len(piece) >= (4 if _is_kana(piece) else 2)
    return piece.rstrip("ー") in among or (long_enough and all(gram in among for gram in _grams(piece)))


def _private_runs(text: str, local: Set[str], public: Set[str]) -> Iterator[Stretch]:
    for match in _RUN.finditer(text):
        run, offset = match[0], match.start()
        if "ぁ" <= run[0] <= "ゖ":
            stretches = _private_hiragana(run, text[offset - 1 : offset], local, public)
        else:
            stretches = _private_pieces(run, local, public)
        yield from ((offset + start, offset + end) for start, end in stretches)


def _private_pieces(run: str, local: Set[str], public: Set[str]) -> Iterator[Stretch]:
    """What is left of a run when its public words are set aside, if any of that is local."""
    if _seen(run, public, whole=True):
        return
    pieces = [
        (start, end) for start in range(len(run)) for end in range(start + 1, min(start + _LONGEST_RUN, len(run)) + 1)
    ]
    unknown = ["?"] * len(run)
    for start, end in pieces:
        if end - start > 1 and _seen(run[start:end], public, whole=False):
            unknown[start:end] = " " * (end - start)
    local_pieces = [
        (start, end)
        for start, end in pieces
        if _seen(run[start:end], local, whole=end - start == len(run))
        and not _seen(run[start:end], public, whole=end - start == 1)
    ]
    if _is_kana(run) and _seen(run.translate(_OTHER_KANA), local, whole=True):
        local_pieces.append((0, len(run)))
    for rest in re.finditer(r"\?+", "".join(unknown)):
        if any(start < rest.end() and rest.start() < end for start, end in local_pieces):
            yield rest.span()


def _private_hiragana(run: str, before: str, local: Set[str], public: Set[str]) -> Iterator[Stretch]:
    """Hiragana is mostly grammar, but a name such as ひまわり may stand between particles."""
    if _JAPANESE_GRAMMAR.fullmatch(run[:_LONGEST_RUN]):
        return
    starts = [0, 1] if run[0] in "はがをにのとでもへや" else [0]
    if re.fullmatch(f"[{_KANJI}]", before):  # an ending such as that of 選ばれる, unless a particle comes first
        starts = starts[1:]
    for start in starts:
        ends = range(start + 3, min(len(run), _LONGEST_RUN) + 1)
        for end in (end for end in reversed(ends) if _JAPANESE_GRAMMAR.fullmatch(run[end:_LONGEST_RUN])):
            forms = run[start:end], run[start:end].translate(_OTHER_KANA)
            if any(_seen(form, public, whole=True) for form in forms):
                return
            if any(_seen(form, local, whole=True) for form in forms):
                yield start, end
                return
