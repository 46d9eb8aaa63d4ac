"""Inline citations in a model's prose, such as `[E3]` or `[E3, E7]`. Code spans are never touched."""

import re
from collections.abc import Callable, Container, Iterable, Mapping

from .state import Claim
from .text import CODE_SPAN

UNSOURCED = "[E?]"  # stands where an id that was not on offer stood

_MARKER = r"[\[［【]\s*(?P<ids>E[0-9?]+(?:\s*[,;、，]\s*E[0-9?]+)*)\s*[\]］】]"
_CODE_OR_MARKER = re.compile(f"{CODE_SPAN}|{_MARKER}", re.DOTALL)
_ID = re.compile(r"E[0-9?]+")


def replace_citations(text: str, write: Callable[[str], str]) -> str:
    """Put `write(id)` in place of each cited id."""
    return _CODE_OR_MARKER.sub(
        lambda found: "".join(map(write, _ID.findall(found["ids"]))) if found["ids"] else found[0], text
    )


def cited_ids(text: str) -> list[str]:
    return [id for found in _CODE_OR_MARKER.finditer(text) for id in _ID.findall(found["ids"] or "")]


def without_citations(text: str) -> str:
    return re.sub(r" ?\0+", "", replace_citations(text, lambda _: "\0"))


def mark_unknown(text: str, offered: Container[str]) -> str:
    return replace_citations(text, lambda id: f"[{id}]" if id in offered else UNSOURCED)


def make_claim(text: str, listed: Iterable[str], offered: Container[str]) -> Claim:
    """A claim whose text shows every citation, those that were only listed coming at its end."""
    inline = cited_ids(text)
    ids = list(dict.fromkeys([*inline, *listed]))
    trailing = "".join(f"[{id}]" for id in ids if id not in inline)
    separator = "\n\n" if text.rstrip().endswith(("```", "|")) else " "
    cited = f"{text.strip()}{separator}{trailing}".strip()
    return {
        "text": mark_unknown(cited, offered),
        "passages": [id for id in ids if id in offered],
        "unsourced": any(id not in offered for id in ids),
    }


def renumber(text: str, new_ids: Mapping[str, str]) -> str:
    return replace_citations(text, lambda id: f"[{new_ids[id]}]" if id in new_ids else UNSOURCED)
