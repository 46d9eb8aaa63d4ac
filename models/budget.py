"""Keeps a run within its budget, counting the calls in flight."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..domain.notices import Notice, Stopped, notice
from ..domain.settings import DEFAULT_TOKEN_BUDGET, Role, Settings
from ..domain.usage import Call, Estimate
from .prices import price
from .targets import Target

USUAL_REPLY = 2_000


class Meter:
    def __init__(self) -> None:
        self._calls: dict[str, Call] = {}
        self._in_flight: list[Estimate] = []

    def add(self, calls: Iterable[Call]) -> None:
        self._calls.update((call["id"], call) for call in calls)

    @contextmanager
    def reserve(self, role: Role, target: Target, input_tokens: int, settings: Settings) -> Iterator[None]:
        """Holds what a call is expected to use while it runs. Raises Stopped if that would pass the budget."""
        reply = max([USUAL_REPLY, *(call["output_tokens"] for call in self._calls.values() if call["role"] == role)])
        expected: Estimate = {"tokens": input_tokens + reply, "cost_usd": price(target, input_tokens, reply)}
        if cause := self._overrun(expected, settings, role=role, model=target.label):
            raise Stopped("budget", cause)
        self._in_flight.append(expected)
        try:
            yield
        finally:
            self._in_flight.remove(expected)

    def _overrun(self, expected: Estimate, settings: Settings, **who: str) -> Notice | None:
        spent: list[Estimate] = [
            {"tokens": call["input_tokens"] + call["output_tokens"], "cost_usd": call["cost_usd"]}
            for call in self._calls.values()
        ]
        ahead = [*spent, *self._in_flight, expected]
        if expected["cost_usd"] != 0 and _cost(ahead) > settings.max_cost:
            return notice("models.budget_cost", **who, limit=f"{settings.max_cost:g}", spent=f"{_cost(spent):.2f}")
        if settings.max_tokens:
            limit, counted = settings.max_tokens, ahead
        else:
            limit = DEFAULT_TOKEN_BUDGET
            counted = [use for use in ahead if use["cost_usd"] is None] if expected["cost_usd"] is None else []
        if _tokens(counted) > limit:
            return notice("models.budget_tokens", **who, limit=f"{limit:,}", spent=f"{_tokens(spent):,}")
        return None


def _cost(uses: Iterable[Estimate]) -> float:
    return sum(use["cost_usd"] or 0 for use in uses)


def _tokens(uses: Iterable[Estimate]) -> int:
    return sum(use["tokens"] for use in uses)
