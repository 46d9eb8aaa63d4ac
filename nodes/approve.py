"""Step 3: the one user gate. Go ahead, adjust the rubric, or explore more."""

import asyncio

from langgraph.types import interrupt

from ..domain.answers import Answer, read_answer
from ..domain.explorations import planned
from ..domain.notices import Stopped, notice
from ..domain.settings import Role
from ..domain.state import MAX_ROUNDS, Decision, RunState
from ..domain.tokens import estimate_tokens
from ..domain.updates import Update
from ..domain.usage import Estimate
from ..prompts.views import brief_view
from ..reports.approval import approval
from .runtime.run import Run

# A round's calls: what each reads besides the brief, and what it writes, reasoning included.
_TYPICAL_TOKENS: dict[Role, tuple[int, int]] = {
    "deliberate": (3_000, 5_000),
    "solo": (3_000, 20_000),
    "synthesize": (7_000, 7_000),
    "gate": (4_000, 6_000),
}


async def approve(state: RunState, run: Run) -> Update:
    if state["reply"] is not None:
        reply = state["reply"]
    elif run.settings.unattended or not run.can_pause:
        return _go_ahead_unattended(state, run)
    else:
        # The node starts again from its top when the answer comes, so nothing before this has an effect.
        estimates = [await asyncio.to_thread(_estimate, state, run, rounds) for rounds in (1, MAX_ROUNDS)]
        await run.session.close_library()  # the answer may come much later, or to another process
        reply = interrupt(approval(state, *estimates))

    answer = read_answer(reply)
    if not isinstance(answer, Answer):
        return {"reply": None, "refusal": answer}
    edited = answer.rubric is not None
    decision: Decision = {"action": answer.action, "text": answer.text, "edited": edited, "automatic": False}
    update: Update = {"reply": None, "refusal": None, "decisions": [*state["decisions"], decision]}
    if edited:
        update["rubric"] = answer.rubric
    if answer.action == "explore":
        return update | {"explorations": planned(state, [(answer.text, [])])}
    if answer.action == "adjust" and not edited:
        return update | {"revision": {"text": answer.text, "approve": answer.approve}}
    return update | {"approved": True}


def _go_ahead_unattended(state: RunState, run: Run) -> Update:
    settings = run.settings
    sources_are_on = state["explorations"] or settings.docs or not (settings.no_web and settings.no_local)
    if sources_are_on and not state["passages"]:
        raise Stopped("no_evidence", notice("run.no_evidence" if state["explorations"] else "run.nothing_to_search"))
    decision: Decision = {"action": "approve", "text": "", "edited": False, "automatic": True}
    return {"approved": True, "decisions": [*state["decisions"], decision]}


def _estimate(state: RunState, run: Run, rounds: int) -> Estimate:
    brief = estimate_tokens(str(brief_view(state, 1)))
    panel: list[Role] = ["solo"] if state["mode"] == "solo" else ["deliberate"] * len(state["lenses"])
    calls = [
        run.session.models.estimate(role, run.settings, run.session.keys, brief + read, written)
        for role in (*panel, "synthesize", "gate")
        for read, written in [_TYPICAL_TOKENS[role]]
    ]
    costs = [call["cost_usd"] for call in calls]
    return {
        "tokens": rounds * sum(call["tokens"] for call in calls),
        "cost_usd": None if None in costs else rounds * sum(filter(None, costs)),
    }
