"""Asking questions as users do: from Python, in the terminal and through `langgraph dev`. Linux only."""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from support import servers
from support.environment import with_only

TERMINAL = [sys.executable, "-m", "deepthink.cli"]

# The clock starts after the import, as it does in a program that is already running.
_ASK_FROM_PYTHON = """
import asyncio, json, sys, time
from deepthink.graph import athink

async def ask_all():
    started = time.monotonic()
    results = await asyncio.gather(*map(athink, sys.argv[1:]))
    print(json.dumps([time.monotonic() - started, [[each.outcome, each.run_dir] for each in results]]))

asyncio.run(ask_all())
"""


class Asked(NamedTuple):
    seconds: float
    peak_mb: float
    run_dir: Path


class Project:
    """An empty git work tree, and an environment with no setting but the addresses of the scripted servers."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self.root = folder / "project"
        subprocess.run(["git", "init", "-q", self.root], check=True)
        self.variables = with_only(settings | {"cache_dir": folder / "cache"})
        # An installed package has its bytecode; a checkout or a container may not, which triples the time to import.
        self.variables |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}

    def start(self, *command: str) -> subprocess.Popen[bytes]:
        with (self.root.parent / "errors.log").open("wb") as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors}
            return subprocess.Popen(command, cwd=self.root, env=self.variables, **streams)

    def run(self, *command: str) -> tuple[bytes, float, float]:
        """Its output, seconds and peak megabytes."""
        started = time.monotonic()
        with self.start(*command) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"A run failed:\n{output.decode()}\n{(self.root.parent / 'errors.log').read_text()}")
        return output, time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6

    def from_python(self, questions: Sequence[str]) -> Asked:
        output, _, peak_mb = self.run(sys.executable, "-c", _ASK_FROM_PYTHON, *questions)
        seconds, endings = json.loads(output)
        return Asked(seconds, peak_mb, _passed(endings))

    def in_terminal(self, questions: Sequence[str]) -> Asked:
        """Timed from the command's start to its exit."""
        output, seconds, peak_mb = self.run(*TERMINAL, *questions, "--yes", "--json")
        result = json.loads(output)
        return Asked(seconds, peak_mb, _passed([(result["outcome"], result["run_dir"])]))

    @contextmanager
    def dev_server(self, jobs: int) -> Iterator["DevServer"]:
        with servers.langgraph_dev(self.root.parent / f"server-{time.time_ns()}", self.variables, jobs=jobs) as server:
            yield DevServer(server)


class DevServer:
    def __init__(self, server: servers.Server) -> None:
        self._server = server

    def ask(self, questions: Sequence[str]) -> Asked:
        """The memory is what the server grew by: what it holds when idle is mostly LangGraph's own."""
        pid = self._server.process.pid
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # forgets the peak so far
        before = servers.peak_megabytes(pid)
        seconds, outputs = asyncio.run(self._ask_all(questions))
        grown = servers.peak_megabytes(pid) - before
        return Asked(seconds, grown, _passed([(o["outcome"], o["run_dir"]) for o in outputs]))

    async def _ask_all(self, questions: Sequence[str]) -> tuple[float, list[Any]]:
        client = self._server.async_client()

        async def ask(question: str) -> Any:
            thread = (await client.threads.create())["thread_id"]
            return await client.runs.wait(
                thread, servers.GRAPH, input={"question": question}, context={"unattended": True}
            )

        started = time.monotonic()
        outputs = await asyncio.gather(*map(ask, questions))
        return time.monotonic() - started, outputs


def _passed(endings: Sequence[Sequence[str]]) -> Path:
    """The first run's folder."""
    if failed := [ending for ending in endings if ending[0] != "passed"]:
        raise RuntimeError(f"These runs did not pass: {failed}")
    return Path(endings[0][1])
