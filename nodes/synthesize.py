"""Step 4: one position from the round's deliberations and the last position."""

from typing import Any

from ..domain.notices import Stopped
from ..domain.position import next_position
from ..domain.progress import current_round, round_deliberations
from ..domain.replies import SynthesizeReply
from ..domain.state import RunState
from ..domain.updates import Update
from ..models.request import Objection
from ..prompts.views import thinking_view, thought_text
from ..reports.lenses import lens_names
from .runtime.run import Run, unknown_citations

_WORDS = 1300


async def synthesize(state: RunState, run: Run) -> Update:
    seats = round_deliberations(state)
    thoughts = [(seat, seat["thought"]) for seat in seats if seat["thought"]]
    if not thoughts:
        raise Stopped(**next(seat["failure"] for seat in seats if seat["failure"]))
    # The position is never trimmed, so it has to leave the gate room for the evidence.
    words = min(_WORDS, await run.window("synthesize", "gate") // 18)

    def view(share: float) -> dict[str, Any]:
        deliberations = [
            (lens_names(seat, run.info["language"]), thought_text(thought, share)) for seat, thought in thoughts
        ]
        return {**thinking_view(state, share), "deliberations": deliberations, "words": words}

    def review(reply: SynthesizeReply) -> Objection | None:
        if not reply.conclusion.text:
            return Objection("The conclusion is empty.", fatal=True)
        if not reply.paragraphs and (reply.recommendation_changed or not state["positions"]):
            return Objection("The position has no body: `paragraphs` is empty.", fatal=False)
        overview = (reply.conclusion, reply.main_argument, reply.largest_uncertainty, reply.confidence_reason)
        return unknown_citations([*overview, *reply.paragraphs], state["passages"]) or _wrong_sums(state, reply)

    reply = await run.ask("synthesize", SynthesizeReply, view, round=current_round(state), review=review)
    return {"positions": [*state["positions"], next_position(state, reply, run.answered_by)]}


def _wrong_sums(state: RunState, reply: SynthesizeReply) -> Objection | None:
    """Mending a slip now costs one call; left to the gate it costs a round, or stands in the report."""
    flags = (flag for paragraph in next_position(state, reply, "")["paragraphs"] for flag in paragraph["flags"])
    slips = [f"{flag['text']} gives {flag['expected']}" for flag in flags if flag["expected"]]
    return Objection(f"Code recomputed your arithmetic: {'; '.join(slips)}. Mend it.", fatal=False) if slips else None
