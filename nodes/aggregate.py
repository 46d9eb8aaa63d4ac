"""Step 3: merge what the explorers found into the brief, and settle the rubric."""

from typing import Any

from ..domain.brief import next_part, nothing_found, pooled
from ..domain.notices import Stopped
from ..domain.progress import unmerged_explorations
from ..domain.replies import AggregateReply
from ..domain.rubric import is_models_draft, rubric_from
from ..domain.state import RunState
from ..domain.updates import Update
from ..prompts.views import brief_view, common_view, keep
from .runtime.run import Run, unknown_citations

_TOKENS_A_PASSAGE = 300  # with the item that cites it


async def aggregate(state: RunState, run: Run) -> Update:
    explorations = unmerged_explorations(state)
    failures = [each["failure"] for each in explorations if each["failure"]]
    if failures and len(failures) == len(explorations):
        raise Stopped(**failures[0])
    await run.session.close_library()

    offered, explorations = pooled(state["passages"], explorations)
    may_revise = is_models_draft(state)
    room = min(run.settings.scale.brief_tokens, await run.window("deliberate", "synthesize", "gate") // 3)

    def view(share: float) -> dict[str, Any]:
        notes = [{**each, "findings": keep(each["findings"], share)} for each in explorations]
        cited = (id for each in notes for finding in each["findings"] for id in finding["passages"])
        return {
            **common_view(state),
            **brief_view(state, share),
            "has_evidence": True,
            "explorations": notes,
            "passages": {id: offered[id] for id in cited if id not in state["passages"]},
            "may_revise": may_revise,
            "most_passages": room // _TOKENS_A_PASSAGE,
        }

    if any(each["findings"] for each in explorations):
        reply = await run.ask(
            "aggregate",
            AggregateReply,
            view,
            round=explorations[0]["round"],
            step=str(len(state["brief"])),
            review=lambda reply: unknown_citations([*reply.facts, *reply.uncertain, *reply.conflicts], offered),
        )
    else:
        reply = nothing_found(explorations)

    part = next_part(state, reply, offered, explorations)
    update = {
        "brief": [*state["brief"], part],
        "passages": state["passages"] | {id: offered[id] for id in part["excerpts"]},
    }
    revised = rubric_from(reply.revised_rubric) if may_revise and reply.revised_rubric else None
    return update | {"rubric": revised} if revised and revised["criteria"] else update
