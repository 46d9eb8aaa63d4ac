"""Step 1: draft the rubric and split the question."""

import asyncio

from ..domain.explorations import planned
from ..domain.lenses import first_lenses
from ..domain.replies import FrameReply, RubricReply
from ..domain.rubric import completed, rubric_from
from ..domain.rubric_text import parse_rubric
from ..domain.state import RunState
from ..domain.updates import Update
from ..models.request import Objection
from ..prompts.views import common_view
from ..sources.web import load_web_libraries
from .runtime.run import Run

_MAP_TOKENS = 500


async def frame(state: RunState, run: Run) -> Update:
    settings = run.settings
    library = await run.session.library(settings)
    own = parse_rubric(settings.rubric_text) if settings.rubric_text else None
    local = library.inventory.profile if library.inventory.files else ""
    if settings.no_web:  # else it sees no file name, so that the first web queries cannot hold local text
        local = f"{local}\n{await library.file_map(_MAP_TOKENS)}".strip()
    view = {**common_view(state), "own_rubric": own, "web": not settings.no_web, "local": local}
    if not settings.no_web:
        await run.window("frame")  # loads the model's libraries, so that the web's load while it writes
        asyncio.get_running_loop().run_in_executor(None, load_web_libraries)
    reply = await run.ask("frame", FrameReply, lambda _: view, review=lambda reply: lacks_criteria(reply.rubric))

    drafted = rubric_from(reply.rubric)
    assignments = [(each.question or run.info["question"], each.queries) for each in reply.sub_questions]
    return {
        "background": reply.background,
        "rubric": completed(own, drafted) if own else drafted,
        "lenses": first_lenses(settings.lenses, reply.extra_lenses),
        "explorations": planned(state, assignments) if library.has_sources or run.info["earlier"] else [],
    }


def lacks_criteria(rubric: RubricReply) -> Objection | None:
    return None if rubric_from(rubric)["criteria"] else Objection("Every criterion's text is empty.", fatal=True)
