"""What the evaluations share: the product's way to call a model, one budget, and the replies already paid for."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from deepthink.domain.notices import Stopped
from deepthink.domain.question import language_of
from deepthink.domain.settings import Role, Scale, Settings
from deepthink.domain.state import FORMAT_VERSION, RunInfo, RunState
from deepthink.domain.usage import Call, Usage, total
from deepthink.graph import build_graph
from deepthink.models.budget import Meter
from deepthink.models.request import Objection, Prompt, Reply, Request
from deepthink.nodes.runtime.host import Host
from deepthink.nodes.runtime.run import Run
from deepthink.nodes.runtime.session import Session
from deepthink.prompts import ENVIRONMENT
from deepthink.reports.wording import say
from deepthink.storage.checkpoints import open_checkpointer
from deepthink.storage.environment import load_settings
from deepthink.storage.files import write_atomically

Case = TypeVar("Case")
Value = TypeVar("Value")

THREAD: Any = {"configurable": {"thread_id": "run"}}  # of a run's own checkpoints


@dataclass
class _SharedBudget(Host):
    meter: Meter = field(default_factory=Meter)

    def hold(self, uid: str, session: Session) -> Session:
        session.models.meter = self.meter
        return super().hold(uid, session)


class _OwnCall(Settings):
    """For a role that the product lacks. It reasons as hard as the synthesizer and the gate."""

    def model_for(self, role: Role) -> str:
        return self.model

    @property
    def scale(self) -> Scale:
        return replace(super().scale, gathering=super().scale.thinking)


class Bench:
    def __init__(self, given: Settings, out: Path, jobs: int) -> None:
        self.given, self.settings, self.out = given, load_settings(given), out.resolve()
        self._counted: list[Call] = []
        self._turns, self._meter = asyncio.Semaphore(jobs), Meter()
        self._sessions: dict[str, Session] = {}
        self._runs: list[Run] = []
        # Prompts state the date, so a kept reply would otherwise fit only until midnight.
        if not (first_day := self.out / "date.txt").exists():
            write_atomically(first_day, date.today().isoformat())
        self._today = first_day.read_text(encoding="utf-8").strip()

    @property
    def usage(self) -> Usage:
        calls = [*self._counted, *(call for run in self._runs for call in run.log.calls)]
        return total(list({call["id"]: call for call in calls}.values()))

    def count(self, calls: list[Call]) -> None:
        """Takes in the calls of a whole run, which may have been made by an earlier command."""
        self._counted += calls
        self._meter.add(calls)

    def host(self) -> Host:
        return _SharedBudget(meter=self._meter)

    async def each(self, work: Callable[[Case], Awaitable[Value]], cases: Iterable[Case]) -> list[Value]:
        async def in_turn(case: Case) -> Value:
            async with self._turns:
                return await work(case)

        return await asyncio.gather(*map(in_turn, cases))

    def info(self, question: str) -> RunInfo:
        return {
            "format": FORMAT_VERSION,
            "uid": "evals",
            "id": "00000000-000000-evals",
            "question": question,
            "language": language_of(question),
            "today": self._today,
            "attempt": 0,
            "attachments": [],
            "earlier": None,
            "own_models": {},
            "retrievers": [],
        }

    def run(self, info: RunInfo, model: str) -> Run:
        """A kept reply is found by its prompt alone, so each model and effort has a folder of its own."""
        if model not in self._sessions:
            root = self.out / "replies" / digest(model, self.settings.effort, self.settings.context_window)
            session = Session(host := self.host(), self.info(""), self.settings.model_copy(update={"root": root}), None)
            self._sessions[model] = host.hold(model, session)
        self._runs.append(Run(info, self.settings, self._sessions[model], [], lambda _: None, can_pause=False))
        return self._runs[-1]

    async def ask(
        self,
        name: Literal["plain", "grade"],
        model: str,
        info: RunInfo,
        schema: type[Reply],
        view: Callable[[float], dict[str, Any]],
        review: Callable[[Reply], Objection | None],
    ) -> tuple[Reply, list[Call]]:
        """One call with a prompt of evals/prompts, which may include the product's parts. Raises Stopped."""
        template, run = ENVIRONMENT.from_string(_PROMPTS[name]), self.run(info, model)

        def prompt(share: float) -> Prompt:
            parts: Any = template.make_module({**view(share), "run": info, "instructions": []})
            return Prompt(parts.system.strip(), parts.user.strip())

        request = Request(cast(Role, name), 0, name, schema, prompt, review)
        settings = _OwnCall.model_validate(self.settings.model_dump() | {"model": model})
        return await run.session.models.ask(request, settings, run.session.keys, [], run.log), run.log.calls


_PROMPTS = {path.stem: path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("prompts/*.jinja")}


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:12]


def cause_of(stopped: Stopped) -> str:
    return say(stopped.stop["cause"], "en")


async def stored_state(run_folder: Path) -> RunState:
    async with open_checkpointer(run_folder) as checkpointer:
        return cast(RunState, (await build_graph(checkpointer).aget_state(THREAD)).values)
