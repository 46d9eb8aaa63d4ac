"""A run's progress on standard error: live on a terminal, and as plain lines anywhere else."""

import time

from rich.console import Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from ..domain.events import Event, RunStarted
from ..domain.usage import Usage
from ..reports import formats
from ..reports.markup import shortened
from ..reports.words import Words
from .narration import UNANNOUNCED, narrate
from .screen import err, hanging, said, text
from .stage import CROSS, TICK, Stage


class Progress:
    """As plain lines. The clock stands still while the user is asked."""

    def __init__(self, question: str, language: str) -> None:
        self.language = language
        self.run: RunStarted | None = None
        self._question = shortened(question, 300)
        self._usage: Usage | None = None
        self._elapsed = 0.0
        self._since: float | None = None

    def start(self) -> None:
        self._since = time.monotonic()
        if self.run is None:
            self._log(said("starting", self.language))

    def stop(self, *, finished: bool) -> None:
        self._elapsed, self._since = self._seconds(), None

    def __call__(self, event: Event) -> None:
        if event["type"] == "run":
            self.run, self.language = event, event["language"]
        elif event["type"] == "usage":
            self._usage = event["usage"]
        self._show(event)

    def _show(self, event: Event) -> None:
        for line in narrate(event, self.language):
            self._log(line)

    def _log(self, line: str) -> None:
        minutes, seconds = divmod(int(self._seconds()), 60)
        usd = self._usage and self._usage["cost_usd"]
        err.print_line(Text(f"[{minutes}:{seconds:02}{' ' + formats.cost(usd, self.language) if usd else ''}] "), line)

    def _seconds(self) -> float:
        since = self._since
        return self._elapsed + (time.monotonic() - since if since else 0)


class LiveProgress(Progress):
    """The phase under way is redrawn in place; those that are over stay above it."""

    _live: Live | None = None
    _stage: Stage | None = None

    def start(self) -> None:
        self._since = time.monotonic()
        self._live = Live(console=err, transient=True, refresh_per_second=8, redirect_stdout=False)
        self._draw()
        self._live.start(refresh=True)

    def stop(self, *, finished: bool) -> None:
        super().stop(finished=finished)
        live, self._live = self._live, None
        if live:
            live.update("")
            live.stop()
            self._close_stage(TICK if finished else CROSS)

    def _show(self, event: Event) -> None:
        if self._live is None:
            return
        if event["type"] == "run":
            err.print(hanging([(Text("deepthink", "heading"), text(self._question, "bold"))]))
            err.print_line(text(event["run_id"], "dim"))
            err.print()
        elif event["type"] == "warning":
            err.print(hanging([(Text("!", "caution"), text(event["message"], "caution"))]))
        elif event["type"] == "phase":
            if event["phase"] not in UNANNOUNCED and not (self._stage and self._stage.started == event):
                self._close_stage(TICK)
                self._stage = Stage(event, self.language)
        elif self._stage:
            self._stage.take(event)
        self._draw()

    def _close_stage(self, mark: Text) -> None:
        stage, self._stage = self._stage, None
        if stage:
            self._draw()
            err.print(stage.drawn(mark))

    def _draw(self) -> None:
        waiting = Spinner("dots", "" if self.run else said("starting", self.language), style="accent")
        if live := self._live:
            live.update(Group(self._stage.drawn() if self._stage else waiting, "", self))

    def __rich__(self) -> RenderableType:
        """The last line, drawn anew at each refresh so that its clock runs."""
        figures = [formats.duration(self._seconds(), self.language)]
        if used := self._usage:
            tokens = used["input_tokens"] + used["output_tokens"]
            figures.append(formats.estimate({"tokens": tokens, "cost_usd": used["cost_usd"]}, self.language))
        line = f"  {Words(self.language).join(figures)}   {said('ctrl_c', self.language)}"
        return Text(line, "dim", no_wrap=True, overflow="ellipsis")


def progress_for(question: str, language: str) -> Progress:
    return (LiveProgress if err.is_watched else Progress)(question, language)
