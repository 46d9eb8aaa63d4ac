"""How the state starts, how a step's update joins it, and how it is reopened."""

from collections.abc import Callable
from typing import Any, cast

from .explorations import planned
from .progress import current_round, outcome, unmerged_explorations
from .settings import Settings
from .state import RunInfo, RunState

Update = dict[str, Any]
Reducer = Callable[[Any, Any], Any]


def _merge_by(key: Callable[[Any], Any], *, in_order: bool = False) -> Reducer:
    """For lists that parallel steps add to: an item replaces the one with its key. None empties the list."""

    def merge(old: list[Any], new: list[Any] | None) -> list[Any]:
        merged = [] if new is None else list({key(item): item for item in (*old, *new)}.values())
        return sorted(merged, key=key) if in_order else merged

    return merge


merge_explorations = _merge_by(lambda each: each["number"])
merge_deliberations = _merge_by(lambda each: (each["round"], each["number"]), in_order=True)
merge_calls = _merge_by(lambda call: call["id"])
merge_notices = _merge_by(lambda notice: (notice["code"], *sorted(notice["values"].items())))

REDUCERS = {
    "explorations": merge_explorations,
    "deliberations": merge_deliberations,
    "calls": merge_calls,
    "notices": merge_notices,
}


def applied(state: RunState, update: Update) -> RunState:
    merged = {key: merge(state.get(key, []), update[key]) for key, merge in REDUCERS.items() if key in update}
    return cast(RunState, {**state, **update, **merged})


def opening(run: RunInfo, settings: Settings) -> Update:
    """Sets every key, so that nothing of an earlier run on the thread is left."""
    return {
        "run": run,
        "settings": settings.stored(),
        "mode": "solo" if settings.solo else "panel",
        "background": "",
        "local_files": 0,
        "passages": {},
        "approved": False,
        **{key: [] for key in ("lenses", "skipped", "brief", "decisions", "positions", "judgements")},
        **dict.fromkeys(("rubric", "revision", "reply", "refusal", "stop", *REDUCERS)),
    }


def reopening(state: RunState, reply: object = None) -> Update:
    """Clears what ended the run, so that the first missing step is the one where it stopped."""
    stop, unverified = state["stop"], outcome(state) == "unverified"
    update: Update = {"reply": reply if outcome({**state, "stop": None}) == "paused" else None}
    if not stop and not unverified:
        return update
    update["stop"] = None
    if unverified:  # the one reply that is paid for and yet must be asked for again
        run = {**state["run"], "attempt": state["run"]["attempt"] + 1}
        return update | {"run": run, "judgements": state["judgements"][:-1]}
    if stop and stop["kind"] == "no_evidence" and update["reply"] is None:
        again = {each["question"]: each["queries"] for each in state["explorations"]}
        return update | {"explorations": planned(state, again.items())}
    unsynthesized = [
        each for each in state["deliberations"] if each["round"] == current_round(state) > len(state["positions"])
    ]
    return update | {"explorations": _retried(unmerged_explorations(state)), "deliberations": _retried(unsynthesized)}


def _retried(work: list[Any]) -> list[Any]:
    return [{**each, "status": "pending", "failure": None} for each in work if each["status"] == "failed"]
