"""The files that one run may read, and the tools that explorers use on them."""

import os
import sqlite3
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from types import MappingProxyType

from filelock import FileLock

from ...domain.evidence import Passage, SourceProblem
from ...domain.notices import notice
from ...domain.text import storable
from ..document import Document, Unreadable
from ..ranking import best
from .cache import discard, index_path, mark_used
from .coverage import Coverage, check_paths, read_file, survey
from .index import Entry, Index
from .indexing import add_attachments, update
from .outline import outline
from .paths import files_under, one_file
from .profile import profile


@dataclass(frozen=True)
class Inventory:
    files: int
    skipped: list[SourceProblem]
    profile: str  # no file name or content, since it feeds web queries
    named: list[str]  # the readable files that the user named one by one, or attached


@dataclass(frozen=True)
class _View:
    """The files as the latest refresh found them."""

    root: Path
    shared: Index
    attached: Index
    attachments: dict[str, bytes]
    coverage: Coverage
    entries: dict[str, Entry]
    inventory: Inventory

    def index_of(self, source: str) -> Index:
        return self.attached if source in self.attachments else self.shared

    def document(self, source: str) -> Document:
        if document := self.index_of(source).document(source):
            return document
        raise Unreadable(notice("files.unknown"))

    def resolve(self, path: str) -> str:
        reasons = {problem["source"]: problem["reason"] for problem in self.inventory.skipped}
        source = one_file(path, [*self.entries, *sorted(reasons.keys() - self.entries.keys())], self.root)
        if source not in self.entries:
            raise Unreadable(reasons[source])
        return source


class LocalFiles:
    """Safe for several threads and processes. The first use refreshes the index, if `refresh` has not been called."""

    def __init__(
        self,
        *,
        root: Path,
        include_root: bool,
        docs: Sequence[Path],
        cache_dir: Path,
        attachments: Mapping[str, bytes] = MappingProxyType({}),
    ) -> None:
        self._root, self._include_root, self._docs, self._cache_dir = root, include_root, list(docs), cache_dir
        self._attachments = attachments
        self._lock = threading.RLock()
        self._current: _View | None = None

    def refresh(self) -> Inventory:
        return self._refresh().inventory

    def overview(self, tokens: int) -> str:
        return self.listing("", tokens)

    def listing(self, path: str, tokens: int) -> str:
        view = self._view()
        entries = [view.entries[source] for source in files_under(path, view.entries, view.root)]
        return outline(entries, tokens, set(view.inventory.named)) if entries else "No readable file is there."

    def search(self, query: str, limit: int) -> list[Passage]:
        view = self._view()
        # Scores from two indexes cannot be compared, so they take turns.
        turns = zip_longest(view.attached.search(query, limit), view.shared.search(query, limit))
        found = [passage for passage in chain.from_iterable(turns) if passage]
        return best(found, limit) if view.attachments else found

    def grep(self, pattern: str, path: str | None, limit: int) -> tuple[str, list[Passage]]:
        """Ignores case. `path` is a folder, a file or a pattern such as *.py; empty means all files."""
        from .grep import grep

        view = self._view()
        sources = files_under(path or "", view.entries, view.root)
        if not sources:
            return "No readable file is there.", []
        return grep(pattern, sources, lambda source: view.index_of(source).text_of(source) or "", view.document, limit)

    def document(self, source: str) -> Document:
        view = self._view()
        return view.document(view.resolve(source))

    def read_bytes(self, source: str) -> tuple[str, bytes]:
        view = self._view()
        source = view.resolve(source)
        if source in view.attachments:
            return source, view.attachments[source]
        path = view.coverage.files[source].path
        if os.path.realpath(path) != path:
            raise Unreadable(notice("files.outside_link"))
        return source, read_file(path)

    def stored_text(self, digest: str) -> str | None:
        view = self._view()
        return view.attached.text(digest) or view.shared.text(digest)

    def close(self) -> None:
        with self._lock:
            if self._current:
                self._current.shared.close()
                self._current.attached.close()
            self._current = None

    def _view(self) -> _View:
        with self._lock:
            return self._current or self._refresh()

    def _refresh(self) -> _View:
        with self._lock:
            check_paths(self._docs)
            root, docs = self._root.resolve(), [path.resolve() for path in self._docs]
            surveyed = time.time()
            coverage = survey(root, self._include_root, docs, self._cache_dir.resolve() / "index")
            shared = self._updated_index((root, self._include_root, sorted(set(docs))), coverage, surveyed)
            if self._current:
                attached, attachments = self._current.attached, self._current.attachments
            else:
                attached, attachments = Index(), _named_apart(self._attachments, coverage)
                add_attachments(attached, attachments)
            on_disk = [entry for entry in shared.entries() if entry.source in coverage.files]
            entries = {entry.source: entry for entry in (*attached.entries(), *on_disk)}
            problems = [*attached.problems(), *shared.problems(), *coverage.skipped.items()]
            inventory = Inventory(
                files=len(entries),
                skipped=[{"source": source, "reason": reason} for source, reason in sorted(problems, key=_interest)],
                profile=profile(list(entries.values())),
                named=[source for source in (*attachments, *coverage.named) if source in entries],
            )
            self._current = _View(root, shared, attached, attachments, coverage, entries, inventory)
            return self._current

    def _updated_index(self, scope: object, coverage: Coverage, surveyed: float) -> Index:
        index = self._current.shared if self._current else None
        try:
            path = index_path(self._cache_dir, scope)
            with FileLock(path.with_suffix(".lock"), mode=0o600):
                try:
                    mark_used(path)
                    return _updated(index or Index(path), coverage, surveyed)
                except sqlite3.DatabaseError:  # damaged, and only a cache
                    discard(path)
                    mark_used(path)
                    return _updated(Index(path), coverage, surveyed)
        except (OSError, sqlite3.DatabaseError):  # a read-only or full cache folder costs time, not the run
            return _updated(Index(), coverage, surveyed)


def _updated(index: Index, coverage: Coverage, surveyed: float) -> Index:
    update(index, coverage.files, surveyed)
    return index


def _named_apart(attachments: Mapping[str, bytes], coverage: Coverage) -> dict[str, bytes]:
    """An attachment never takes the name of a file on disk, or of another attachment."""
    renamed: dict[str, bytes] = {}
    for name, data in attachments.items():
        source = storable(name)
        while source in coverage.files or source in coverage.skipped or source in renamed:
            source = f"attached/{source}"
        renamed[source] = data
    return renamed


def _interest(problem: tuple[str, Mapping[str, object]]) -> tuple[bool, str]:
    """A list that is cut short should show the scan and the locked workbook, not a hundred icons."""
    source, reason = problem
    return reason["code"] in ("files.not_text", "files.empty"), source
