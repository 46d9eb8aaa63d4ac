"""A position, paragraph by paragraph, each under the id by which the gate points at it."""

from collections.abc import Iterable

from ..domain.state import Paragraph, Position, Section
from . import markup
from .claims import claim
from .prose import inline
from .words import Words

REASONING: tuple[Section, ...] = ("argument", "lenses")
DOUBTS: tuple[Section, ...] = ("conflict", "premise", "reversal")


def paragraphs_in(position: Position, *sections: Section) -> list[Paragraph]:
    return [paragraph for paragraph in position["paragraphs"] if paragraph["section"] in sections]


def section_title(position: Position, section: Section, words: Words) -> str:
    title = words(f"section.{section}")
    return f"{title}: {words('confidence.' + position['confidence'])}" if section == "confidence" else title


def position_sections(position: Position, sections: Iterable[Section], words: Words, level: int) -> str:
    return markup.blocks(
        *(
            markup.section(
                level,
                section_title(position, section, words),
                *(_paragraph(each, words) for each in paragraphs_in(position, section)),
            )
            for section in sections
        )
    )


def _paragraph(paragraph: Paragraph, words: Words) -> str:
    label, body = f"[{paragraph['id']}]", claim(paragraph, words, paragraph["flags"])
    if title := inline(paragraph["title"].strip("*# ")):
        return markup.blocks(f"{label} **{title}**", body)
    return markup.labelled(label, body)
