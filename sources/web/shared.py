"""Work that several askers want, done once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class SharedWork:
    """An asker that is cancelled leaves the work running for the others."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    async def once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]], *, keep: bool = True) -> T:
        """The outcome, a failure too, is kept for later askers unless `keep` is off."""
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
            if not keep:
                self._tasks[key].add_done_callback(lambda _: self._tasks.pop(key, None))
        return await asyncio.shield(self._tasks[key])

    async def aclose(self) -> None:
        tasks, self._tasks = self._tasks.values(), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
