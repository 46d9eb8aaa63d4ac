"""Keeps what a request has paid for, so that asking again after a crash costs nothing."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from ..domain.notices import Notice
from ..domain.usage import Call
from ..storage.vault import Vault
from .request import Prompt


@dataclass
class Repair:
    """A reply that is to be written again."""

    text: str
    problem: str
    kind: str  # "unreadable", "objection", "cut_off", "refusal" or "filtered"
    usable: dict[str, Any] | None = None  # the reply, if it may stand should the repair fail


@dataclass
class Entry:
    calls: list[Call] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    reply: dict[str, Any] | None = None
    repair: Repair | None = None
    repairs: int = 0


class Journal:
    def __init__(self, vault: Vault, step: str, schema: str, prompt: Prompt) -> None:
        self._vault = vault
        self._key = "replies/" + hashlib.sha256(json.dumps([step, schema, *prompt]).encode()).hexdigest()[:32]

    async def read(self) -> Entry:
        try:
            entry = json.loads(await self._vault.get(self._key) or "{}")
        except ValueError:  # damaged on disk: the call is made again
            return Entry()
        repair = entry.pop("repair", None)
        return Entry(**entry, repair=repair and Repair(**repair))

    async def write(self, entry: Entry) -> None:
        await self._vault.put(self._key, json.dumps(asdict(entry), ensure_ascii=False))
