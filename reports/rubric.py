"""The rubric, and what the user said about it."""

from collections.abc import Callable

from ..domain.state import Decision, Rubric
from . import markup
from .markup import blocks, heading
from .prose import inline
from .words import Words


def rubric_markdown(rubric: Rubric, language: str) -> str:
    """rubric.md, which users edit and pass back, so it keeps every character."""
    words = Words(language)
    return blocks(heading(1, words("rubric")), rubric_sections(rubric, words, 2, markup.exact_text)) + "\n"


def rubric_sections(rubric: Rubric, words: Words, level: int, write: Callable[[str], str] = inline) -> str:
    scope = [
        f"{words(f'rubric.{kind}')}: {write(each)}"
        for kind in ("in_scope", "out_of_scope", "premises")
        for each in rubric[kind]
    ]
    return blocks(
        heading(level, words("rubric.goal")),
        write(rubric["goal"]),
        heading(level, words("rubric.scope")),
        markup.bullets(scope),
        heading(level, words("rubric.criteria")),
        markup.table(
            ["#", words("criterion"), words("rubric.check")],
            ([each["id"], write(each["text"]), write(each["check"])] for each in rubric["criteria"]),
        ),
    )


def decision_list(decisions: list[Decision], words: Words) -> str:
    return "\n".join(
        markup.item(f"{number}.", blocks(words(f"decision.{_kind(each)}"), markup.quotation(each["text"])))
        for number, each in enumerate(decisions, 1)
    )


def _kind(decision: Decision) -> str:
    return "automatic" if decision["automatic"] else "edited" if decision["edited"] else decision["action"]
