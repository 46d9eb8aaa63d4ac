"""Measures deepthink at its default settings, and prints each figure beside its target. Exits 1 if one is missed.

It needs Linux, the `bench` and `studio` extras and idle cores. PATH holds peps/docs, the retrieval_* sets and
questions_decisions/questions.jsonl.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import footprint, planted
from .rows import HEADER, PEERS_NOTE, Row, row
from .stage import stage_apart
from .ways import Project
from .workload import Workload

PARTS = ("counts", "waits", "kills", "start-up", "installed", "planted", "retrieval", "indexing")
_LEAST_RECALL = {"retrieval_en_scholar_multi": 0.60, "retrieval_ja_jsquad": 0.96}


def retrieval_rows(data: Path) -> Iterator[Row]:
    from .retrieval import measure

    for name, found in measure(data).items():
        title = f"Recall at 10, `{name}` (bm25s {found['bm25s']:.3f})"
        yield row(title, found["deepthink"], "{:.3f}", least=_LEAST_RECALL.get(name))


def indexing_rows(data: Path) -> Iterator[Row]:
    from .indexing import measure

    found = measure(data)
    yield row(f"First search of {found['files']} files, times bm25s", found["first_over_bm25s"], "{:.2f}", most=3)
    yield row("The same folder again, times the first", found["again_over_first"], "{:.2f}", most=0.2)
    yield row("Ten times the files, times the time", found["tenfold_time_over_first"], "{:.1f}", most=12)
    yield row("Ten times the files, times the memory", found["tenfold_memory_over_first"], "{:.2f}", most=2)


def planted_rows(run_folder: Path | None) -> Iterator[Row]:
    measure = f"Planted facts, of {len(planted.FACTS)}, that reach the deliberators"
    if run_folder is None:
        yield Row(measure, "not measured: it takes a real model's run, see `--planted`", f"≥ {planted.TARGET}")
    else:
        yield row(measure, len(planted.FACTS) - len(planted.score(run_folder)["missed"]), least=planted.TARGET)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--data", metavar="PATH", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0, help="picks the questions, and with them the pages")
    parser.add_argument("--planted", metavar="RUN_FOLDER", type=Path, help="a run on `benchmarks.planted serve`")
    options = parser.parse_args()
    options.questions = options.data / "questions_decisions" / "questions.jsonl"
    if not options.questions.is_file():
        parser.error(f"{options.questions} is missing.")
    return options


def main() -> None:
    options = _options()
    questions = [json.loads(line)["question"] for line in options.questions.read_bytes().splitlines()]
    random.Random(options.seed).shuffle(questions)
    print(f"Seed {options.seed}, {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}.\n\n{HEADER}")
    missed = False
    with tempfile.TemporaryDirectory() as scratch, stage_apart(options.data) as stage:
        project = Project(Path(scratch), stage.settings())
        workload = Workload(stage, project, questions)
        parts: dict[str, Callable[[], Iterator[Row]]] = {
            "counts": workload.counts,
            "waits": workload.waits,
            "kills": workload.kills,
            "start-up": lambda: footprint.start_up(project),
            "installed": footprint.installed,
            "planted": lambda: planted_rows(options.planted),
            "retrieval": lambda: retrieval_rows(options.data),
            "indexing": lambda: indexing_rows(options.data),
        }
        # In this order, since a child process counts the memory that its parent had, and the last parts take much.
        for name in sorted(options.only, key=PARTS.index):
            for each in parts[name]():
                print(each, flush=True)
                missed |= each.holds is False
    print(f"\nOne figure stands for every way of asking where they agree. {PEERS_NOTE}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
