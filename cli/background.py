"""Runs that work in the background of the MCP server, so that no call waits for one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..domain.events import Event
from ..domain.notices import UsageError
from ..domain.usage import Usage
from .narration import narrate

if TYPE_CHECKING:
    from ..graph import Result

MAX_WORKING = 4

# Given the graph package and the callbacks, it starts or resumes a run.
Work = Callable[..., Awaitable["Result"]]


class Job:
    """A run from one pause to the next."""

    def __init__(self, name: str, work: Work, lines: list[str]) -> None:
        self.name = name  # the run's id or, while files are indexed and there is none yet, a ticket
        self.lines = lines
        self.usage: Usage | None = None
        self.result: Result | None = None
        self.error: str | None = None
        self.begun = asyncio.Event()  # or over
        self._language = "en"
        self.task = asyncio.create_task(self._carry_out(work))

    async def _carry_out(self, work: Work) -> None:
        try:
            graph = await asyncio.to_thread(import_module, "..graph", __package__)  # it takes seconds
            self.result = await work(graph, on_approval=lambda _: None, on_event=self._take)
            self.name = self.result.run_id
        except UsageError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("Run %s crashed", self.name)
            self.error = f"The run crashed with {type(error).__name__}; the server's log has the details."
        finally:
            self.begun.set()

    def _take(self, event: Event) -> None:
        if event["type"] == "run":
            self.name, self._language = event["run_id"], event["language"]
            self.begun.set()
        elif event["type"] == "usage":
            self.usage = event["usage"]
        self.lines += narrate(event, self._language)


class Background:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}  # by the name that each had at first

    def find(self, name: str) -> Job | None:
        """The latest job of the run with this id or ticket."""
        name = self._jobs[name].name if name in self._jobs else name
        return next((job for job in reversed(self._jobs.values()) if job.name == name), None)

    def launch(self, work: Work, run_id: str | None = None) -> Job:
        earlier = self.find(run_id) if run_id else None
        if earlier and not earlier.task.done():
            raise UsageError(f"Run {run_id} is working; follow it with follow_progress.")
        if sum(not job.task.done() for job in self._jobs.values()) >= MAX_WORKING:
            raise UsageError(f"{MAX_WORKING} runs are working, which is the limit; wait for one to end.")
        ticket = f"starting-{len(self._jobs) + 1}"
        job = self._jobs[ticket] = Job(run_id or ticket, work, earlier.lines if earlier else [])
        return job


async def at_most(seconds: float, waited_for: Awaitable[Any]) -> None:
    """Stops waiting, without stopping what is waited for."""
    await asyncio.wait([asyncio.ensure_future(waited_for)], timeout=seconds)
