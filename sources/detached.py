"""Calls into other people's blocking code, which may never return."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


async def detached(call: Callable[[], T], seconds: float | None) -> T:
    """Raises TimeoutError after `seconds`. Unlike a pool's thread, one that hangs here does not hold up exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:  # a panic in native code is no Exception
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(type(error).__name__))

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wait_for(asyncio.wrap_future(outcome), seconds)
