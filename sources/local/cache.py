"""Where indexes are kept. They hold private text, so only their owner can read them."""

import hashlib
import sqlite3
import time
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

UNUSED_INDEX_DAYS = 30


def index_path(cache_dir: Path, scope: object) -> Path:
    """One index for each choice of folders, so that no run is ranked by, or can reach, files that it does not cover."""
    folder = cache_dir / "index"
    cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    name = hashlib.sha256(ascii((scope, _reader_version())).encode()).hexdigest()[:24]
    path = folder / f"{name}.sqlite"
    for other in folder.glob("*.sqlite"):
        with suppress(OSError):
            if other != path and time.time() - other.stat().st_mtime > UNUSED_INDEX_DAYS * 86400:
                discard(other)
                other.with_suffix(".lock").unlink(missing_ok=True)
    return path


def mark_used(path: Path) -> None:
    path.touch(mode=0o600)


def discard(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        path.with_name(path.name + ending).unlink(missing_ok=True)


@cache
def _reader_version() -> str:
    """An index is right only for the code that made it, and nobody has to remember to raise a number."""
    sources = Path(__file__).parent.parent
    code = sorted(sources.rglob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()
    return f"{digest} {unicodedata.unidata_version} {sqlite3.sqlite_version}"
