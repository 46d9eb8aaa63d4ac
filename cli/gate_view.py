"""What the user gate shows in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from ..domain.result import Approval
from ..domain.state import MAX_ROUNDS, Rubric
from ..reports import formats
from ..reports.exploration import PROBLEMS_FILE
from ..reports.markup import shortened
from ..reports.wording import say
from ..reports.words import Words
from .screen import hanging, said, text

_LISTED = 6


def gate_view(approval: Approval, *, with_brief: bool = True) -> RenderableType:
    """The rubric and the price come last, next to the prompt."""
    language = approval["language"]
    words = Words(language)
    spending = [
        words("approval.spent", usage=formats.usage(approval["spent"], language)),
        words("approval.one_round", estimate=formats.estimate(approval["one_round"], language)),
        words("approval.all_rounds", rounds=MAX_ROUNDS, estimate=formats.estimate(approval["all_rounds"], language)),
    ]
    refusal = [f"{words('approval.refusal')}: {approval['refusal']}"] if approval["refusal"] else []
    return Group(
        "",
        Rule(Text(words("approval"), "bold"), align="left", style="dim"),
        *(_brief(approval, words) if with_brief else []),
        rubric_view(approval["rubric"], language),
        "",
        *(text(line, "dim") for line in spending),
        *_section(words("warnings"), _bullets([*approval["warnings"], *refusal], "caution")),
        "",
    )


def rubric_view(rubric: Rubric, language: str) -> RenderableType:
    words = Words(language)
    scope = [
        (Text(words(f"rubric.{kind}") + ":", "dim"), text(each))
        for kind in ("in_scope", "out_of_scope", "premises")
        for each in rubric[kind]
    ]
    table = Table(box=box.ROUNDED, border_style="dim", expand=True, show_lines=True)
    table.add_column("#", no_wrap=True)
    table.add_column(words("criterion"), ratio=1, overflow="fold")
    table.add_column(words("rubric.check"), ratio=1, overflow="fold")
    for each in rubric["criteria"]:
        table.add_row(text(each["id"], "accent"), text(each["text"]), text(each["check"]))
    return Group(
        *_section(words("rubric.goal"), [text(rubric["goal"])] if rubric["goal"] else []),
        *_section(words("rubric.scope"), [hanging(scope)] if scope else []),
        *_section(words("rubric.criteria"), [table]),
    )


def choices_view(language: str) -> RenderableType:
    return hanging([(Text(f"{key.upper()} ", "heading"), said(f"choice.{key}", language)) for key in "abecq"], indent=2)


def _brief(approval: Approval, words: Words) -> list[RenderableType]:
    def first(items: Sequence[str], file: str) -> list[str]:
        rest = len(items) - _LISTED
        return [*items[:_LISTED], *([said("more", words.language, count=f"{rest:,}", file=file)] if rest > 0 else [])]

    problems = [f"{each['source']}: {say(each['reason'], words.language)}" for each in approval["problems"]]
    withheld = [text(words.join(approval["withheld_terms"]))] if approval["withheld_terms"] else []
    return [
        *_section(said("main_points", words.language), _bullets(shortened(p, 400) for p in approval["main_points"])),
        *_section(said("cited", words.language), _bullets(first(approval["sources"], "context.md"))),
        *_section(words("problems"), _bullets(first(problems, PROBLEMS_FILE))),
        *_section(words("withheld"), withheld),
    ]


def _section(title: str, body: Sequence[RenderableType]) -> list[RenderableType]:
    return ["", Text(title, "heading"), *body] if body else []


def _bullets(items: Iterable[str], style: str = "") -> list[RenderableType]:
    rows = [(Text("-", "dim"), text(item, style)) for item in items]
    return [hanging(rows)] if rows else []
