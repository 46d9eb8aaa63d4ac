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

        def finished(task: asyncio.Task[T]) -> None:
            if not task.cancelled():
                task.exception()  # or asyncio logs a failure whose askers have all left
            if not keep:
                self._tasks.pop(key, None)

        if (task := self._tasks.get(key)) is None:
            task = self._tasks[key] = asyncio.create_task(work())
            task.add_done_callback(finished)
        if not task.done():
            await asyncio.wait([task])
        return task.result()

    async def aclose(self) -> None:
        tasks, self._tasks = self._tasks.values(), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
