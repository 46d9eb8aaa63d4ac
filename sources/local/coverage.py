"""Which files a run may read, and why others are left out."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...domain.notices import Notice, UsageError, notice
from ...storage.project import work_tree_of
from ..document import Unreadable
from ..reading import MAX_FILE_MB, check_size
from ..reading.formats import is_media
from .exclusions import is_credential, is_own_output
from .walking import entries

MAX_FILES = 100_000
MAX_TOTAL_GB = 5
_NARROW_IT = "name smaller folders with --docs, and add --no-local to leave out the project's own files"


class Covered(NamedTuple):
    path: str
    stamp: str  # changes whenever the file does, but for two writes within one tick of the file system's clock
    changed: float


@dataclass
class Coverage:
    files: dict[str, Covered] = field(default_factory=dict)
    skipped: dict[str, Notice] = field(default_factory=dict)
    named: list[str] = field(default_factory=list)
    size: int = 0


def check_paths(docs: Sequence[Path]) -> None:
    for path in docs:
        try:
            path.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"--docs {path} does not exist; check the path.") from None
        except OSError as error:
            raise UsageError(f"--docs {path} cannot be opened: {error.strerror}.") from None


def survey(root: Path, include_root: bool, docs: Sequence[Path], cache_dir: Path) -> Coverage:
    """Every path given must be resolved. No file is opened."""
    coverage = Coverage()
    folders = [path for path in docs if path.is_dir()]
    if include_root and work_tree_of(root):
        folders.append(root)
    prefix, cache = _prefix(root), _prefix(cache_dir)
    found: dict[str, None] = {}
    for folder in dict.fromkeys(folders):
        paths = list(islice(entries(folder, named=folder in docs), MAX_FILES + 1))
        found |= dict.fromkeys(paths)
        if len(found) > MAX_FILES:
            raise UsageError(f"{folder} takes the search past the limit of {MAX_FILES:,} files; {_NARROW_IT}.")
        source = _source(str(folder), prefix)
        if folder in docs and is_own_output(f"{source}/"):
            coverage.skipped[source] = notice("files.own_output")
        elif folder in docs and not paths:
            coverage.skipped[source] = notice("files.nothing_in_folder")
    named = dict.fromkeys(str(path) for path in docs if path not in folders)
    real_folders: dict[str, bool] = {}
    links = {}
    for path in sorted(found | named):
        source = _source(path, prefix)
        if path not in named and (is_own_output(source) or path.startswith(cache)):
            continue
        parent = path.rpartition(os.sep)[0] or os.sep
        if parent not in real_folders:
            real_folders[parent] = os.path.realpath(parent) == parent
        # Git still lists the files of a tracked folder that has been replaced by a link.
        if not real_folders[parent] or not _admit(coverage, source, path):
            links[source] = os.path.realpath(path)
    for source, target in links.items():
        if not target.startswith(tuple(map(_prefix, folders))) and target not in named:
            coverage.skipped[source] = notice("files.outside_link")
        elif _source(target, prefix) not in coverage.files and target not in real_folders:
            coverage.skipped[source] = notice("files.uncovered_link")
    if coverage.size > MAX_TOTAL_GB * 10**9:
        raise UsageError(f"The files to search are past the limit of {MAX_TOTAL_GB} GB in all; {_NARROW_IT}.")
    coverage.named = [_source(path, prefix) for path in named]
    return coverage


def read_file(path: str) -> bytes:
    """Refuses a file that has been swapped for a link or a pipe since the survey."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        with open(path, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
            status = os.fstat(file.fileno())
            _check(status)
            return file.read(status.st_size)
    except OSError as error:
        raise Unreadable(notice("files.cannot_open", cause=error.strerror)) from None


def _admit(coverage: Coverage, source: str, path: str) -> bool:
    """Enters the file as covered or skipped. False for a link, which can be judged only once all files are known."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return False
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # raises what kept it from being listed
        if is_credential(path.replace(os.sep, "/")):
            raise Unreadable(notice("files.credential"))
        if is_media(source):
            raise Unreadable(notice("files.not_text"))
        _check(status)
    except FileNotFoundError:
        pass  # deleted, though git still tracks it
    except OSError as error:
        coverage.skipped[source] = notice("files.cannot_open", cause=error.strerror)
    except Unreadable as error:
        coverage.skipped[source] = error.reason
    else:
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        coverage.files[source] = Covered(path, stamp, status.st_ctime if os.name == "posix" else status.st_mtime)
        coverage.size += status.st_size
    return True


def _check(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable(notice("files.not_regular"))
    check_size(status.st_size, MAX_FILE_MB)


def _prefix(folder: Path) -> str:
    return str(folder).rstrip(os.sep) + os.sep


def _source(path: str, root_prefix: str) -> str:
    """A name that is not UTF-8 keeps its bytes as escapes, so that it can be stored and still tells files apart."""
    return os.fsencode(path.removeprefix(root_prefix)).decode("utf-8", "backslashreplace").replace(os.sep, "/")
