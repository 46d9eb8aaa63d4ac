"""How the run went: rounds, deliberators, models and usage."""

from ..domain.progress import outcome
from ..domain.state import MAX_ROUNDS, RunState
from ..domain.usage import Usage, total, totals_by
from . import formats, markup
from .words import Words


def deliberators(state: RunState) -> int:
    return sum(each["status"] == "done" for each in state["deliberations"])


def extra_explorations(state: RunState) -> int:
    return sum(each["round"] > 0 and each["status"] != "pending" for each in state["explorations"])


def course(state: RunState, words: Words) -> list[str]:
    """Markdown list items."""
    fell_back = state["settings"].get("solo") and state["mode"] == "panel"
    mode = words("mode.fallback" if fell_back else f"mode.{state['mode']}")
    rounds = words(f"rounds.{outcome(state)}", count=len(state["positions"]), most=MAX_ROUNDS)
    return [
        words.field("rounds", rounds),
        words.field("deliberators", words("deliberators.count", count=deliberators(state), mode=mode)),
        words.field("extra_explorations", words.count("times", extra_explorations(state))),
        words.field("usage", formats.usage(total(state["calls"]), words.language)),
    ]


def models(state: RunState, words: Words) -> str:
    roles: dict[str, list[str]] = {}
    for model, role in dict.fromkeys((call["model"], call["role"]) for call in state["calls"]):
        roles.setdefault(model, []).append(words(f"role.{role}"))
    named = (words("aside", text=markup.code(model), aside=words.join(names)) for model, names in roles.items())
    return words.field("models", words.join(named))


def usage_by_phase(state: RunState, words: Words) -> dict[str, Usage]:
    return totals_by(state["calls"], lambda call: words(f"role.{call['role']}"))


def usage_table(state: RunState, words: Words) -> str:
    """By role and round."""
    if not state["calls"]:
        return ""
    groups = totals_by(state["calls"], lambda call: (call["role"], call["round"]))
    rows = [[words(f"role.{role}"), str(round or "–"), *_cells(used, words)] for (role, round), used in groups.items()]
    columns = ("role", "round", "calls", "input", "cached", "output", "reasoning", "cost", "time")
    table = markup.table(
        [words(f"usage.{column}") for column in columns],
        [*rows, [f"**{words('usage.total')}**", "", *_cells(total(state["calls"]), words)]],
        ["---", *["--:"] * (len(columns) - 1)],
    )
    return markup.blocks(table, words("usage.note"))


def _cells(used: Usage, words: Words) -> list[str]:
    calls, failed = used["calls"], used["failed_calls"]
    return [
        words("usage.with_failed", calls=calls, failed=failed) if failed else str(calls),
        *(f"{used[kind]:,}" for kind in ("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens")),
        formats.cost(used["cost_usd"], words.language),
        formats.duration(used["seconds"], words.language),
    ]
