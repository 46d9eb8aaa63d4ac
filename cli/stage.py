"""One phase as the live display draws it: its title, and a row for each explorer, lens or grade."""

import re
import time
from dataclasses import dataclass, field
from urllib.parse import unquote

from rich.console import Group, RenderableType
from rich.spinner import Spinner
from rich.text import Text

from ..domain.events import Event, GateJudged, PhaseStarted
from ..domain.state import Lookup
from ..reports import formats
from ..reports.markup import shortened
from ..reports.words import Words
from .narration import lookup_kind, panel_size, phase_title
from .screen import hanging, said, text

TICK, HALF, CROSS = Text("✓", "good"), Text("~", "caution"), Text("✗", "bad")
_MARKS = {"done": TICK, "met": TICK, "partial": HALF, "failed": CROSS, "unmet": CROSS}
_VERDICT_STYLES = {"PASS": "bold green", "FAIL": "bold red", "UNVERIFIED": "bold yellow"}
_LATEST_LOOKUPS = 3  # so that four explorers fit 24 lines


@dataclass
class _Worker:
    subject: str
    status: str = "reading"
    lookups: list[Lookup] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


class Stage:
    def __init__(self, started: PhaseStarted, language: str) -> None:
        self.started, self._language = started, language
        self._since = time.monotonic()
        self._workers: dict[int, _Worker] = {}
        self._note = Text()
        self._judged: GateJudged | None = None
        self._spinner = Spinner("dots", style="accent")

    def take(self, event: Event) -> None:
        match event["type"]:
            case "explorer":
                worker = self._workers.setdefault(event["number"], _Worker(event["question"]))
                worker.status = event["status"]
                worker.lookups += event["lookups"]
                worker.sources += event["sources"]
            case "panel":
                self._note = text(panel_size(event, self._language), "dim")
                self._workers = {number: _Worker(lens) for number, lens in enumerate(event["lenses"], 1)}
            case "lens":
                for worker in self._workers.values():  # a solo deliberator finishes every lens at once
                    if f" / {worker.subject} / " in f" / {event['lens']} / ":
                        worker.status = event["status"]
            case "gate":
                self._judged = event
                self._note = text(
                    Words(self._language)(f"verdict.{event['verdict']}"), _VERDICT_STYLES[event["verdict"]]
                )

    def drawn(self, final_mark: Text | None = None) -> RenderableType:
        """With spinners while it lasts, and with the mark and its time once it is over."""
        title = [text(phase_title(self.started, self._language), "bold"), self._note]
        if final_mark:
            title.append(Text(formats.duration(time.monotonic() - self._since, self._language), "dim"))
        working = Text("-", "dim") if final_mark else self._spinner
        rows = [
            (_MARKS.get(worker.status, working), self._worker(worker)) for _, worker in sorted(self._workers.items())
        ]
        mark = CROSS if self._judged and self._judged["verdict"] != "PASS" else final_mark or working
        heading = hanging([(mark, Text("  ").join(filter(None, title)))])
        if self._judged:
            return Group(heading, self._grades(self._judged))
        return Group(heading, hanging(rows, indent=2)) if rows else heading

    def _worker(self, worker: _Worker) -> RenderableType:
        lines = [text(worker.subject)]
        for each in worker.lookups[-_LATEST_LOOKUPS:]:
            lines.append(Text.assemble((f"{lookup_kind(each, self._language)}: ", "dim"), text(each["text"], "accent")))
        if worker.sources:
            names = ", ".join(dict.fromkeys(map(_short_name, reversed(worker.sources))))
            lines.append(text(said("sources", self._language, count=len(worker.sources), names=names), "dim"))
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
        return Group(*lines)

    def _grades(self, judged: GateJudged) -> RenderableType:
        rows = []
        for each in judged["grades"]:
            mark = _MARKS[each["grade"]]
            reason = [] if each["grade"] == "met" else [text(shortened(each["reason"], 220), "dim")]
            grade = Text(formats.grade_name(each["grade"], self._language), mark.style)
            rows.append((mark, text(each["criterion"], "dim"), grade, Group(text(each["text"]), *reason)))
        return hanging(rows, indent=2)


def _short_name(source: str) -> str:
    """A page's site, or a file's name."""
    site = re.match(r"https?://(?:www\.)?([^/]+)", source)
    return unquote(site[1]) if site else source.rpartition("/")[2]
