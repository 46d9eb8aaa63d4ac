"""What the product costs before it thinks: its size on disk and its start-up."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from support.servers import CHECKOUT

from .rows import Row, row
from .ways import TERMINAL, Project

REPEATS = 3


def installed() -> Iterator[Row]:
    """As pip installs it, with compiled bytecode, into an empty environment. It needs a package index."""
    with tempfile.TemporaryDirectory() as scratch:
        source, environment = Path(scratch, "source"), Path(scratch, "environment")
        shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        empty = _megabytes(environment)
        subprocess.run([environment / "bin" / "pip", "install", source], check=True, capture_output=True)
        yield row("Installed without extras", _megabytes(environment) - empty, "{:.0f} MB", most=250, peers="installed")


def start_up(project: Project) -> Iterator[Row]:
    def fastest(*command: str) -> float:
        return min(project.run(*command)[1] for _ in range(REPEATS))

    libraries = fastest(sys.executable, "-c", "import langgraph.graph, langchain_openai")
    yield row("Importing `langgraph.graph` and `langchain_openai`", libraries, "{:.2f} s")
    for argument in ("--help", "runs"):
        yield row(f"`deepthink {argument}`, times that", fastest(*TERMINAL, argument) / libraries, "{:.2f}", most=1 / 3)


def _megabytes(folder: Path) -> float:
    return sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir()) / 1e6
