"""The command line: `python -m evals COMMAND ...`."""

import asyncio
import json
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from deepthink.cli.flags import FLAGGED, add_settings, given_settings
from deepthink.cli.screen import inert
from deepthink.domain.notices import UsageError
from deepthink.models import check_models
from deepthink.storage.environment import checked_settings, variables
from deepthink.storage.project import RUNS_FOLDER

from . import answers, faults, labels
from .arms import ARMS
from .bench import Bench
from .planting import KINDS
from .results import Results, table_text

_GATE_SETTINGS = (
    *("model", "gate_model", "effort", "base_url", "context_window"),
    *("max_concurrency", "timeout", "max_cost", "max_tokens"),
)
_ANSWER_SETTINGS = (
    *(name for name in FLAGGED if name.endswith("model")),
    *(*_GATE_SETTINGS, *answers.SOURCES, "search", "search_url", "allow_hosts", "cache_dir"),
)


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if every case was graded, 1 if some were not, 2 for a wrong input."""
    options = _parser().parse_args(arguments)
    try:
        if options.command == "export":
            print(json.dumps(asyncio.run(faults.export(options.folder)).model_dump(mode="json")))
            return 0
        os.environ.update(variables())  # runs are rooted in the output folder, and would not find this .env
        results = asyncio.run(_evaluate(options))
    except (UsageError, OSError) as error:
        print(inert(str(error)), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from the replies that were kept.", file=sys.stderr)
        return 130
    print(json.dumps(results, indent=1) if options.json else inert(table_text(results)))
    errors = Counter(case["error"] for case in results["cases"] if case["error"])
    for error, count in errors.items():
        print(inert(f"{count} not graded: {error}"), file=sys.stderr)
    return 1 if errors else 0


async def _evaluate(options: Namespace) -> Results:
    bench = Bench(checked_settings(given_settings(options)), options.out, options.jobs)
    judge = getattr(options, "judge_model", None) or bench.settings.model_for("gate")
    check_models(checked_settings(bench.settings.model_dump() | {"model": judge}), variables(), {})
    if options.command == "gate":
        return await labels.evaluate(bench, options.files, options.limit, options.seed)
    if options.command == "faults":
        return await faults.evaluate(bench, options.file, options.kinds, options.each, options.seed)
    return await answers.evaluate(bench, options.file, options.arms, judge, options.limit)


def _parser() -> ArgumentParser:
    parser = ArgumentParser("python -m evals", description="Evaluate deepthink on your model. See docs/evaluation.md.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, about: str | None, settings: Sequence[str]) -> ArgumentParser:
        each = commands.add_parser(name, help=about, description=about)
        each.add_argument("--out", type=Path, default=Path(RUNS_FOLDER, "evals"), help="Keeps replies. [%(default)s]")
        each.add_argument("--jobs", type=_count, default=16, metavar="N", help="Cases at once. [%(default)s]")
        each.add_argument("--json", action="store_true", help="Print the table and every case as JSON.")
        add_settings(each, settings)
        return each

    gate = command("gate", labels.__doc__, _GATE_SETTINGS)
    gate.add_argument("files", type=Path, nargs="+", metavar="FILE")
    gate.add_argument("--limit", type=_count, metavar="N", help="A sample, balanced by data set and label.")
    gate.add_argument("--seed", type=int, default=0)

    planted = command("faults", faults.__doc__, _GATE_SETTINGS)
    planted.add_argument("file", type=Path, metavar="FILE")
    planted.add_argument("--kinds", type=partial(_among, KINDS), default=list(KINDS), help=f"[{','.join(KINDS)}]")
    planted.add_argument("--each", type=_count, default=2, metavar="N", help="Variants a kind and position. [2]")
    planted.add_argument("--seed", type=int, default=0)

    whole = command("answers", answers.__doc__, _ANSWER_SETTINGS)
    whole.add_argument("file", type=Path, metavar="FILE")
    whole.add_argument("--arms", type=partial(_among, ARMS), default=ARMS, help=f"[{','.join(ARMS)}]")
    whole.add_argument("--judge-model", metavar="NAME", help="Grades the answers. Unset, it is the gate's model.")
    whole.add_argument("--limit", type=_count, metavar="N", help="The first N questions.")

    export = commands.add_parser("export", help="Print a run that passed as a line for `faults`.")
    export.add_argument("folder", type=Path, metavar="RUN_FOLDER")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number from 1")
    return int(text)


def _among(choices: Collection[str], text: str) -> list[str]:
    names = {name.strip() for name in text.split(",")}
    if not names <= set(choices):
        raise ArgumentTypeError(f"choose among {','.join(choices)}")
    return [choice for choice in choices if choice in names]


if __name__ == "__main__":
    sys.exit(main())
