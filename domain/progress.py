"""Where a run stands, read from its state: the route, the round and the outcome."""

from .lenses import seat_round
from .result import Outcome
from .state import MAX_ROUNDS, BriefItem, Deliberation, Exploration, Judgement, Phase, Position, RunState


def next_phase(state: RunState) -> Phase:
    """The first step whose work is missing, which makes going on and resuming the same thing."""
    if state["stop"] or loop_is_over(state):
        return "report"
    if state["rubric"] is None:
        return "frame"
    if pending_explorations(state):
        return "explore"
    if unmerged_explorations(state) or not state["brief"]:
        return "aggregate"
    if state["revision"]:
        return "revise"
    if not state["approved"]:
        return "approve"
    if len(state["positions"]) > len(state["judgements"]):
        return "gate"
    if pending_deliberations(state):
        return "deliberate"
    return "synthesize"


def loop_is_over(state: RunState) -> bool:
    judgements = state["judgements"]
    return bool(judgements) and (judgements[-1]["verdict"] != "FAIL" or len(judgements) >= MAX_ROUNDS)


def outcome(state: RunState) -> Outcome:
    if loop_is_over(state) and not state["stop"]:  # a run whose files could not be written is no success
        verdict = state["judgements"][-1]["verdict"]
        return "passed" if verdict == "PASS" else "unverified" if verdict == "UNVERIFIED" else "capped"
    return "paused" if next_phase(state) == "approve" else "incomplete"


def current_round(state: RunState) -> int:
    """The round in progress or, at the end, the last one. It is 0 before the loop."""
    return len(state["judgements"]) + (not loop_is_over(state)) if state["approved"] else 0


def pending_explorations(state: RunState) -> list[Exploration]:
    return [exploration for exploration in state["explorations"] if exploration["status"] == "pending"]


def unmerged_explorations(state: RunState) -> list[Exploration]:
    merged = {number for part in state["brief"] for number in part["explorations"]}
    return [exploration for exploration in state["explorations"] if exploration["number"] not in merged]


def round_deliberations(state: RunState) -> list[Deliberation]:
    return [each for each in state["deliberations"] if each["round"] == current_round(state)]


def pending_deliberations(state: RunState) -> list[Deliberation]:
    over = {each["number"] for each in round_deliberations(state) if each["status"] != "pending"}
    return [each for each in seat_round(state, current_round(state)) if each["number"] not in over]


def latest_position(state: RunState) -> Position | None:
    return state["positions"][-1] if state["positions"] else None


def latest_judgement(state: RunState) -> Judgement | None:
    """The gate's report on the latest position; None while that position is ungraded."""
    judgements = state["judgements"]
    return judgements[-1] if judgements and len(judgements) == len(state["positions"]) else None


def standing(state: RunState, items: list[BriefItem]) -> list[BriefItem]:
    """Those of the brief's items that no later part closed or superseded."""
    retired = {id for part in state["brief"] for id in (*part["closes"], *part["supersedes"])}
    return [item for item in items if item["id"] not in retired]
