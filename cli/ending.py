"""The last lines of a run: its summary, where its files are, and how to go on."""

import shlex
from collections.abc import Mapping
from typing import Any

from rich.text import Text

from ..reports.markup import code
from ..reports.words import Words
from .screen import Screen, out, print_markdown, said, text

_PLACES = {"run_dir": "run_dir", "html_path": "summary.html", "report_path": "summary.report"}
_ANSWERS = {"a": "--approve", "b": "--adjust TEXT", "e": "--rubric FILE", "c": "--explore TEXT"}


def as_json(output: Mapping[str, Any]) -> dict[str, Any]:
    """The reports have files of their own."""
    return {key: value for key, value in output.items() if key not in ("report", "report_html")}


def resume_command(run_id: str, given: Mapping[str, Any]) -> str:
    places = (f"--{name.replace('_', '-')}={given[name]}" for name in ("root", "cache_dir") if name in given)
    return shlex.join(["deepthink", "resume", run_id, *places])


def print_summary(output: Mapping[str, Any], resume: str) -> None:
    if not out.is_watched:
        print_markdown(output["summary"])
        return
    # Paths and commands are set apart from the wrapped text, so that they can be clicked or copied.
    language = output["language"]
    paths = {label: output[key] for key, label in _PLACES.items() if output[key]}
    out.print()
    print_markdown(
        "\n".join(line for line in output["summary"].split("\n") if not line.endswith(tuple(map(code, paths.values()))))
    )
    out.print()
    for label, path in paths.items():
        print_labelled(out, Words(language)(label), path)
    if output["outcome"] in ("incomplete", "unverified"):
        print_labelled(out, said("go_on", language), resume + _needed_flag(output))


def _needed_flag(output: Mapping[str, Any]) -> str:
    """Without it, a resume would end the same way."""
    if output["outcome"] == "unverified":
        return " --gate-model MODEL"
    if output["cause"] and output["cause"]["kind"] == "budget":
        return " --max-tokens N" if "--max-tokens" in output["cause"]["message"] else " --max-cost USD"
    return ""


def print_how_to_answer(screen: Screen, resume: str, language: str) -> None:
    screen.print(text(said("paused", language), "bold"))
    for key, flag in _ANSWERS.items():
        print_labelled(screen, said(f"answer.{key}", language), f"{resume} {flag}")


def print_labelled(screen: Screen, label: str, value: str) -> None:
    screen.print_line(text(label, "dim"))
    screen.print_line(Text("  "), text(value, "accent"))
