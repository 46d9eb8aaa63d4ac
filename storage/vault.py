"""Text that is too large for the state: whole sources, attachments and the replies already paid for."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from .files import write_atomically

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


def source_key(digest: str) -> str:
    return f"sources/{digest}"


def vault_path(run_dir: Path, key: str) -> Path:
    return run_dir / "vault" / f"{key}.txt"


class Vault:
    """Kept in the run folder and, so that another machine can resume, in the LangGraph store if there is one.

    A key is `kind/name`, made by code from letters, digits and dashes.
    """

    def __init__(self, run_dir: Path, store: "BaseStore | None" = None, uid: str = "") -> None:
        self._run_dir = run_dir
        self._store = store
        self._namespace = ("deepthink", uid)

    async def put(self, key: str, text: str) -> None:
        await asyncio.to_thread(write_atomically, vault_path(self._run_dir, key), text)
        if self._store is not None:
            await self._store.aput(self._namespace, key, {"text": text}, index=False)

    async def get(self, key: str) -> str | None:
        try:
            return (await asyncio.to_thread(vault_path(self._run_dir, key).read_bytes)).decode()
        except FileNotFoundError:
            item = await self._store.aget(self._namespace, key) if self._store is not None else None
            return item.value["text"] if item else None
