"""Planning explorers, and taking down what they find."""

from collections.abc import Iterable, Mapping, Sequence

from .citations import make_claim, mark_unknown
from .evidence import Passage
from .lenses import grouped
from .replies import MAX_EXPLORERS, ExploreReply
from .state import Exploration, Finding, Gap, RunState

Assignment = tuple[str, Sequence[str]]  # a sub-question and its first queries


def planned(state: RunState, assignments: Iterable[Assignment], round: int = 0) -> list[Exploration]:
    first = max((each["number"] for each in state["explorations"]), default=0) + 1
    return [
        {
            "number": number,
            "round": round,
            "question": question,
            "queries": [query for query in dict.fromkeys(queries) if query] or [question],
            "status": "pending",
            "findings": [],
            "gaps": [],
            "passages": {},
            "tried": [],
            "sources": [],
            "problems": [],
            "withheld_terms": [],
            "local_terms": [],
            "trail": {"steps": 0, "shown": [], "links": {}, "next": None, "read_more": []},
            "failure": None,
        }
        for number, (question, queries) in enumerate(assignments, first)
    ]


def gap_assignments(gaps: Iterable[Gap]) -> list[Assignment]:
    missing = [gap for gap in gaps if gap["need"] == "needs-exploration"]
    return [
        (
            "\n".join(gap["next_step"] for gap in group),
            [query for gap in group for query in gap["queries"] or [gap["next_step"]]],
        )
        for group in grouped(missing, MAX_EXPLORERS)
    ]


def with_notes(exploration: Exploration, reply: ExploreReply, offered: Mapping[str, Passage]) -> Exploration:
    """The exploration with a step's findings added. Of the passages it keeps those that a finding cites."""
    noted = {finding["text"] for finding in exploration["findings"]}
    new: list[Finding] = [
        {**claim, "unsourced": claim["unsourced"] or not claim["passages"], "certainty": finding.certainty}
        for finding in reply.findings
        if finding.text and (claim := make_claim(finding.text, finding.passages, offered))["text"] not in noted
    ]
    cited = {id: offered[id] for finding in new for id in finding["passages"]}
    return {
        **exploration,
        "findings": exploration["findings"] + new,
        "gaps": [mark_unknown(gap, exploration["passages"] | cited) for gap in reply.gaps if gap],
        "passages": exploration["passages"] | cited,
    }
