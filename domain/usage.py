"""What model calls used and cost."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from typing_extensions import TypedDict

from .settings import Role

Key = TypeVar("Key")


class Call(TypedDict):
    """One request that a provider answered or failed, repairs and retries each being their own."""

    id: str
    role: Role
    round: int  # 0 before the loop
    model: str
    ok: bool
    input_tokens: int
    cached_tokens: int
    output_tokens: int  # reasoning included
    reasoning_tokens: int
    cost_usd: float | None  # None: the price is unknown
    started: float  # seconds since the epoch
    seconds: float


class Usage(TypedDict):
    calls: int
    failed_calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    reasoning_tokens: int
    cost_usd: float | None
    seconds: float  # during which at least one call was running


class Estimate(TypedDict):
    tokens: int
    cost_usd: float | None


def total(calls: Sequence[Call]) -> Usage:
    costs = [call["cost_usd"] for call in calls]
    return {
        "calls": len(calls),
        "failed_calls": sum(not call["ok"] for call in calls),
        "input_tokens": sum(call["input_tokens"] for call in calls),
        "cached_tokens": sum(call["cached_tokens"] for call in calls),
        "output_tokens": sum(call["output_tokens"] for call in calls),
        "reasoning_tokens": sum(call["reasoning_tokens"] for call in calls),
        "cost_usd": None if None in costs else round(sum(filter(None, costs)), 6),
        "seconds": round(_busy_seconds(calls), 3),
    }


def totals_by(calls: Iterable[Call], key: Callable[[Call], Key]) -> dict[Key, Usage]:
    groups: dict[Key, list[Call]] = {}
    for call in sorted(calls, key=lambda call: call["started"]):
        groups.setdefault(key(call), []).append(call)
    return {name: total(group) for name, group in groups.items()}


def _busy_seconds(calls: Iterable[Call]) -> float:
    busy = covered_to = 0.0
    for start, end in sorted((call["started"], call["started"] + call["seconds"]) for call in calls):
        busy += max(0.0, end - max(start, covered_to))
        covered_to = max(covered_to, end)
    return busy
