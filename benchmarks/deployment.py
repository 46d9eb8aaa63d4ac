"""Many questions at once through aegra, on one instance and on two, with a scripted model.

    . .ci/services && python benchmarks/deployment.py

Each question runs to the user gate on one instance and is approved on the next. It exits 1 if one is lost or mixed up.
"""

import argparse
import asyncio
import math
import os
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import servers
from support.callers import KEYS, operator
from support.player import Player
from support.world import open_world

CALLS_A_RUN = 9
MARK = re.compile(r"(?:ticket|ledger)([0-9]+)x")  # of the question, and of the document sent with it


class Script:
    """Takes its time, carries the question's mark into the conclusion, and notes any prompt with two marks."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.player = seconds, Player()
        self.marks: list[set[str]] = []

    def __call__(self, request: Any) -> dict[str, Any]:
        marks, reply = set(MARK.findall(request.prompt)), self.player(request)
        self.marks.append(marks)
        if request.role == "synthesize":
            reply["conclusion"]["text"] = f"Use Postgres for ticket{min(marks)}x."
        time.sleep(self.seconds)
        return reply


async def ask(number: int, clients: list[Any]) -> tuple[float, dict[str, Any]]:
    first, second = clients[number % len(clients)], clients[(number + 1) % len(clients)]
    input = {
        "question": f"Should we use Postgres or SQLite for ticket{number}x?",
        "documents": [{"name": "load.md", "text": f"Postgres took the write load of ledger{number}x with ease."}],
    }
    started = time.monotonic()
    try:
        thread = (await first.threads.create())["thread_id"]
        await first.runs.wait(thread, servers.GRAPH, input=input)
        output = await second.runs.wait(thread, servers.GRAPH, command={"resume": "A"})
    except Exception as error:
        print(f"Question {number}: {error!r}", file=sys.stderr)
        output = {}
    return time.monotonic() - started, output


async def ask_all(instances: list[servers.Server], numbers: range, at_once: int) -> list[tuple[float, dict[str, Any]]]:
    clients, turns = [each.async_client(KEYS["alice"]) for each in instances], asyncio.Semaphore(at_once)

    async def in_turn(number: int) -> tuple[float, dict[str, Any]]:
        async with turns:
            return await ask(number, clients)

    return await asyncio.gather(*map(in_turn, numbers))


def process_use(instance: servers.Server) -> tuple[float, float]:
    """CPU seconds and peak megabytes of the process that `aegra serve` starts. Linux only."""
    launcher = instance.process.pid
    process = Path("/proc", Path(f"/proc/{launcher}/task/{launcher}/children").read_text().split()[0])
    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), servers.peak_megabytes(process.name)


def database_bytes(url: str) -> int:
    import psycopg

    with psycopg.connect(url) as connection:
        return next(connection.execute("SELECT pg_database_size(current_database())"))[0]


def measure(count: int, options: argparse.Namespace) -> dict[str, float]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        world = stack.enter_context(open_world(scratch / "project"))
        database, redis = stack.enter_context(servers.postgres()), stack.enter_context(servers.redis())
        # Otherwise the scripted server would be taken for a local one, which gets few calls at a time.
        variables = operator(world, max_concurrency=1000)
        instances = [
            stack.enter_context(servers.aegra(scratch / f"instance-{number}", variables, database, redis))
            for number in range(count)
        ]
        world.model.reply = Script(0)
        asyncio.run(ask_all(instances, range(4 * count), 4 * count))  # each instance loads its libraries
        world.model.reply = script = Script(options.seconds)
        cpu_before, bytes_before = sum(process_use(each)[0] for each in instances), database_bytes(database)
        started = time.monotonic()
        results = asyncio.run(ask_all(instances, range(options.questions), options.at_once))
        elapsed = time.monotonic() - started
        cpu, memory = zip(*map(process_use, instances), strict=True)
        grown = database_bytes(database) - bytes_before

    waits = sorted(seconds for seconds, _ in results)
    passed = {number: output for number, (_, output) in enumerate(results) if output.get("outcome") == "passed"}
    foreign = sum(
        set(MARK.findall(str(output))) != {str(number)} or f"ledger{number}x" not in output["report"]
        for number, output in passed.items()
    )
    calls = Counter(mark for marks in script.marks for mark in marks)
    return {
        "Lost": options.questions - len(passed),
        "Mixed up": foreign + sum(len(marks) > 1 for marks in script.marks),
        "Model calls repeated": sum(max(0, made - CALLS_A_RUN) for made in calls.values()),
        "Questions a minute": 60 * len(passed) / elapsed,
        "Median wait, s": waits[len(waits) // 2],
        "p95 wait, s": waits[math.ceil(0.95 * len(waits)) - 1],
        "Peak memory of an instance, MB": max(memory),
        "Instances' CPU a question, s": (sum(cpu) - cpu_before) / options.questions,
        "Database growth a question, kB": grown / 1000 / options.questions,
        "Load average at the end": os.getloadavg()[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--at-once", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=5, help="that each model call takes")
    options = parser.parse_args()
    if missing := servers.missing_programs("postgres", "redis-server", "aegra"):
        sys.exit(f"This needs {', '.join(missing)}; run `. .ci/services` first.")
    one, two = measure(1, options), measure(2, options)
    print("| | One instance | Two instances |\n|---|---|---|")
    for name in one:
        print(f"| {name} | {round(one[name], 2):g} | {round(two[name], 2):g} |")
    sys.exit(any(each["Lost"] or each["Mixed up"] for each in (one, two)))


if __name__ == "__main__":
    main()
