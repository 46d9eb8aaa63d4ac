"""Rewrites the parts of the docs that come from the code. A test fails when they are out of date."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args, get_origin

from deepthink.domain.settings import SCALES, Settings
from deepthink.graph import graph

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "docs" / "settings.md"]


def settings() -> str:
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        default = "" if field.default in (None, [], False) else f"`{field.default}`"
        choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
        rows.append(f"| `{name}` | {default} | {field.description}{f' Takes {choices}.' if choices else ''} |")
    return "\n".join(rows)


def _choices(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return _choices(get_args(annotation)[0]) if get_origin(annotation) is list else []


def effort() -> str:
    rows = [
        "| Effort | Explorer steps | Tokens a step | Pages a search | Brief tokens | Reasoning: gathering, thinking |",
        "|---|--:|--:|--:|--:|---|",
    ]
    for name, scale in SCALES.items():
        amounts = (scale.steps, scale.step_tokens, scale.pages_per_search, scale.brief_tokens)
        rows.append(f"| `{name}` | {' | '.join(f'{n:,}' for n in amounts)} | {scale.gathering}, {scale.thinking} |")
    return "\n".join(rows)


def diagram() -> str:
    """The graph's own edges, less those that only a resume or an early stop takes."""
    edges = [
        f"    {edge.source} {'-.->' if edge.conditional else '-->'} {edge.target}"
        for edge in graph.get_graph().edges
        if not {edge.source, edge.target} & {"__start__", "__end__"}
        and (edge.source != "start" or edge.target == "frame")
        and (edge.target != "report" or edge.source == "gate")
    ]
    return "\n".join(["```mermaid", "flowchart LR", *sorted(edges, key=lambda edge: "start" not in edge), "```"])


PARTS: dict[str, Callable[[], str]] = {"settings": settings, "effort": effort, "diagram": diagram}


def regenerated(text: str) -> str:
    pattern = r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(pattern, lambda found: f"{found[1]}{PARTS[found[2]]()}\n{found[3]}", text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8")
