"""Drives one durable run on its own SQLite checkpointer, from one pause to the next."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, aclosing, asynccontextmanager
from pathlib import Path
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot

from ..domain.events import Event
from ..domain.notices import UsageError
from ..domain.progress import next_phase
from ..domain.result import Approval, Output
from ..domain.settings import REPLACEABLE, Settings
from ..domain.state import RunState
from ..domain.updates import applied
from ..nodes.runtime.host import Host
from ..nodes.start import start
from ..storage.checkpoints import CHECKPOINT_FILE, open_checkpointer
from ..storage.environment import checked_settings, folders, load_settings
from ..storage.runs import exclusively, find_run, make_ready, unwritable
from .intake import OPENED_KEY, Opened
from .result import Result
from .steps import HOST_KEY, check_format, disk_stop
from .wiring import Graph, graph

_THREAD = "run"  # each run has a database of its own


class Runner:
    def __init__(self, given: Settings, host: Host, on_event: Callable[[Event], object] | None) -> None:
        self._given, self._host, self._on_event = given, host, on_event

    async def begin(self, question: str, follows: str | None = None) -> Result:
        given, earlier = self._given, None
        if follows is not None:
            folder, here = await asyncio.to_thread(self._find, follows)
            async with self._opened(folder, lock=False) as durable:
                earlier = self._state(await durable.aget_state(self._config()), folder)
            if not earlier["positions"]:
                raise UsageError(f"Run {folder.name} has no conclusion to follow up; resume it first.")
            self._check_own_models(earlier)
            # The sources and models carry over; the rubric and how the user is asked are each run's own.
            own = {"rubric_text", "lenses", "unattended", "solo"}
            inherited = {name: value for name, value in earlier["settings"].items() if name not in own}
            given = checked_settings(inherited | here | given.model_dump(exclude_unset=True))
        opened = Opened(await start(question, given, self._host, follows=earlier))
        state = applied(cast(RunState, {}), opened)
        folder = self._host.sessions[state["run"]["uid"]].folder
        return await self._drive(folder, None, lambda _: {"question": question}, opened)

    async def go_on(self, reference: str, answer: object = None) -> Result:
        """From wherever the run stopped. At the user gate with no answer, it stays paused."""
        folder, here = await asyncio.to_thread(self._find, reference)
        context = checked_settings(self._given.model_dump(exclude_unset=True, include=set(REPLACEABLE)) | here)

        def next_input(snapshot: StateSnapshot) -> Any:
            state = self._state(snapshot, folder)
            if answer is not None and (state["approved"] or not state["brief"]):
                raise UsageError(f"Run {folder.name} is not at the user gate; resume it without an answer.")
            values = snapshot.values
            if _is_settled(values) and values["run_dir"] == str(folder) and Path(values["report_path"]).exists():
                return None  # nothing runs, so a report that the user has written in stays as it is
            self._check_own_models(state)
            if answer is not None and snapshot.interrupts:
                return Command(resume={snapshot.interrupts[0].id: answer})
            if answer is not None:
                return {"resume": {"answer": answer}}
            replaces_at_gate = next_phase(state) == "approve" and context.model_fields_set - here.keys()
            # Not `next`: it leaves out a step that had finished, whose writes a new input would discard.
            return None if snapshot.tasks and not state["stop"] and not replaces_at_gate else {"resume": True}

        return await self._drive(folder, context, next_input)

    async def _drive(
        self,
        folder: Path,
        context: Settings | None,
        next_input: Callable[[StateSnapshot], Any],
        opened: Opened | None = None,
    ) -> Result:
        config = self._config({OPENED_KEY: opened})
        state: Any = {}  # kept up here too, since a checkpointer that fails does not have the latest
        has_worked, approval = False, None
        try:
            async with self._opened(folder, lock=True) as durable:
                snapshot = await durable.aget_state(config)
                state = applied(cast(RunState, snapshot.values), opened or {})
                input = await asyncio.to_thread(next_input, snapshot)
                stream: Any = durable.astream(
                    input, config, context=context, stream_mode=["custom", "updates"], durability="sync"
                )
                async with aclosing(stream):
                    async for mode, chunk in stream:
                        if mode == "updates":
                            for update in (each for node, each in chunk.items() if node in graph.nodes):
                                state = applied(state, update or {})
                            approval = next((each.value for each in chunk.get("__interrupt__", ())), approval)
                            continue
                        has_worked = True
                        if self._on_event:
                            self._on_event(cast(Event, chunk))
        except sqlite3.Error as error:
            if not has_worked:
                raise UsageError(
                    f"The checkpoints of run {folder.name} cannot be opened or written: {error}."
                ) from None
            return _result(state if _is_settled(state) else await self._wind_up(state, context, error))
        finally:
            for session in list(self._host.sessions.values()):
                await session.close_library()
        return _result(state, approval)

    async def _wind_up(self, state: Any, context: Settings | None, error: Exception) -> Mapping[str, Any]:
        """Reports what there is, with no checkpointer."""
        session = self._host.sessions.get(state["run"]["uid"])
        ending = {"stop": disk_stop(error), "calls": session.all_calls(state["calls"]) if session else state["calls"]}
        stopped = Opened({key: state[key] for key in RunState.__annotations__} | ending)
        question = state["run"]["question"]
        return await graph.ainvoke({"question": question}, self._config({OPENED_KEY: stopped}), context=context)

    def _check_own_models(self, state: RunState) -> None:
        """What was shown only to a user's own model must not go to the default one unasked."""
        stored, named = checked_settings(state["settings"]), self._given.model_fields_set
        for role, unused in state["run"]["own_models"].items():
            is_named = "model" in named or self._given.model_for(role) != self._given.model
            if role not in self._host.models and not is_named and stored.model_for(role) == unused:
                raise UsageError(
                    f"Run {state['run']['id']} used your own model object for {role}; "
                    "pass it again as models=, or name another with --model."
                )

    def _find(self, reference: str) -> tuple[Path, dict[str, Any]]:
        """The run's folder, and the paths that hold here, since a project may have been moved."""
        root, cache_dir = folders(load_settings(self._given))
        folder, record = find_run(root, cache_dir, reference)
        check_format(record["format"])  # before its checkpoints are touched, which this version may not read
        if not (folder / CHECKPOINT_FILE).exists():
            raise UsageError(f"Run {folder.name} was started on a graph or server; go on with it there, on its thread.")
        return folder, {"root": root, "cache_dir": cache_dir}

    def _config(self, extra: dict[str, Any] | None = None) -> RunnableConfig:
        return {"configurable": {"thread_id": _THREAD, HOST_KEY: self._host, **(extra or {})}}

    @staticmethod
    def _state(snapshot: StateSnapshot, folder: Path) -> RunState:
        if "run" not in snapshot.values:
            raise UsageError(f"Run {folder.name} was stopped before its first step; ask the question again.")
        return cast(RunState, snapshot.values)

    @staticmethod
    @asynccontextmanager
    async def _opened(folder: Path, *, lock: bool) -> AsyncIterator[Graph]:
        with ExitStack() as held:
            if lock:
                try:
                    await asyncio.to_thread(held.enter_context, exclusively(folder))
                    await asyncio.to_thread(make_ready, folder)
                except OSError as error:
                    raise unwritable(error) from None
            async with open_checkpointer(folder) as checkpointer:
                yield graph.copy({"checkpointer": checkpointer})


def _is_settled(values: Mapping[str, Any]) -> bool:
    """No resume can change the outcome, and the report has been written."""
    return values.get("outcome") in ("passed", "capped")


def _result(values: Mapping[str, Any], approval: Approval | None = None) -> Result:
    return Result(**{key: values[key] for key in Output.__annotations__}, approval=approval)
