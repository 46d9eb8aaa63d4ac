"""Step 4: an independent model grades the position, and code computes the verdict."""

from typing import Any

from ..domain.control import make_control
from ..domain.explorations import gap_assignments, planned
from ..domain.replies import GateReply
from ..domain.rubric import the_rubric
from ..domain.state import MAX_ROUNDS, Judgement, RunState
from ..domain.updates import Update
from ..domain.verdict import judge, why_unreadable
from ..models.request import Objection
from ..prompts.views import brief_view, common_view
from .runtime.run import Run


async def gate(state: RunState, run: Run) -> Update:
    judgement = await _grade(state, run)
    texts = {criterion["id"]: criterion["text"] for criterion in the_rubric(state)["criteria"]}
    round, verdict = judgement["round"], judgement["verdict"]
    run.emit(
        {
            "type": "gate",
            "round": round,
            "verdict": verdict,
            "grades": [{**grade, "text": texts[grade["criterion"]]} for grade in judgement["grades"]],
        }
    )
    update: Update = {"judgements": [*state["judgements"], judgement]}
    # A run with no explorations so far has no source to search.
    if verdict == "FAIL" and round < MAX_ROUNDS and state["explorations"]:
        update["explorations"] = planned(state, gap_assignments(judgement["gaps"]), round)
    return update


async def _grade(state: RunState, run: Run) -> Judgement:
    rubric, position = the_rubric(state), state["positions"][-1]
    control = make_control(run.info["question"], rubric, position, run.info["language"])
    cited = [id for paragraph in position["paragraphs"] for id in paragraph["passages"]]

    def view(share: float) -> dict[str, Any]:
        return {
            **common_view(state),
            **brief_view(state, share, first=cited),
            "rubric": {**rubric, "criteria": [*rubric["criteria"], control.criterion]},
            "position": position,
        }

    def review(reply: GateReply) -> Objection | None:
        problem = why_unreadable(reply, rubric, control, position)
        return Objection(problem, fatal=True) if problem else None

    reply = await run.ask("gate", GateReply, view, round=position["round"], review=review)
    return judge(reply, rubric, control, position, run.answered_by)
