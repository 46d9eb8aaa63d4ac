"""The process's queue of pages to extract. When many runs fill it, another core takes the work."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from tempfile import TemporaryFile

from ..document import Document, Unreadable
from . import extraction
from .extraction import Download, extract

SMALLEST_BATCH = 100  # fewer are not worth starting a process for
_LARGEST_BATCH = 250
_ORDINARY_BYTES = 500_000


async def extracted(download: Download) -> Document | Unreadable:
    if download.media_type != "text/html" or len(download.body) > _ORDINARY_BYTES:
        return await asyncio.to_thread(extract, download)  # it may take long, and must not hold the queue up
    return await asyncio.wrap_future(_backlog(os.getpid()).add(download))


class _Backlog:
    """One thread, since more only fight for the interpreter lock."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Download, Future[Document | Unreadable]]] = deque()
        self._thread = ThreadPoolExecutor(1, "deepthink-pages")

    def add(self, download: Download) -> Future[Document | Unreadable]:
        future: Future[Document | Unreadable] = Future()
        self._waiting.append((download, future))
        self._thread.submit(self._take_next)
        return future

    def _take_next(self) -> None:
        count = min(len(self._waiting), _LARGEST_BATCH if len(self._waiting) >= SMALLEST_BATCH else 1)
        taken = [self._waiting.popleft() for _ in range(count)]
        wanted = [(download, future) for download, future in taken if future.set_running_or_notify_cancel()]
        downloads = [download for download, _ in wanted]
        outcomes = _in_another_process(downloads) if len(downloads) >= SMALLEST_BATCH else None
        for (_, future), outcome in zip(wanted, outcomes or map(extract, downloads), strict=True):
            future.set_result(outcome)


@cache
def _backlog(process_id: int) -> _Backlog:
    """One a process: a forked child has the queue but not its thread."""
    return _Backlog()


def _in_another_process(downloads: list[Download]) -> list[Document | Unreadable] | None:
    """Not by multiprocessing, which would run the user's script again. None if it cannot be done."""
    command = [sys.executable, "-P", "-m", extraction.__name__]  # -P: import nothing from the working directory
    try:
        # Files, since a pipe would take this thread a turn at the interpreter lock for every few kilobytes.
        with TemporaryFile() as given, TemporaryFile() as returned:
            given.write(pickle.dumps(downloads))
            given.seek(0)
            subprocess.run(command, stdin=given, stdout=returned, stderr=subprocess.DEVNULL, check=True)
            returned.seek(0)
            return pickle.loads(returned.read())
    except (OSError, subprocess.CalledProcessError, pickle.UnpicklingError, EOFError):
        return None
