"""Drives one durable run on its own SQLite checkpointer, from one pause to the next."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot

from ..domain.events import Event
from ..domain.notices import UsageError
from ..domain.progress import next_phase
from ..domain.result import Output, Places
from ..domain.settings import REPLACEABLE, Settings
from ..domain.state import RunState
from ..domain.updates import applied
from ..nodes.runtime.host import Host
from ..nodes.start import start
from ..reports.summary import output
from ..storage.checkpoints import CHECKPOINT_FILE, open_checkpointer
from ..storage.environment import checked_settings, folders, load_settings
from ..storage.runs import exclusively, find_run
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
        state = applied(cast(RunState, {}), opened) if opened else None
        try:
            async with self._opened(folder, lock=True) as durable:
                snapshot = await durable.aget_state(config)
                state = state or self._state(snapshot, folder)
                async for event in durable.astream(
                    next_input(snapshot), config, context=context, stream_mode="custom", durability="sync"
                ):
                    if self._on_event:
                        self._on_event(cast(Event, event))
                snapshot = await durable.aget_state(config)
        except sqlite3.Error as error:
            if state is None:
                raise UsageError(f"The checkpoints of run {folder.name} cannot be opened: {error}.") from None
            return Result(**output({**state, "stop": disk_stop(error)}, Places(str(folder), None, None)), approval=None)
        values = {key: snapshot.values[key] for key in Output.__annotations__}
        return Result(**values, approval=snapshot.interrupts[0].value if snapshot.interrupts else None)

    def _find(self, reference: str) -> tuple[Path, dict[str, Any]]:
        """The run's folder, and the paths that hold here, since a project may have been moved."""
        root, cache_dir = folders(load_settings(self._given))
        folder, _ = find_run(root, cache_dir, reference)
        if not (folder / CHECKPOINT_FILE).exists():
            raise UsageError(f"Run {folder.name} was started on a graph or server; go on with it there, on its thread.")
        return folder, {"root": root, "cache_dir": cache_dir}

    def _config(self, extra: dict[str, Any] | None = None) -> RunnableConfig:
        return {"configurable": {"thread_id": _THREAD, HOST_KEY: self._host, **(extra or {})}}

    @staticmethod
    def _state(snapshot: StateSnapshot, folder: Path) -> RunState:
        if "run" not in snapshot.values:
            raise UsageError(f"Run {folder.name} was stopped before its first step; ask the question again.")
        state = cast(RunState, snapshot.values)
        check_format(state)
        return state

    @staticmethod
    @asynccontextmanager
    async def _opened(folder: Path, *, lock: bool) -> AsyncIterator[Graph]:
        with ExitStack() as held:
            if lock:
                await asyncio.to_thread(held.enter_context, exclusively(folder))
            async with open_checkpointer(folder) as checkpointer:
                yield graph.copy({"checkpointer": checkpointer})
