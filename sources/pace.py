"""Spacing out requests to a service that throttles."""

import threading
import time


class Pace:
    """Services throttle by address, so one of these is shared by every run, thread and event loop in the process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = float("-inf")

    def book(self, gap: float) -> float:
        """Takes the next turn, and returns the seconds to wait for it."""
        with self._lock:
            now = time.monotonic()
            self._last = max(now, self._last + gap)
            return self._last - now
