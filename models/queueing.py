"""Turns at a server, shared by every run and event loop in the process, and the clock on each call."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

_OVERTAKING_SECONDS = 1  # calls sent this close together may reach the server in either order


@dataclass(eq=False)
class Turn:
    limit: int | None
    admitted: asyncio.Future[None]
    sent: float = 0
    clock_start: float = 0


@dataclass
class _Line:
    running: set[Turn] = field(default_factory=set)
    waiting: deque[Turn] = field(default_factory=deque)

    def admit(self) -> None:
        while self.waiting and len(self.running) < (self.waiting[0].limit or float("inf")):
            turn = self.waiting.popleft()
            loop = turn.admitted.get_loop()
            if not loop.is_closed():
                self.running.add(turn)
                loop.call_soon_threadsafe(_wake, turn.admitted)


_lines: dict[str, _Line] = {}
# Reentrant, since the garbage collector may close an abandoned call while the lock is held.
_lock = threading.RLock()


@asynccontextmanager
async def turn_at(server: str, limit: int | None) -> AsyncIterator[Turn]:
    """Waits, untimed and in order of arrival, until fewer than `limit` calls run there."""
    turn = Turn(limit, asyncio.get_running_loop().create_future())
    with _lock:
        line = _lines.setdefault(server, _Line())
        line.waiting.append(turn)
        line.admit()
    try:
        await turn.admitted
        yield turn
    finally:
        with _lock:
            line.running.discard(turn)
            if turn in line.waiting:
                line.waiting.remove(turn)
            line.admit()
            if not line.running:
                _lines.pop(server, None)


@asynccontextmanager
async def timed(server: str, turn: Turn, seconds: float, *, may_queue: bool) -> AsyncIterator[None]:
    """Raises TimeoutError. Where the server may queue, the clock restarts whenever a call ahead is answered."""
    loop = asyncio.get_running_loop()
    turn.sent = turn.clock_start = time.monotonic()

    def look() -> None:
        nonlocal alarm
        if (left := turn.clock_start + seconds - time.monotonic()) > 0:
            alarm = loop.call_later(left, look)
        else:
            timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        alarm = loop.call_later(seconds, look)
        try:
            yield
        finally:
            alarm.cancel()
    if may_queue:
        now = time.monotonic()
        with _lock:
            for other in _lines[server].running:
                if turn.sent < other.sent + _OVERTAKING_SECONDS:
                    other.clock_start = now


def _wake(admitted: asyncio.Future[None]) -> None:
    if not admitted.done():
        admitted.set_result(None)
