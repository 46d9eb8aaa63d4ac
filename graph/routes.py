"""Every conditional edge. `domain.progress.next_phase` decides; this fans the parallel phases out."""

from typing import Literal

from langgraph.config import get_stream_writer
from langgraph.types import Send

from ..domain.events import PanelAnnounced, PhaseStarted
from ..domain.progress import current_round, next_phase, pending_deliberations, pending_explorations
from ..domain.state import Phase, RunState
from ..nodes.explore import assignment_for
from ..reports.lenses import lens_name
from .state import Explorer, State


def onward(state: State) -> Phase | list[Send]:
    phase = next_phase(state)
    if phase not in ("explore", "deliberate"):
        return phase
    get_stream_writer()(PhaseStarted(type="phase", phase=phase, round=current_round(state)))
    return _explorers(state) if phase == "explore" else _deliberators(state)


def after_deliberation(state: State) -> Phase | list[Send]:
    """Each deliberator comes here alone. Only a solo one that failed leaves a round with no seat filled."""
    filled = any(each["round"] == current_round(state) for each in state["deliberations"])
    return "synthesize" if filled or state["stop"] else onward(state)


def after_explorer_step(state: Explorer) -> Literal["explore", "__end__"]:
    return "explore" if state["explorations"][0]["status"] == "pending" and not state.get("stop") else "__end__"


def _explorers(state: State) -> list[Send]:
    shared = {"run": state["run"], "settings": state["settings"], "calls": state["calls"]}
    assignment = assignment_for(state)
    return [
        Send("explore", {**shared, "assignment": assignment, "explorations": [exploration]})
        for exploration in pending_explorations(state)
    ]


def _deliberators(state: State) -> list[Send]:
    seats = pending_deliberations(state)
    lenses = [lens_name(lens, state["run"]["language"]) for seat in seats for lens in seat["lenses"]]
    get_stream_writer()(
        PanelAnnounced(
            type="panel", round=seats[0]["round"], mode=state["mode"], lenses=lenses, deliberators=len(seats)
        )
    )
    # A Send is checkpointed whole, and deliberators must not see each other.
    seen = {key: state[key] for key in RunState.__annotations__} | {
        "explorations": [],
        "deliberations": [],
        "skipped": [],
    }
    return [Send("deliberate", {**seen, "seat": seat}) for seat in seats]
