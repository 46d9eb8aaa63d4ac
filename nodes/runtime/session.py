"""One run's resources in this process. All of them can be made again from the state, on any machine."""

import asyncio
import base64
import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ...domain.progress import next_phase
from ...domain.result import Output
from ...domain.settings import SECRETS, Settings
from ...domain.state import RunInfo, RunState
from ...domain.usage import Call
from ...models import Models
from ...reports.run_files import run_files
from ...sources.library import Library
from ...sources.local import Inventory, LocalFiles
from ...sources.retrievers import named_retrievers
from ...sources.web import Web
from ...sources.web_lookups import WebLookups
from ...storage.environment import PREFIX, folders, variables
from ...storage.files import write_atomically
from ...storage.runs import PASSAGES_FILE, RECORD_FILE, Record, claim_folder, read_record
from ...storage.vault import Vault
from .host import Host

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

IndexedFiles = tuple[LocalFiles, Inventory]


def index_files(settings: Settings, attachments: Mapping[str, bytes]) -> IndexedFiles:
    root, cache_dir = folders(settings)
    files = LocalFiles(
        root=root, include_root=not settings.no_local, docs=settings.docs, cache_dir=cache_dir, attachments=attachments
    )
    return files, files.refresh()


class Session:
    def __init__(self, host: Host, info: RunInfo, settings: Settings, store: "BaseStore | None") -> None:
        """Claims the run's folder, so it blocks."""
        self.root, cache_dir = folders(settings)
        fresh: Record = {
            "format": info["format"],
            "uid": info["uid"],
            "question": info["question"],
            "started": time.time(),
            "phase": "frame",
            "output": None,
        }
        self.folder: Path = claim_folder(self.root, cache_dir, info["id"], fresh)
        self.shown_folder = str(self.folder) if host.policy.shows_paths else ""
        self.vault = Vault(self.folder, store, info["uid"])
        self.keys: dict[str, str] = {}
        self.indexed: IndexedFiles | None = None  # handed over by the start, to spare a second walk
        self.announced = False
        self._record = read_record(self.folder) or fresh
        self._host, self._info = host, info
        self._secrets: dict[str, str] = {}
        self._library: asyncio.Task[Library] | None = None
        self._calls: dict[str, Call] = {}
        self._written: dict[str, int] = {}
        self.meet_models()

    def meet_models(self) -> None:
        """Done again at a resume, since the user may have mended .env or the server's window. It blocks."""
        self.models = Models(supplied=self._host.models, vault=self.vault)
        before, self.keys = self.keys, variables(self.root)
        for name in SECRETS:
            variable = PREFIX + name.upper()
            if (key := self.keys.get(variable)) and key != before.get(variable):
                self._secrets[name] = key

    def with_secrets(self, settings: Settings) -> Settings:
        """No key is stored, so one that came with an earlier call in this process is remembered here."""
        given = {name: key.get_secret_value() for name in SECRETS if (key := getattr(settings, name))}
        self._secrets |= given
        return settings if self._secrets == given else Settings.model_validate(settings.stored() | self._secrets)

    def all_calls(self, calls: Iterable[Call]) -> list[Call]:
        """A parallel step knows only its own calls; together they are the run's."""
        self._calls |= {call["id"]: call for call in calls}
        return list(self._calls.values())

    async def library(self, settings: Settings) -> Library:
        task = self._library
        if task is None or task.get_loop() is not asyncio.get_running_loop() or _failed(task):
            task = self._library = asyncio.create_task(self._open_library(settings))
        return await task

    async def close_library(self) -> None:
        task, self._library = self._library, None
        if task and task.done() and not _failed(task) and task.get_loop() is asyncio.get_running_loop():
            await task.result().aclose()

    def write_files(self, state: RunState, output: Output | None) -> None:
        """Brings the run folder in line with the state. It blocks."""
        record: Record = {**self._record, "phase": next_phase(state), "output": output}
        files = run_files(state) | {
            PASSAGES_FILE: json.dumps(state["passages"], ensure_ascii=False),
            RECORD_FILE: json.dumps(record, ensure_ascii=False),
        }
        for name, text in files.items():
            if self._written.get(name) != hash(text):
                write_atomically(self.folder / name, text)
                self._written[name] = hash(text)

    async def _open_library(self, settings: Settings) -> Library:
        indexed, self.indexed = self.indexed, None
        if indexed is None:
            attachments = await read_attachments(self._info, self.vault)
            indexed = await asyncio.to_thread(index_files, settings, attachments)
        language = self._info["language"]
        web = None
        if not settings.no_web:
            databases = await asyncio.to_thread(named_retrievers, settings.databases) if settings.databases else []
            web = WebLookups(Web(settings, language=language, vault=self.vault, keys=self.keys), databases)
        return Library(
            files=indexed[0],
            inventory=indexed[1],
            web=web,
            retrievers=self._host.retrievers,
            vault=self.vault,
            language=language,
        )


async def read_attachments(info: RunInfo, vault: Vault) -> dict[str, bytes]:
    return {
        each["name"]: base64.b64decode(text) for each in info["attachments"] if (text := await vault.get(each["key"]))
    }


async def session_for(host: Host, info: RunInfo, settings: Settings, store: "BaseStore | None") -> Session:
    uid = info["uid"]
    return host.hold(uid, host.sessions.get(uid) or await asyncio.to_thread(Session, host, info, settings, store))


def _failed(task: asyncio.Task[Library]) -> bool:
    return task.done() and (task.cancelled() or task.exception() is not None)
