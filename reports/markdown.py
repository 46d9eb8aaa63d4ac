"""The Markdown report."""

from ..domain.progress import latest_judgement
from ..domain.result import Places
from ..domain.state import OVERVIEW, RunState
from . import content, gate, markup, record, status
from .brief import brief_sections
from .markup import blocks, heading, section
from .passages import passage_entries
from .position import DOUBTS, REASONING, position_sections
from .words import Words


def markdown_report(state: RunState, places: Places) -> str:
    """The state must hold a position."""
    words = Words(state["run"]["language"])
    position, judgement = state["positions"][-1], latest_judgement(state)
    passages = passage_entries(state["passages"], words, 4)
    report = blocks(
        heading(1, words("title", question=content.title(state))),
        markup.quoted(blocks(*status.alerts(state, words))),
        f"{state['run']['today']} · {words.sentences(words('complete'), words('legend'))}",
        heading(2, words("heading.overview")),
        position_sections(position, OVERVIEW, words, 3),
        heading(3, words("sufficiency")),
        status.result(state, words),
        gate.shortfall_list(state, judgement, words) if judgement else "",
        content.cautions(state, words),
        heading(2, words("heading.question")),
        content.background(state, words),
        heading(2, words("heading.findings")),
        brief_sections(state, words, 3),
        content.reach(state, words),
        heading(2, words("heading.position")),
        position_sections(position, ("conclusion", *REASONING), words, 3),
        heading(2, words("heading.doubts")),
        position_sections(position, DOUBTS, words, 3) or position_sections(position, ["largest_uncertainty"], words, 3),
        heading(2, words("heading.assessment")),
        content.assessment_lead(state, words),
        gate.grade_table(state, judgement, words) if judgement else "",
        content.assessment_findings(state, words),
        section(3, words("gate.by_round"), _grid(state, words)),
        heading(2, words("heading.appendix")),
        section(3, words("record"), content.run_record(state, places, words)),
        section(3, words("usage.by_role"), record.usage_table(state, words)),
        section(3, words("cited"), passages and words("cited.note"), passages),
    )
    return report + "\n"


def _grid(state: RunState, words: Words) -> str:
    """Left out where it would only repeat the table of grades."""
    judgements = state["judgements"]
    if not judgements or len(state["positions"]) == 1:
        return ""
    return markup.table(
        ["#", *(words("round", round=each["round"]) for each in judgements)],
        ([row[0].criterion["id"], *(gate.signed(each.grade, words) for each in row)] for row in gate.by_round(state)),
    )
