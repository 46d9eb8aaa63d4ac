"""What the user gate shows."""

from ..domain.result import Approval
from ..domain.state import MAX_ROUNDS, BriefItem, RunState
from ..domain.usage import Estimate, total
from . import formats, markup, status
from .brief import Kind, standing_items
from .claims import claim
from .exploration import cited_sources, coverage, source_problems, withheld_terms
from .markup import blocks, bullets, section, text
from .prose import plain
from .rubric import rubric_markdown, rubric_sections
from .wording import say
from .words import Words

MAIN_POINTS: dict[Kind, int] = {"facts": 6, "conflicts": 3, "gaps": 3}
LISTED_SOURCES = 10


def approval(state: RunState, one_round: Estimate, all_rounds: Estimate) -> Approval:
    rubric = state["rubric"]
    assert rubric is not None, "the user gate comes after framing"
    words = Words(state["run"]["language"])
    editable = rubric_markdown(rubric, words.language)
    refusal = markup.one_line(say(state["refusal"], words.language)) if state["refusal"] else None
    no_evidence = [] if state["passages"] else [words("approval.no_evidence")]
    no_files = [] if state["local_files"] or state["settings"].get("no_local") else [words("approval.no_local_files")]
    warnings = [*no_files, *status.mishaps(state, words)]
    description = blocks(
        *(markup.quoted(words.field("status.no_evidence", each)) for each in no_evidence),
        markup.quoted(words.field("approval.refusal", text(refusal or ""))),
        markup.heading(1, words("approval")),
        words.field("question", text(state["run"]["question"])),
        rubric_sections(rubric, words, 2),
        *(section(2, words(f"brief.{kind}"), _points(state, kind, words)) for kind in MAIN_POINTS),
        section(2, words("coverage"), _sources(state, words), coverage(state, words, LISTED_SOURCES)),
        section(2, words("warnings"), bullets(map(text, warnings))),
        section(2, words("usage"), _spending(state, one_round, all_rounds, words)),
        section(2, words("approval.choose"), bullets(words(f"approval.{choice}") for choice in "abc")),
    )
    return {
        "description": description,
        "run_id": state["run"]["id"],
        "language": words.language,
        "question": state["run"]["question"],
        "rubric": rubric,
        "rubric_markdown": editable,
        "main_points": [
            plain(_point(item, words) if kind == "facts" else words.field(f"approval.{kind}", _point(item, words)))
            for kind, most in MAIN_POINTS.items()
            for item in standing_items(state, kind)[:most]
        ],
        "sources": cited_sources(state),
        "problems": source_problems(state),
        "withheld_terms": withheld_terms(state),
        "warnings": [*no_evidence, *warnings],
        "spent": total(state["calls"]),
        "one_round": one_round,
        "all_rounds": all_rounds,
        "refusal": refusal,
        "action_request": {"action": "approve_rubric", "args": {"rubric": editable}},
        "config": {"allow_accept": True, "allow_edit": True, "allow_respond": True, "allow_ignore": False},
    }


def _point(item: BriefItem, words: Words) -> str:
    return claim(item, words, item["flags"], citations=False)


def _points(state: RunState, kind: Kind, words: Words) -> str:
    items = standing_items(state, kind)
    return words.bounded([_point(item, words) for item in items[: MAIN_POINTS[kind]]], len(items), "context.md")


def _sources(state: RunState, words: Words) -> str:
    sources = cited_sources(state)
    return words.bounded([markup.link(source) for source in sources[:LISTED_SOURCES]], len(sources), "context.md")


def _spending(state: RunState, one_round: Estimate, all_rounds: Estimate, words: Words) -> str:
    return bullets(
        [
            words("approval.spent", usage=formats.usage(total(state["calls"]), words.language)),
            words("approval.one_round", estimate=formats.estimate(one_round, words.language)),
            words("approval.all_rounds", rounds=MAX_ROUNDS, estimate=formats.estimate(all_rounds, words.language)),
        ]
    )
