"""Who deliberates in a round, and through which lens."""

from collections.abc import Sequence
from typing import TypeVar

from .settings import MAX_LENSES
from .state import Deliberation, Lens, RunState

Item = TypeVar("Item")

DEFAULT_LENSES: list[Lens] = [
    {"key": "mechanism", "focus": ""},
    {"key": "refutation", "focus": ""},
    {"key": "second_order", "focus": ""},
]


def first_lenses(users: Sequence[str], extra: Sequence[str]) -> list[Lens]:
    """The user's own lenses, or else the defaults and those that framing added."""
    named: list[Lens] = [{"key": "custom", "focus": focus} for focus in dict.fromkeys(users or extra) if focus]
    return named if users else [*DEFAULT_LENSES, *named]


def round_lenses(state: RunState, round: int) -> list[Lens]:
    if round == 1:
        return state["lenses"]
    gaps = [gap["next_step"] for gap in state["judgements"][round - 2]["gaps"] if gap["need"] == "needs-thinking"]
    lenses: list[Lens] = [{"key": "gap", "focus": "\n".join(group)} for group in grouped(gaps, MAX_LENSES)]
    # Refutation fills in first: a revised position needs an attacker more than a restatement.
    fillers = sorted(state["lenses"], key=lambda lens: lens["key"] != "refutation")
    return lenses + fillers[: max(0, len(DEFAULT_LENSES) - len(lenses))]


def seat_round(state: RunState, round: int) -> list[Deliberation]:
    lenses = round_lenses(state, round)
    seats = [lenses] if state["mode"] == "solo" else [[lens] for lens in lenses]
    return [
        {
            "round": round,
            "number": number,
            "lenses": seat,
            "mode": state["mode"],
            "status": "pending",
            "thought": None,
            "failure": None,
        }
        for number, seat in enumerate(seats, 1)
    ]


def grouped(items: Sequence[Item], most: int) -> list[list[Item]]:
    """At most `most` groups of neighbours, none empty, with no item dropped."""
    count = min(len(items), most)
    return [list(items[index * len(items) // count : (index + 1) * len(items) // count]) for index in range(count)]
