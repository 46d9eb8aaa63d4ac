"""What an evaluation found, and its table."""

from collections.abc import Iterable
from typing import Any

from typing_extensions import TypedDict

from deepthink.domain.usage import Usage


class Results(TypedDict):
    table: list[dict[str, Any]]
    cases: list[dict[str, Any]]  # each has a `name`, and an `error` if it could not be graded
    usage: Usage


class Rate(TypedDict):
    count: int
    of: int
    rate: float | None


def rate(hits: Iterable[bool]) -> Rate:
    hits = list(hits)
    return {"count": sum(hits), "of": len(hits), "rate": sum(hits) / len(hits) if hits else None}


def table_text(results: Results) -> str:
    rows, usage = results["table"], results["usage"]
    lines = [[name.replace("_", " ") for name in rows[0]], *([_cell(*each) for each in row.items()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    tokens, cost = usage["input_tokens"] + usage["output_tokens"], _cell("cost_usd", usage["cost_usd"])
    return f"{table}\n\nIn all, kept replies included: {usage['calls']} calls, {tokens:,} tokens, cost {cost}."


def _cell(name: str, value: Any) -> str:
    if value is None:
        return "unknown" if name == "cost_usd" else "-"
    if isinstance(value, dict):
        return f"{value['rate']:.0%} ({value['count']}/{value['of']})" if value["of"] else "-"
    if isinstance(value, float):
        return f"${value:.2f}" if name == "cost_usd" else f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else value
