"""A claim, with a warning at it for whatever code could not trace."""

from collections.abc import Sequence

from ..domain.citations import cited_ids, without_citations
from ..domain.state import Claim, Flag
from . import markup
from .prose import prose
from .words import Words

WARNING = "⚠"


def claim(said: Claim, words: Words, flags: Sequence[Flag] = (), *, citations: bool = True) -> str:
    body = prose(said["text"] if citations else without_citations(said["text"]))
    doubts = [_doubt(flag, words) for flag in flags]
    if "E?" in cited_ids(said["text"]):
        doubts.insert(0, words("claim.unknown_source"))
    elif said["unsourced"]:
        doubts.insert(0, words("claim.unsourced"))
    if not doubts:
        return body
    return markup.blocks(body, f"**{WARNING} {markup.text(words.sentences(*doubts))}**")


def _doubt(flag: Flag, words: Words) -> str:
    kind = "recomputed" if flag["kind"] == "arithmetic" and flag["expected"] else flag["kind"]
    return words(f"claim.{kind}", text=flag["text"].strip('"“”「」'), expected=flag["expected"])
