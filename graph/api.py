"""The short way from Python: durable runs with nothing to set up."""

import inspect
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from langchain_core.retrievers import BaseRetriever

from ..domain.events import Event
from ..domain.notices import UsageError
from ..domain.result import Approval
from ..domain.settings import Settings
from ..storage.environment import checked_settings
from .bridge import wait_for
from .result import Result
from .runner import Runner
from .wiring import ChatModels, make_host

OnApproval = Callable[[Approval], Any]
OnEvent = Callable[[Event], object]

_MOST_REFUSALS = 5  # in a row; a callback that keeps giving one wrong answer would loop for ever


class _Call:
    """One call of this module's functions: its first leg, then a leg for each answer at the user gate."""

    def __init__(
        self,
        settings: Settings | None,
        overrides: dict[str, Any],
        on_approval: OnApproval | None,
        on_event: OnEvent | None,
        models: ChatModels | None,
        retrievers: Sequence[BaseRetriever],
    ) -> None:
        given = (settings.model_dump(exclude_unset=True) if settings else {}) | overrides
        if on_approval is None:
            given.setdefault("unattended", True)
        self.runner = Runner(checked_settings(given), make_host(models, retrievers), on_event)
        self._on_approval = on_approval
        self._refusals = 0

    def finish(self, first_leg: Coroutine[Any, Any, Result]) -> Result:
        """The callback runs on the caller's own thread, where it may wait for the keyboard."""
        result = wait_for(first_leg)
        while (answer := self._ask(result)) is not None:
            result = wait_for(self.runner.go_on(result.run_id, answer))
        return result

    async def afinish(self, first_leg: Coroutine[Any, Any, Result]) -> Result:
        result = await first_leg
        while (answer := await asked if inspect.isawaitable(asked := self._ask(result)) else asked) is not None:
            result = await self.runner.go_on(result.run_id, answer)
        return result

    def _ask(self, result: Result) -> Any:
        if result.approval is None or self._on_approval is None:
            return None
        refusal = result.approval["refusal"]
        self._refusals = self._refusals + 1 if refusal else 0
        if self._refusals >= _MOST_REFUSALS:
            raise UsageError(f"on_approval's answers were not taken, and run {result.run_id} stays paused: {refusal}")
        return self._on_approval(result.approval)


def think(
    question: str,
    settings: Settings | None = None,
    *,
    follows: str | None = None,
    on_approval: OnApproval | None = None,
    on_event: OnEvent | None = None,
    models: ChatModels | None = None,
    retrievers: Sequence[BaseRetriever] = (),
    **overrides: Any,
) -> Result:
    """Thinks a question through. Any field of `Settings` may be given as a keyword.

    `on_approval` answers the user gate, or returns None to leave the run paused; without it the run is unattended.
    `follows` names an earlier run to follow up. `on_event` receives the progress events.
    """
    call = _Call(settings, overrides, on_approval, on_event, models, retrievers)
    return call.finish(call.runner.begin(question, follows))


async def athink(
    question: str,
    settings: Settings | None = None,
    *,
    follows: str | None = None,
    on_approval: OnApproval | None = None,
    on_event: OnEvent | None = None,
    models: ChatModels | None = None,
    retrievers: Sequence[BaseRetriever] = (),
    **overrides: Any,
) -> Result:
    """As `think`; `on_approval` may be a coroutine function."""
    call = _Call(settings, overrides, on_approval, on_event, models, retrievers)
    return await call.afinish(call.runner.begin(question, follows))


def resume(
    run: str,
    answer: object = None,
    *,
    settings: Settings | None = None,
    on_approval: OnApproval | None = None,
    on_event: OnEvent | None = None,
    models: ChatModels | None = None,
    retrievers: Sequence[BaseRetriever] = (),
    **overrides: Any,
) -> Result:
    """Goes on with a run: an id, a unique prefix or "last". A model or budget given here replaces the stored one."""
    call = _Call(settings, overrides, on_approval, on_event, models, retrievers)
    return call.finish(call.runner.go_on(run, answer))


async def aresume(
    run: str,
    answer: object = None,
    *,
    settings: Settings | None = None,
    on_approval: OnApproval | None = None,
    on_event: OnEvent | None = None,
    models: ChatModels | None = None,
    retrievers: Sequence[BaseRetriever] = (),
    **overrides: Any,
) -> Result:
    call = _Call(settings, overrides, on_approval, on_event, models, retrievers)
    return await call.afinish(call.runner.go_on(run, answer))
