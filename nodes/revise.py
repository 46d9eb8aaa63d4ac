"""Step 3, choice B in words. It is a node of its own so that the words are stored before a model is asked."""

from ..domain.replies import RubricReply
from ..domain.rubric import rubric_from
from ..domain.state import RunState
from ..domain.updates import Update
from ..prompts.views import common_view
from .frame import lacks_criteria
from .runtime.run import Run


async def revise(state: RunState, run: Run) -> Update:
    revision = state["revision"]
    assert revision is not None
    view = {**common_view(state), "change": revision["text"]}
    reply = await run.ask(
        "revise", RubricReply, lambda _: view, step=str(len(state["decisions"])), review=lacks_criteria
    )
    return {"rubric": rubric_from(reply), "revision": None, "approved": revision["approve"]}
