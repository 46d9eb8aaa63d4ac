"""Step 4: one deliberator, with one lens or, in solo mode, all of them."""

from collections.abc import Container

from ..domain.citations import make_claim, mark_unknown
from ..domain.notices import Stopped, ends_the_run, notice
from ..domain.replies import DeliberateReply
from ..domain.rubric import the_rubric
from ..domain.settings import Role
from ..domain.state import Deliberation, RunState, Thought
from ..domain.updates import Update
from ..prompts.views import thinking_view
from ..reports.lenses import lens_names
from ..reports.wording import say
from .runtime.run import Run, unknown_citations

_WORDS_A_LENS = 700


class DeliberatorState(RunState):
    seat: Deliberation


async def deliberate(state: DeliberatorState, run: Run) -> Update:
    seat, language = state["seat"], run.info["language"]
    role: Role = "solo" if seat["mode"] == "solo" else "deliberate"
    try:
        words = min(_WORDS_A_LENS, await run.window(role, "synthesize") // 25) * len(seat["lenses"])
        reply = await run.ask(
            role,
            DeliberateReply,
            lambda share: {**thinking_view(state, share), "lenses": seat["lenses"], "words": words},
            round=seat["round"],
            step=str(seat["number"]),
            review=lambda reply: unknown_citations(reply.reasoning, state["passages"]),
        )
        criteria = {criterion["id"] for criterion in the_rubric(state)["criteria"]}
        done: Deliberation = {**seat, "status": "done", "thought": _thought(reply, state["passages"], criteria)}
    except Stopped as stopped:
        if role == "solo" and stopped.stop["kind"] != "budget":
            run.log.notices.append(notice("run.solo_fallback", cause=say(stopped.stop["cause"], language)))
            return {"mode": "panel"}
        if ends_the_run(stopped.stop):
            raise
        done = {**seat, "status": "failed", "failure": stopped.stop}
    run.emit(
        {
            "type": "lens",
            "round": seat["round"],
            "number": seat["number"],
            "lens": lens_names(seat, language),
            "status": "done" if done["thought"] else "failed",
        }
    )
    return {"deliberations": [done]}


def _thought(reply: DeliberateReply, offered: Container[str], criteria: Container[str]) -> Thought:
    def checked(text: str) -> str:
        return mark_unknown(text, offered)

    return {
        "premises": list(map(checked, reply.premises)),
        "reasoning": [make_claim(step.text, step.passages, offered) for step in reply.reasoning],
        "objection": checked(reply.objection),
        "consequences": list(map(checked, reply.consequences)),
        "contributions": {
            each.criterion: checked(each.text) for each in reply.contributions if each.criterion in criteria
        },
        "conclusion": checked(reply.conclusion),
        "confidence": reply.confidence,
        "missing_facts": list(map(checked, reply.missing_facts)),
    }
