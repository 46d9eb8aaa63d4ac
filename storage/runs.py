"""Run folders: making, listing, finding and locking them."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from filelock import FileLock, Timeout

from ..domain.notices import UsageError
from .files import remove_drafts, write_atomically
from .project import RUNS_FOLDER, ignore_run_folders, project_report_path, work_tree_of

if TYPE_CHECKING:
    from ..domain.result import Output
    from ..domain.state import Phase

RECORD_FILE = "run.json"
PASSAGES_FILE = "passages.json"  # id to passage, for each that the brief cites

_RUN_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[A-Za-z0-9-]+")


class Record(TypedDict):
    """What run.json holds, so that runs can be listed and shown without loading LangGraph."""

    format: int
    uid: str
    question: str
    started: float  # seconds since the epoch
    phase: "Phase"  # the next one
    output: "Output | None"  # None while the run is working, or if it was killed


def run_homes(root: Path, cache_dir: Path) -> tuple[Path, Path]:
    """Under the root or, if that cannot be written, in the user's cache."""
    return root / RUNS_FOLDER, cache_dir / "runs" / hashlib.sha256(bytes(root)).hexdigest()[:16]


def claim_folder(root: Path, cache_dir: Path, run_id: str, record: Record) -> Path:
    """The folder that is this run's already, or a new one. Its name gets a number if another run has it."""
    if not _RUN_ID.fullmatch(run_id):
        raise UsageError("The thread's state holds no valid run id.")
    in_project, in_cache = run_homes(root, cache_dir)
    for number in count(1):
        name = run_id if number == 1 else f"{run_id}-{number}"
        for folder in (in_project / name, in_cache / name):
            if (found := read_record(folder)) and found["uid"] == record["uid"]:
                return folder
        if project_report_path(root, name).exists():
            continue
        with suppress(FileExistsError):
            folder = _make_folder(name, in_project, in_cache)
            try:
                write_atomically(folder / RECORD_FILE, json.dumps(record, ensure_ascii=False))
            except OSError:
                folder.rmdir()
                raise
            if folder.parent == in_project and work_tree_of(root):
                with suppress(PermissionError):
                    ignore_run_folders(root)
            return folder
    raise AssertionError("count() does not end")


def _make_folder(name: str, home: Path, fallback: Path) -> Path:
    try:
        home.mkdir(parents=True, exist_ok=True)
        (home / name).mkdir()
    except OSError:
        if (home / name).exists():
            raise FileExistsError(name) from None
        fallback.mkdir(mode=0o700, parents=True, exist_ok=True)
        (fallback / name).mkdir()
        return fallback / name
    return home / name


def read_record(folder: Path) -> Record | None:
    try:
        return json.loads((folder / RECORD_FILE).read_bytes())
    except (OSError, ValueError):
        return None


def list_runs(root: Path, cache_dir: Path) -> list[tuple[Path, Record]]:
    """Oldest first."""
    folders = (folder for home in run_homes(root, cache_dir) for folder in home.glob("*/"))
    runs = [(folder, record) for folder in folders if (record := read_record(folder))]
    return sorted(runs, key=lambda run: run[1]["started"])


def find_run(root: Path, cache_dir: Path, reference: str) -> tuple[Path, Record]:
    """By id, unique prefix or `last`."""
    runs = list_runs(root, cache_dir)
    name = Path(reference).name  # a shell completes an id to its folder's path
    exact = runs[-1:] if name == "last" else [run for run in runs if run[0].name == name]
    matches = exact or [run for run in runs if name and run[0].name.startswith(name)]
    if not matches:
        raise UsageError(f"No run {reference!r} under {root}; `deepthink runs` lists them.")
    if len(matches) > 1:
        names = ", ".join(folder.name for folder, _ in matches[-3:])
        raise UsageError(f"{reference!r} begins {len(matches)} run ids, such as {names}; give more of it.")
    return matches[0]


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Held while a process works on the run. The system releases it if that process dies."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        lock.acquire(timeout=0.2)  # long enough to outlast a listing's glance
    except Timeout:
        raise UsageError(f"Run {folder.name} is being worked on by another process; wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def make_ready(folder: Path) -> None:
    """Clears what a killed process left, and raises OSError now if nothing that is paid for could be kept."""
    remove_drafts(folder, "*")
    write_atomically(folder / RECORD_FILE, (folder / RECORD_FILE).read_bytes())


def unwritable(error: OSError) -> UsageError:
    return UsageError(f"The run's folder cannot be written ({error.strerror}); free space or mend its permissions.")


def is_working(folder: Path) -> bool:
    try:
        with FileLock(folder / ".lock", blocking=False):
            return False
    except Timeout:
        return True
