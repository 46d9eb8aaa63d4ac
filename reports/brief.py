"""The brief: what exploration found, as it now stands."""

from typing import Literal

from ..domain.progress import standing
from ..domain.state import BriefItem, RunState
from . import markup
from .claims import claim
from .words import Words

Kind = Literal["facts", "uncertain", "conflicts", "gaps"]
KINDS: tuple[Kind, ...] = ("facts", "uncertain", "conflicts", "gaps")


def standing_items(state: RunState, kind: Kind) -> list[BriefItem]:
    return standing(state, [item for part in state["brief"] for item in part[kind]])


def item_list(items: list[BriefItem], words: Words) -> str:
    return markup.bullets(claim(item, words, item["flags"]) for item in items)


def retired_section(state: RunState, words: Words, level: int) -> str:
    """What later exploration closed or superseded."""
    fates = {id: fate for part in state["brief"] for fate in ("closes", "supersedes") for id in part[fate]}
    retired = markup.bullets(
        words.field(f"brief.{fates[item['id']]}", claim(item, words, item["flags"]))
        for part in state["brief"]
        for kind in KINDS
        for item in part[kind]
        if item["id"] in fates
    )
    return markup.section(level, words("brief.retired"), retired)


def brief_sections(state: RunState, words: Words, level: int) -> str:
    return markup.blocks(
        *(
            markup.section(
                level, words(f"brief.{kind}"), item_list(standing_items(state, kind), words) or words("none")
            )
            for kind in KINDS
        ),
        retired_section(state, words, level),
    )
