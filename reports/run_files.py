"""The files of a run's folder."""

from collections.abc import Callable
from functools import partial

from ..domain.state import OVERVIEW, Deliberation, Position, RunState
from .brief import brief_sections
from .deliberation import deliberation_sections
from .exploration import PROBLEMS_FILE, exploration_file, problem_list
from .gate import gate_file
from .lenses import lens_names
from .markup import blocks, code, heading, section, text
from .passages import passage_entries
from .position import DOUBTS, REASONING, position_sections
from .rubric import decision_list, rubric_markdown
from .words import Words


def run_files(state: RunState) -> dict[str, str]:
    """File name to text, for all that the state holds so far."""
    return {name: write().removesuffix("\n") + "\n" for name, write in _writers(state).items()}


def run_file_names(state: RunState) -> list[str]:
    return list(_writers(state))


def _writers(state: RunState) -> dict[str, Callable[[], str]]:
    words = Words(state["run"]["language"])
    files: dict[str, Callable[[], str]] = {}
    if state["rubric"]:
        files["rubric.md"] = partial(rubric_markdown, state["rubric"], words.language)
    for each in state["explorations"]:
        if each["status"] != "pending":
            files[f"exploration-{each['number']:02}.md"] = partial(exploration_file, each, words)
    if state["skipped"] or any(each["problems"] for each in state["explorations"]):
        files[PROBLEMS_FILE] = lambda: section(1, words("problems"), problem_list(state, words))
    if state["brief"]:
        files["context.md"] = partial(_context_file, state, words)
    if state["decisions"]:
        files["user-decisions.md"] = lambda: section(1, words("decisions"), decision_list(state["decisions"], words))
    for each in state["deliberations"]:
        if each["status"] != "pending":
            files[f"deliberation-{each['round']}-{each['number']:02}.md"] = partial(_deliberation_file, each, words)
    for each in state["positions"]:
        files[f"position-{each['round']}.md"] = partial(_position_file, each, words)
    for each in state["judgements"]:
        files[f"gate-{each['round']}.md"] = partial(gate_file, state, each, words)
    return files


def _context_file(state: RunState, words: Words) -> str:
    return blocks(
        heading(1, words("brief")),
        brief_sections(state, words, 2),
        section(2, words("brief.excerpts"), passage_entries(state["passages"], words, 3) or words("none")),
    )


def _deliberation_file(deliberation: Deliberation, words: Words) -> str:
    return blocks(
        heading(1, words("deliberation", round=deliberation["round"], number=deliberation["number"])),
        words.field("lens", text(lens_names(deliberation, words.language))),
        deliberation_sections(deliberation, words, 2),
    )


def _position_file(position: Position, words: Words) -> str:
    return blocks(
        heading(1, words("position", round=position["round"])),
        words.field("written_by", code(position["model"])),
        position_sections(position, (*OVERVIEW, *REASONING, *DOUBTS), words, 2),
    )
