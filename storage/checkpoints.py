"""A run's own SQLite checkpointer, in its folder: runs never contend, and deleting the folder deletes the run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite
import zstandard
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

CHECKPOINT_FILE = "checkpoints.sqlite"


class _Compressing(JsonPlusSerializer):
    """SQLite holds the whole state again at each step, and most of it is prose."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return kind, zstandard.compress(data, level=1)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return super().loads_typed((data[0], zstandard.decompress(data[1])))


@asynccontextmanager
async def open_checkpointer(run_dir: Path) -> AsyncIterator[AsyncSqliteSaver]:
    async with aiosqlite.connect(run_dir / CHECKPOINT_FILE) as connection:
        # In WAL mode this survives a killed process without waiting for the disk at each step.
        await connection.execute("PRAGMA synchronous=NORMAL")
        # A run folder may come from someone else, so loading it must not construct arbitrary objects.
        saver = AsyncSqliteSaver(connection, serde=_Compressing(allowed_msgpack_modules=None))
        try:
            yield saver
        finally:
            # A write that was cut short keeps the file locked, even past close(), for as long as its cursor lives.
            async with saver.lock:
                await connection.rollback()
                await connection.close()
