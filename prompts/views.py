"""What the templates show of the state, at a given share of the evidence (1 is all of it)."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from ..domain.progress import latest_position
from ..domain.provenance import instructions
from ..domain.state import Judgement, RunState, Thought

Item = TypeVar("Item")


def keep(items: Sequence[Item], share: float) -> list[Item]:
    return list(items[: math.ceil(len(items) * share)])


def clip(text: str, share: float, least: int = 0) -> str:
    length = max(least, math.ceil(len(text) * share))
    return text if length >= len(text) else text[:length] + "…"


def common_view(state: RunState) -> dict[str, Any]:
    return {"run": state["run"], "instructions": instructions(state), "rubric": state["rubric"]}


def brief_view(state: RunState, share: float, first: Sequence[str] = ()) -> dict[str, Any]:
    """Passages go last cited first, and those in `first` last of all."""
    parts = state["brief"]
    # By relative rank within its part, so that what a detour found is not the first to go.
    ranks = {id: index / len(part["excerpts"]) for part in parts for index, id in enumerate(part["excerpts"])}
    shown = set(keep(sorted(ranks, key=lambda id: (id not in first, ranks[id])), share))
    item_share = share if first else math.sqrt(share)
    return {
        "has_evidence": bool(state["passages"]),
        "brief": [
            {
                **part,
                **{name: keep(part[name], item_share) for name in ("facts", "uncertain", "conflicts", "gaps")},
                "passages": {id: state["passages"][id] for id in part["excerpts"] if id in shown},
                "left_out": sum(id not in shown for id in part["excerpts"]),
            }
            for part in parts
        ],
    }


def thinking_view(state: RunState, share: float) -> dict[str, Any]:
    """For deliberators and the synthesizer: the brief, and from round 2 the last position and its gate report."""
    lines = _gate_report(state["judgements"][-1]) if state["judgements"] else []
    return {
        **common_view(state),
        **brief_view(state, share),
        "position": latest_position(state),
        "gate_report": [clip(line, math.sqrt(share), least=80) for line in lines],
    }


def thought_text(thought: Thought, share: float) -> str:
    """The conclusion leads, so that trimming takes the detail."""
    lines = [
        f"Conclusion ({thought['confidence']} confidence): {thought['conclusion']}",
        *(f"Reasoning: {step['text']}" for step in thought["reasoning"]),
        f"Strongest objection: {thought['objection']}",
        *(f"Assumes: {text}" for text in thought["premises"]),
        *(f"Consequence: {text}" for text in thought["consequences"]),
        *(f"For {id}: {text}" for id, text in thought["contributions"].items()),
        *(f"Lacks: {text}" for text in thought["missing_facts"]),
    ]
    return clip("\n".join(lines), math.sqrt(share), least=300)


def _gate_report(judgement: Judgement) -> list[str]:
    return [
        *(
            f"{grade['criterion']} {grade['grade']} ({', '.join(grade['paragraphs']) or 'nowhere'})"
            + ("" if grade["grade"] == "met" else f": {grade['reason']}")
            for grade in judgement["grades"]
        ),
        *(
            f"Defect, {defect['severity']} ({', '.join(defect['paragraphs']) or 'overall'}): {defect['problem']}"
            for defect in judgement["defects"]
        ),
        *(f"Next step: {gap['next_step']}" for gap in judgement["gaps"]),
    ]
