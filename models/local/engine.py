"""Runs the model in a process of its own.

In ours, the engine would hold the interpreter while it loads, log to standard output and be impossible to interrupt.
"""

import json
import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...domain.notices import UsageError
from ...domain.settings import SMALLEST_WINDOW

LARGEST_WINDOW = 32_768  # a longer prompt would take a CPU longer than a call may last

# -P keeps the working directory's files from being imported.
_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]


class Engine:
    window: int
    small: bool

    def __init__(self, source: str) -> None:
        self.source = source
        self._lock = threading.Lock()
        self._user: threading.Event | None = None
        self._start()

    @contextmanager
    def turn(self, cancelled: threading.Event) -> Iterator[None]:
        """Sole use of the engine, which is started again if it was ended."""
        with self._lock:
            self._user = cancelled
            try:
                if cancelled.is_set():
                    raise InterruptedError
                if self._process.poll() is not None:
                    self._stop()
                    self._start()
                yield
            finally:
                self._user = None

    def cancel(self, cancelled: threading.Event) -> None:
        """Gives up that turn, whether it is under way or still waiting."""
        cancelled.set()
        if self._user is cancelled:
            self._process.kill()

    def ask(self, method: str, **arguments: Any) -> Any:
        process = self._process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps([method, arguments]).encode() + b"\n")
            process.stdin.flush()
            answer = json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self._stop()
            raise RuntimeError(f"the engine ended with status {process.returncode}; memory may have run out") from None
        except BaseException:  # after Ctrl-C, the unread answer would be taken for the next request's
            self._stop()
            raise
        if "error" in answer:
            raise (UsageError if answer["unavailable"] else RuntimeError)(answer["error"])
        return answer["value"]

    def _start(self) -> None:
        # In a session of its own it gets no Ctrl-C, which would look like a failure. It ends when our pipe closes.
        self._process = subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )
        try:
            downloaded = self.ask("is_downloaded", source=self.source)
            self.window = _window(self.ask("describe", source=self.source))
            if not downloaded:
                logging.getLogger(__name__).warning("Downloading %s from Hugging Face, this once.", self.source)
            self.small = self.ask("load", source=self.source)
        except Exception:
            self._stop()
            raise

    def _stop(self) -> None:
        with suppress(OSError), self._process:  # closes the pipes and waits
            self._process.kill()


def _window(config: dict[str, Any]) -> int:
    tokens = config.get("text_config", config).get("max_position_embeddings", 0)
    if tokens < SMALLEST_WINDOW:
        raise UsageError(f"its config.json gives no window of {SMALLEST_WINDOW:,} tokens or more")
    return min(tokens, LARGEST_WINDOW)
