"""Dropping passages that only repeat an earlier one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

from ..domain.evidence import Passage
from .terms import UNSPACED

_SIMILARITY = 0.8
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
# A difference in any of these can reverse what a passage says, however alike the rest is.
_DECISIVE = re.compile(
    r"[-−+$€£¥]?\d+(?:[.,]\d+)*(?: ?(?:%|[kmgt]i?b\b|ms\b|[kmbs]\b))?|[<>!=]=|[<>]|n['’]t\b"
    r"|\b(?:no|not|non|never|none|nor|neither|cannot|without|except|unless|only|must|may|should|shall|true|false"
    r"|more|less|(?:un|dis|in|im|de)\w{4,}|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|half|twice|hundred|thousand|[mb]illion)\b"
    r"|ない|なく|なかっ|なし|ません|ず|[不非無未否禁没〇一二三四五六七八九十百千万億兆増減]"
)


class _Likeness:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFKC", text)
        self.tokens = _TOKEN.findall(self.text.lower())
        triples = zip(self.tokens, self.tokens[1:], self.tokens[2:], strict=False)
        # Hashes, since thousands of tuples would keep the garbage collector busy.
        self.triples = set(map(hash, triples)) or {hash(tuple(self.tokens))}

    @cached_property
    def decisive(self) -> list[tuple[str, list[str]]]:
        """Each with the word after it, since a "not" that has moved says something else."""
        text = " ".join(self.text.lower().split())
        return [(mark[0], _TOKEN.findall(text, mark.end(), mark.end() + 30)[:1]) for mark in _DECISIVE.finditer(text)]

    def names_missing_from(self, other: "_Likeness") -> bool:
        known = set(other.tokens)
        return any(not word.islower() and word.lower() not in known for word in _TOKEN.findall(self.text))

    def repeats(self, other: "_Likeness") -> bool:
        shared = len(self.triples & other.triples)
        return (
            shared >= _SIMILARITY * (len(self.triples) + len(other.triples) - shared)
            and self.decisive == other.decisive
            # The same form filled in for another customer or product.
            and not (self.names_missing_from(other) and other.names_missing_from(self))
        )


def without_repeats(passages: Iterable[Passage]) -> Iterator[Passage]:
    """In the same order. Passages that differ in a figure or a negation are both kept."""
    seen: list[_Likeness] = []
    seen_triples: set[int] = set()
    for passage in passages:
        likeness = _Likeness(passage["text"])
        mostly_new = len(likeness.triples & seen_triples) < _SIMILARITY * len(likeness.triples)
        if mostly_new or not any(likeness.repeats(earlier) for earlier in seen):
            seen.append(likeness)
            seen_triples |= likeness.triples
            yield passage
