"""What every node needs done around it: settings, usage, warnings, stops, run files and progress."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, patch_config
from langgraph.config import get_config
from langgraph.runtime import get_runtime

from ..domain.notices import Stop, Stopped, UsageError, notice
from ..domain.progress import current_round, next_phase
from ..domain.result import Output, Places
from ..domain.state import FORMAT_VERSION, RunState
from ..domain.updates import Update, applied
from ..domain.usage import total
from ..nodes.runtime.host import Host
from ..nodes.runtime.run import Run
from ..nodes.runtime.session import session_for
from ..reports.summary import output
from ..reports.wording import say
from .bridge import wait_for

Node = Callable[[Any, Run], Awaitable[Update]]

_log = logging.getLogger("deepthink")  # ids and kinds only: never a setting, or anybody's text

HOST_KEY = "__deepthink_host"
_WRITER_KEY = "__deepthink_writer"
NO_OUTPUT: Update = dict.fromkeys(Output.__annotations__.keys() - {"mode"})


def sync_and_async(step: Callable[[Any], Awaitable[Update]], name: str) -> Runnable[Any, Update]:
    async def run_async(state: Any) -> Update:
        return await step(state)

    return RunnableLambda(lambda state: wait_for(run_async(state)), afunc=run_async, name=name)


def host_of(config: RunnableConfig, default: Host) -> Host:
    """The runner compiles the graph once and brings a host for each run. A server's callers can send only JSON."""
    brought = config.get("configurable", {}).get(HOST_KEY)
    return brought if isinstance(brought, Host) else default


def worker(node: Node, host: Host) -> Runnable[Any, Update]:
    """A step that runs beside others and sees only its own part."""

    async def step(state: RunState) -> Update:
        return await _perform(node, state, await _run_for(state, host))

    return sync_and_async(step, node.__name__)


def reporting_upward(subgraph: Runnable[Any, Any], name: str) -> Runnable[Any, Update]:
    """A subgraph whose progress events reach the run's stream, whether or not the client asked for subgraphs."""

    def config() -> RunnableConfig:
        return patch_config(get_config(), configurable={_WRITER_KEY: get_runtime().stream_writer})

    async def run_async(state: Any) -> Update:
        return await subgraph.ainvoke(state, config())

    return RunnableLambda(lambda state: subgraph.invoke(state, config()), afunc=run_async, name=name)


def phase(node: Node, host: Host) -> Runnable[Any, Update]:
    """A step that runs alone, so that it can also write the run's files and say what comes next."""

    async def step(state: RunState) -> Update:
        is_report = node.__name__ == "report"
        if state["stop"] and not is_report:  # a worker before it stopped the run
            return {}
        run, policy = await _run_for(state, host), host_of(get_config(), host).policy
        run.log.notices += [each for each in policy.overruled(get_runtime().context) if each not in state["notices"]]
        update = await _perform(node, state, run)
        if (stored := policy.stored(run.settings)) != state["settings"]:
            update["settings"] = stored
        after = applied(state, update)
        if next_phase(after) == "approve":
            update |= output(after, Places(run.session.shown_folder, None, None))
        elif state.get("outcome") and not is_report:
            update |= NO_OUTPUT
        try:
            await asyncio.to_thread(run.session.write_files, after, _brief_output(update))
        except OSError as error:
            return update if is_report else update | {"stop": disk_stop(error)}
        if is_report and not state["stop"]:
            host_of(get_config(), host).sessions.pop(run.info["uid"], None)
        return update

    return sync_and_async(step, node.__name__)


def disk_stop(error: Exception) -> Stop:
    return {"kind": "storage", "cause": notice("run.disk", cause=getattr(error, "strerror", None) or error)}


def check_format(stored: int) -> None:
    if stored > FORMAT_VERSION:
        raise UsageError(f"This run is stored in format {stored}, by a newer deepthink; upgrade to open it.")


async def _run_for(state: RunState, default: Host) -> Run:
    check_format(state["run"]["format"])
    config, runtime = get_config(), get_runtime()
    host, configurable = host_of(config, default), config.get("configurable", {})
    settings = host.policy.later(state["settings"], runtime.context)
    session = await session_for(host, state["run"], settings, runtime.store)
    # On another machine the run's name may have been taken.
    info = state["run"].copy()
    info["id"] = session.folder.name
    # Without a checkpointer interrupt() ends the run silently, and only this private key tells.
    can_pause = configurable.get("__pregel_checkpointer") is not None
    emit: Any = writer if callable(writer := configurable.get(_WRITER_KEY)) else runtime.stream_writer
    return Run(info, session.with_secrets(settings), session, state["calls"], emit, can_pause)


async def _perform(node: Node, state: RunState, run: Run) -> Update:
    language = run.info["language"]
    if not run.session.announced:
        run.session.announced = True
        run.emit({"type": "run", "run_id": run.info["id"], "run_dir": run.session.shown_folder, "language": language})
    name = node.__name__
    if name not in ("explore", "deliberate"):  # the routes announce those, once for all workers
        run.emit({"type": "phase", "phase": next_phase(state), "round": current_round(state)})
    try:
        update = await node(state, run)
    except Stopped as stopped:
        update = {"stop": stopped.stop}
    except OSError as error:
        update = {"stop": disk_stop(error)}
    ending = f"stopped ({stop['kind']})" if (stop := update.get("stop")) else update.get("outcome", "done")
    _log.info("run %s: %s %s, model calls: %d", state["run"]["id"], name, ending, len(run.log.calls))
    for each in run.log.notices:
        run.emit({"type": "warning", "message": say(each, language)})
    if run.log.calls:
        run.emit({"type": "usage", "usage": total(run.session.all_calls([*run.spent, *run.log.calls]))})
    logged = {"calls": run.log.calls, "notices": run.log.notices}
    return update | {key: value for key, value in logged.items() if value}


def _brief_output(update: Update) -> Any:
    """For run.json: the output without the reports, which have files of their own."""
    if not update.get("outcome"):
        return None
    return {key: update[key] for key in Output.__annotations__} | {"report": None, "report_html": None}
