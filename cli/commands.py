"""The commands: what each takes, and which function carries it out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..domain.settings import REPLACEABLE
from .flags import FLAGGED


@dataclass(frozen=True)
class Command:
    takes: str  # its words, as the usage line shows them
    summary: str
    handler: str  # module:function, imported only when it is called
    settings: Collection[str] = ("root", "cache_dir", "language")
    options: Mapping[str, dict[str, Any]] = field(default_factory=dict)


def _switch(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


_JSON = {"--json": _switch("Print the result as one JSON object.")}
_GATE = {
    "--yes -y": _switch("Approve the rubric without asking."),
    "--pause": _switch("Stop at the rubric and exit with 5; answer with resume."),
    **_JSON,
}
_ANSWERS = {
    "--approve": _switch("Go ahead with the rubric."),
    "--adjust": {"metavar": "TEXT", "help": "Say what to change in the rubric or scope."},
    "--explore": {"metavar": "TEXT", "help": "Say what is missing, to explore more first."},
    "--rubric": {"metavar": "FILE", "dest": "edited", "help": "Go ahead with this edited rubric."},
}

COMMANDS = {
    "run": Command("QUESTION", "Think a question through.", "running:run", FLAGGED, _GATE),
    "resume": Command("RUN", "Go on with a paused or stopped run.", "running:resume", REPLACEABLE, _ANSWERS | _GATE),
    "follow-up": Command("RUN QUESTION", "Ask more, building on an earlier run.", "running:run", FLAGGED, _GATE),
    "runs": Command("", "List this project's runs.", "history:runs", options=_JSON),
    "show": Command(
        "RUN",
        "Show a run's summary or report.",
        "history:show",
        options={"--report": _switch("Print the whole report."), **_JSON},
    ),
    "verify": Command("RUN", "Recheck the report's passages; no model.", "verify:verify", options=_JSON),
    "search": Command(
        "QUERY",
        "Search files as an explorer does; no model.",
        "search:search",
        ("docs", "no_local", "root", "cache_dir", "language"),
        {
            "--limit": {"metavar": "N", "type": int, "default": 10, "help": "Passages for each query. [10]"},
            "--json": _switch("Print one JSON line for each query."),
        },
    ),
    "mcp": Command("", "Serve a coding assistant over stdio.", "mcp_command:serve", FLAGGED),
}
