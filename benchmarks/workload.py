"""The rows that come from running the reference workload."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .counts import Sent, brief_tokens, by_round, cacheable_share, chain, tokens, verbatim_share
from .rows import Row, row
from .stage import Stage
from .ways import TERMINAL, Asked, Project

CALL_SECONDS = 5
AT_ONCE = 50
TENFOLD = 10

_CALLS, _CHAIN = 15, 7  # of a first-round PASS
_KILLED_AT = (3, 8, 14, 18)  # an explorer's first step, another's second, a deliberator and the gate
_SETTLING_SECONDS = 2  # for the calls beside the one that is held

Ask = Callable[[Sequence[str]], Asked]


class Run(NamedTuple):
    asked: Asked
    calls: list[Sent]
    pages: int

    @property
    def own_share(self) -> float:
        return 1 - chain(self.calls) * CALL_SECONDS / self.asked.seconds

    @property
    def later_rounds(self) -> list[list[Sent]]:
        return by_round(self.calls)[1:]

    @property
    def verbatim(self) -> float:
        return verbatim_share(self.calls, cited_passages(self.asked.run_dir))


def cited_passages(run_dir: Path) -> list[str]:
    return [each["text"] for each in json.loads((run_dir / "passages.json").read_text(encoding="utf-8")).values()]


@dataclass
class Workload:
    stage: Stage
    project: Project
    questions: list[str]

    def counts(self) -> Iterator[Row]:
        """With an instant model."""
        with self.project.dev_server(jobs=1) as server:
            ways = self._ways(server.ask)
            self._each(ways)  # compiles the bytecode, and has the server load its libraries
            usual = self._each(ways)
            yield from _count_rows("", usual, longest := self._each(ways, rounds=4))
            tenfold = self._each(ways, size=TENFOLD)
            yield from _count_rows("Tenfold pages: ", tenfold, self._each(ways, size=TENFOLD, rounds=4))
        for name, runs in (("", usual), ("Tenfold pages: ", tenfold)):
            yield row(
                f"{name}Own time, instant model", _of(runs, _seconds), "{:.1f} s", peers="" if name else "instant"
            )
        yield row("Tenfold pages: times the own time", _ratios(tenfold, usual, _seconds), "{:.1f}", most=12)
        yield row("Peak memory (server: growth)", _of(longest, _memory), "{:.0f} MB", most=200, peers="memory")
        yield row("Tenfold pages: Peak memory (server: growth)", _of(tenfold, _memory), "{:.0f} MB", most=400)
        files = longest["Python"].asked.run_dir.glob("checkpoints.sqlite*")
        yield row("Checkpoints of four rounds", sum(file.stat().st_size for file in files) / 1e6, "{:.1f} MB", most=5)

    def waits(self) -> Iterator[Row]:
        """With calls that take time."""
        with self.project.dev_server(jobs=AT_ONCE) as server:
            ways = self._ways(server.ask)
            self._each(ways)
            alone = self._each(ways, seconds=CALL_SECONDS)
            shares = _of(alone, lambda run: run.own_share)
            yield row(f"Own time, calls taking {CALL_SECONDS} s", shares, "{:.1%}", most=0.05)
            del ways["terminal"]
            together = self._each(ways, AT_ONCE, seconds=CALL_SECONDS)
        yield row(f"{AT_ONCE} runs at once, times one run", _ratios(together, alone, _seconds), "{:.2f}", most=1.5)
        yield row(f"{AT_ONCE} runs at once, peak memory (server: growth)", _of(together, _memory), "{:.0f} MB")

    def kills(self) -> Iterator[Row]:
        """One run in the terminal, killed each time that a call is held, and resumed."""
        self.stage.set(hold=_KILLED_AT)
        arguments = [self.questions[0], "--yes"]
        for _ in _KILLED_AT:
            with self.project.start(*TERMINAL, *arguments) as process:
                try:
                    self.stage.wait_for_held_call()
                    time.sleep(_SETTLING_SECONDS)
                finally:
                    process.kill()
            arguments = ["resume", "last"]
        self.project.run(*TERMINAL, *arguments)
        measure = f"Answered calls paid again after {len(_KILLED_AT)} times `kill -9`"
        yield row(measure, len(self.stage.sent()) - _CALLS, most=0, peers="killed")

    def _ways(self, server: Ask) -> dict[str, Ask]:
        return {"Python": self.project.from_python, "terminal": self.project.in_terminal, "server": server}

    def _each(self, ways: dict[str, Ask], runs: int = 1, **scene: Any) -> dict[str, Run]:
        return {name: self._run(ask, runs, **scene) for name, ask in ways.items()}

    def _run(self, ask: Ask, runs: int = 1, **scene: Any) -> Run:
        self.stage.set(**scene)
        return Run(ask(self.questions[:runs]), self.stage.sent(), self.stage.pages_read())


def _count_rows(prefix: str, first: dict[str, Run], four: dict[str, Run]) -> Iterator[Row]:
    rows = [
        row("Pages read", _of(first, lambda run: run.pages), least=40, peers="pages"),
        row("Checks of its own answer", _of(first, lambda run: len(by_round(run.calls))), least=1, peers="checks"),
        row("Tokens of the brief", _of(first, lambda run: brief_tokens(run.calls) / 1000), "{:.1f}k"),
        row("Model calls, first-round PASS", _of(first, lambda run: len(run.calls)), most=_CALLS, peers="calls"),
        row("Model calls, each later round", _of(four, lambda run: max(map(len, run.later_rounds))), most=5),
        row("Chain, first-round PASS", _of(first, lambda run: chain(run.calls)), most=_CHAIN, peers="chain"),
        row("Chain, each later round", _of(four, lambda run: max(map(chain, run.later_rounds))), most=3),
        row("Input tokens, first-round PASS", _of(first, _thousands), "{:.0f}k", most=140, peers="tokens"),
        row("Input tokens, four rounds", _of(four, _thousands), "{:.0f}k", most=400),
        row("Cacheable input, rounds 2 to 4", _of(four, _cacheable), "{:.0%}", least=0.6, peers="cacheable"),
        row("Cited passages that reach deliberators and gate", _of(four, lambda run: run.verbatim), "{:.0%}", least=1),
    ]
    return (each._replace(measure=prefix + each.measure, peers="" if prefix else each.peers) for each in rows)


def _of(runs: dict[str, Run], figure: Callable[[Run], float]) -> dict[str, float]:
    return {way: figure(run) for way, run in runs.items()}


def _ratios(runs: dict[str, Run], bases: dict[str, Run], figure: Callable[[Run], float]) -> dict[str, float]:
    return {way: figure(run) / figure(bases[way]) for way, run in runs.items()}


def _seconds(run: Run) -> float:
    return run.asked.seconds


def _memory(run: Run) -> float:
    return run.asked.peak_mb


def _thousands(run: Run) -> float:
    return tokens(run.calls) / 1000


def _cacheable(run: Run) -> float:
    return cacheable_share(run.calls)
