"""The first node: tell a new question from a follow-up, an answer in the chat, or a resume."""

import asyncio

from langchain_core.messages import HumanMessage
from langgraph.config import get_config
from langgraph.runtime import get_runtime

from ..domain.attachments import read_documents
from ..domain.notices import UsageError
from ..domain.progress import next_phase
from ..domain.result import Places
from ..domain.text import storable
from ..domain.updates import Update, applied, reopening
from ..nodes.runtime.host import Host
from ..nodes.start import start
from ..reports.summary import output
from .state import State
from .steps import NO_OUTPUT, check_format, host_of

OPENED_KEY = "__deepthink_opened"


class Opened(dict[str, object]):
    """The opening state of a run that the runner has started already, to know its folder beforehand."""


async def intake(state: State, default: Host) -> Update:
    config, runtime = get_config(), get_runtime()
    if isinstance(opened := config.get("configurable", {}).get(OPENED_KEY), Opened):
        return NO_OUTPUT | opened
    has_run = "run" in state
    if has_run:
        check_format(state["run"]["format"])

    if resume := state.get("resume"):
        if not has_run:
            raise UsageError("There is no run to resume on this thread.")
        update = reopening(state, resume.get("answer") if isinstance(resume, dict) else None)
        host = host_of(config, default)
        # Stored now, since the run may pause or be killed before any step has stored them.
        update["settings"] = host.policy.stored(host.policy.later(state["settings"], runtime.context))
        if session := host.sessions.get(state["run"]["uid"]):
            await asyncio.to_thread(session.meet_models)
        after = applied(state, update)
        waits = next_phase(after) == "approve"  # the user gate may ask before any step has written an output
        return {**(output(after, Places(state["run_dir"], None, None)) if waits else NO_OUTPUT), **update}

    question, follows = state.get("question"), None
    if not question and state["messages"] and isinstance(message := state["messages"][-1], HumanMessage):
        question = storable(str(message.text))
        if has_run and next_phase(state) == "approve":
            return {"reply": question}
        follows = state if has_run and state["positions"] else None
    if not isinstance(question, str):
        raise UsageError("Give a `question` as text, or a chat message in `messages`.")
    documents = read_documents(state.get("documents") or [])
    return NO_OUTPUT | await start(
        question, runtime.context, host_of(config, default), runtime.store, documents, follows
    )
