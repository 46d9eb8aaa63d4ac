"""A run's progress on standard error: live on a terminal, and as plain lines anywhere else."""

import threading
import time

from rich.console import Group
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

_FRAME_SECONDS = 0.125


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

    def __init__(self, question: str, language: str) -> None:
        super().__init__(question, language)
        self._live: Live | None = None
        self._stage: Stage | None = None
        self._waiting = Spinner("dots", said("starting", language), style="accent")
        # Rich's own refresh thread races with what is printed above it, and leaves stale lines behind.
        self._drawing = threading.Lock()

    def start(self) -> None:
        self._since = time.monotonic()
        self._live = Live(console=err, transient=True, auto_refresh=False, redirect_stdout=False)
        self._live.start()
        self._draw()
        threading.Thread(target=self._animate, args=(self._live,), daemon=True).start()

    def stop(self, *, finished: bool) -> None:
        super().stop(finished=finished)
        with self._drawing:
            live, self._live = self._live, None
            if live:
                live.update("")
                live.stop()
                self._close_stage(TICK if finished else CROSS)

    def _animate(self, live: Live) -> None:
        while self._live is live:
            time.sleep(_FRAME_SECONDS)
            with self._drawing:
                self._draw()

    def _show(self, event: Event) -> None:
        with self._drawing:
            if self._live is None:
                return
            if event["type"] == "run":
                self._waiting.update(text=Text(" "))
                err.print(hanging([(Text("deepthink", "heading"), text(self._question, "bold"))]))
                err.print_line(text(event["run_id"], "dim"))
                err.print()
            elif event["type"] == "warning":
                err.print(hanging([(Text("!", "caution"), text(event["message"], "caution"))]))
            elif event["type"] == "phase":
                if event["phase"] not in UNANNOUNCED and not (self._stage and self._stage.started == event):
                    self._close_stage(TICK)
                    self._stage = Stage(event, self.language)
                    self._draw()
            elif self._stage:
                self._stage.take(event)

    def _close_stage(self, mark: Text) -> None:
        stage, self._stage = self._stage, None
        if stage:
            self._draw()
            err.print(stage.drawn(mark))

    def _draw(self) -> None:
        if self._live:
            body = self._stage.drawn() if self._stage else self._waiting
            self._live.update(Group(body, "", self._footer()), refresh=True)

    def _footer(self) -> Text:
        figures = [formats.duration(self._seconds(), self.language)]
        if used := self._usage:
            tokens = used["input_tokens"] + used["output_tokens"]
            figures.append(formats.estimate({"tokens": tokens, "cost_usd": used["cost_usd"]}, self.language))
        line = f"  {Words(self.language).join(figures)}   {said('ctrl_c', self.language)}"
        return Text(line, "dim", no_wrap=True, overflow="ellipsis")


def progress_for(question: str, language: str) -> Progress:
    return (LiveProgress if err.is_watched else Progress)(question, language)
