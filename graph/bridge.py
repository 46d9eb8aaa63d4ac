"""Runs async code for synchronous callers, on one long-lived loop, so that there is one implementation."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

Value = TypeVar("Value")

_STARTING = threading.Lock()


@cache
def _background_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """One a process: a forked child has the loop but not its thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="deepthink", daemon=True).start()
    return loop


def wait_for(work: Coroutine[Any, Any, Value]) -> Value:
    with _STARTING:
        loop = _background_loop(os.getpid())
    over = threading.Event()

    async def watched() -> Value:
        try:
            return await work
        finally:
            over.set()

    future = asyncio.run_coroutine_threadsafe(watched(), loop)
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        over.wait(5)  # for the checkpointer to close
        raise
