"""CPU time and memory of a first search, of the same search again, and of ten times the files, beside bm25s.

python -m benchmarks.indexing --data PATH    (needs the `bench` extra, and Linux)
"""

import argparse
import json
import multiprocessing
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from deepthink.sources.local import LocalFiles

from .retrieval import baseline_index

QUERY = "structural subtyping with protocols or abstract base classes"
REPEATS = 3


def measure(data: Path) -> dict[str, float]:
    """Each run is a process of its own, timed after its imports. The fastest of several runs counts."""
    docs = data / "peps" / "docs"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for copy in range(10):
            (scratch / "tenfold" / str(copy)).mkdir(parents=True)
            for file in docs.iterdir():
                shutil.copyfile(file, scratch / "tenfold" / str(copy) / file.name)
        baseline = min(_in_new_process(_baseline, docs) for _ in range(REPEATS))
        first, first_mb = min(_in_new_process(_search, docs, scratch / f"cache{run}") for run in range(REPEATS))
        again, _ = min(_in_new_process(_search, docs, scratch / "cache0") for _ in range(REPEATS))
        tenfold, tenfold_mb = _in_new_process(_search, scratch / "tenfold", scratch / "cache")
    figures = {
        "files": len(list(docs.iterdir())),
        "bm25s_seconds": baseline,
        "first_seconds": first,
        "again_seconds": again,
        "tenfold_seconds": tenfold,
        "first_mb": first_mb,
        "tenfold_mb": tenfold_mb,
        "first_over_bm25s": first / baseline,
        "again_over_first": again / first,
        "tenfold_time_over_first": tenfold / first,
        "tenfold_memory_over_first": tenfold_mb / first_mb,
    }
    return {name: round(value, 3) for name, value in figures.items()}


def _in_new_process(function: Callable[..., Any], *arguments: Path) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _baseline(docs: Path) -> float:
    texts = [file.read_text(encoding="utf-8") for file in docs.iterdir()]
    baseline_index(["loads its modules"])
    started = time.process_time()
    baseline_index(texts)
    return time.process_time() - started


def _search(docs: Path, cache_dir: Path) -> tuple[float, float]:
    started = time.process_time()
    files = LocalFiles(root=docs, include_root=False, docs=[docs], cache_dir=cache_dir)
    if not files.search(QUERY, 10):
        raise RuntimeError(f"Nothing was found in {docs}.")
    files.close()
    # getrusage would count the memory of the parent process too.
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return time.process_time() - started, peak_kb / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder that holds peps/docs")
    print(json.dumps(measure(parser.parse_args().data), indent=2))
