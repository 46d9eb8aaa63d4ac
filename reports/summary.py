"""What a run hands back, with the summary that people read."""

from ..domain.citations import without_citations
from ..domain.progress import latest_judgement, latest_position, outcome
from ..domain.result import Output, Places
from ..domain.state import Paragraph, RunState, Section
from ..domain.usage import total
from . import content, gate, markup, record, status
from .claims import claim
from .markup import blocks, bullets, code, section
from .position import paragraphs_in
from .prose import plain
from .words import Words


def output(state: RunState, places: Places) -> Output:
    """For every outcome. The caller fills in `report` and `report_html`."""
    words = Words(state["run"]["language"])
    ending, stop = outcome(state), state["stop"]
    conclusion = "\n".join(plain(without_citations(each["text"])) for each in _paragraphs(state, "conclusion"))
    return {
        "outcome": ending,
        "run_id": state["run"]["id"],
        "run_dir": places.run_dir,
        "report_path": places.report_path,
        "html_path": places.html_path,
        "conclusion": conclusion or None,
        "rounds": len(state["positions"]),
        "mode": state["mode"],
        "deliberators": record.deliberators(state),
        "extra_explorations": record.extra_explorations(state),
        "criteria": [
            {"id": each.criterion["id"], "text": each.criterion["text"], "grade": each.grade}
            for each in gate.assessed(state, latest_judgement(state))
        ],
        "warnings": status.warnings(state, words),
        "usage": total(state["calls"]),
        "cause": {"kind": stop["kind"], "message": markup.one_line(status.stop_cause(state, words))}
        if stop and ending == "incomplete"
        else None,
        "summary": _summary(state, places, words),
        "language": words.language,
        "report": None,
        "report_html": None,
    }


def _paragraphs(state: RunState, *sections: Section) -> list[Paragraph]:
    position = latest_position(state)
    return paragraphs_in(position, *sections) if position else []


def _summary(state: RunState, places: Places, words: Words) -> str:
    def said(paragraph: Paragraph) -> str:
        return claim(paragraph, words, paragraph["flags"], citations=False)

    ending, judgement = outcome(state), latest_judgement(state)
    conflicts = (
        words.field("summary.conflict", markup.text(plain(without_citations(each["title"]))) or said(each))
        for each in _paragraphs(state, "conflict")
    )
    files = {"summary.report": places.report_path, "summary.html": places.html_path, "run_dir": places.run_dir}
    return blocks(
        markup.heading(2, words("summary.unfinished" if ending in ("paused", "incomplete") else "summary")),
        words.field("question", content.title(state)),
        words.field(
            "section.conclusion" if ending == "passed" else "summary.provisional",
            blocks(*map(said, _paragraphs(state, "conclusion"))),
        ),
        words.field("summary.result", status.result(state, words)),
        gate.shortfall_list(state, judgement, words) if judgement else "",
        status.why_provisional(state, words) if ending != "capped" else "",
        section(3, words("warnings"), bullets(map(markup.text, status.warnings(state, words)))),
        section(3, words("summary.open"), bullets([*map(said, _paragraphs(state, "largest_uncertainty")), *conflicts])),
        section(
            3,
            words("record"),
            bullets(
                [*record.course(state, words), *(words.field(key, code(path or "")) for key, path in files.items())]
            ),
        ),
    )
