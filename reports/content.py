"""The parts that the Markdown and HTML reports share, as Markdown."""

from ..domain.citations import without_citations
from ..domain.progress import latest_judgement
from ..domain.result import Places
from ..domain.state import RunState
from ..domain.text import sentences
from . import gate, markup, record, status
from .exploration import coverage
from .markup import blocks, bullets, code, section
from .prose import inline, prose
from .rubric import decision_list, rubric_sections
from .run_files import run_file_names
from .words import Words

TITLE_LENGTH = 200
LISTED_PROBLEMS = 20


def subject(state: RunState) -> str:
    """The question as a title, in plain text; section 1 has all of it. A long one usually asks after its background."""
    question = state["run"]["question"]
    asking = [each for each in sentences(question) if each.rstrip().endswith(("?", "？", "か。"))]
    return markup.shortened(asking[0] if asking and len(question) > TITLE_LENGTH else question, TITLE_LENGTH)


def title(state: RunState) -> str:
    """The subject as Markdown. Whoever puts names in backticks means them as code."""
    line = subject(state)
    return inline(line) if line.count("`") > 1 else markup.text(line)


def background(state: RunState, words: Words) -> str:
    steered = any(each["text"] or each["edited"] for each in state["decisions"])
    return blocks(
        section(3, words("question"), markup.quotation(state["run"]["question"])),
        section(3, words("background"), prose(state["background"])),
        section(3, words("earlier"), _earlier_run(state, words)),
        rubric_sections(state["rubric"], words, 3) if state["rubric"] else "",
        section(3, words("decisions"), decision_list(state["decisions"], words) if steered else ""),
    )


def reach(state: RunState, words: Words) -> str:
    return section(3, words("coverage"), coverage(state, words, LISTED_PROBLEMS))


def cautions(state: RunState, words: Words) -> str:
    """For the overview, since some readers go no further."""
    doubted = [f"[{each['id']}]" for each in state["positions"][-1]["paragraphs"] if each["flags"] or each["unsourced"]]
    untraced = words("warning.untraced", paragraphs=" ".join(doubted)) if doubted else ""
    judgement = latest_judgement(state)
    reservations = gate.reservations(judgement, words) if judgement else ""
    mishaps = map(markup.text, status.mishaps(state, words))
    return section(3, words("warnings"), bullets([reservations, untraced, *mishaps]))


def assessment_lead(state: RunState, words: Words) -> str:
    judgement = latest_judgement(state)
    return blocks(status.result(state, words), gate.judge(state, judgement, words) if judgement else "")


def assessment_findings(state: RunState, words: Words) -> str:
    judgement = latest_judgement(state)
    if judgement is None:
        return ""
    return blocks(
        section(3, words("gate.lost"), gate.lost_list(state, judgement, words)), gate.findings(judgement, words, 3)
    )


def run_record(state: RunState, places: Places, words: Words) -> str:
    return bullets(
        [
            *record.course(state, words),
            record.models(state, words),
            words.field("run_dir", code(places.run_dir)),
            words.field("run_files", words.join(map(code, run_file_names(state)))),
        ]
    )


def _earlier_run(state: RunState, words: Words) -> str:
    earlier = state["run"]["earlier"]
    if earlier is None:
        return ""
    key = "earlier.passed" if earlier["outcome"] == "passed" else "earlier.provisional"
    return blocks(
        words(key, run=code(earlier["run_id"])),
        bullets(
            [
                words.field("question", markup.text(earlier["question"])),
                words.field("section.conclusion", prose(without_citations(earlier["conclusion"]))),
            ]
        ),
    )
