"""The SQLite index of one set of files: their text, their passages and the terms of each passage."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import zstandard

from ...domain.evidence import Location, Passage
from ...domain.notices import Notice
from ..document import Document, Span
from ..ranking import CREATE_TERMS, best, score, spread
from ..terms import index_terms

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, source TEXT UNIQUE, stamp TEXT, file_hash TEXT, problems TEXT,
    digest TEXT, title TEXT, summary TEXT, script TEXT, tokens INTEGER
);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file INTEGER, start INTEGER, stop INTEGER,
    unit TEXT, first INTEGER, last INTEGER, name TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE TABLE IF NOT EXISTS texts (digest TEXT PRIMARY KEY, packed BLOB);
CREATE TABLE IF NOT EXISTS retired (digest TEXT PRIMARY KEY, since REAL);
{CREATE_TERMS};
"""
_INSERT_TERMS = "INSERT INTO terms (rowid, label, body) VALUES (?, ?, ?)"
RETIRED_TEXT_SECONDS = 24 * 3600  # a run that has just been given a passage still needs the text that it came from
_CANDIDATES = 2000
_BUSY_SECONDS = 60


class Entry(NamedTuple):
    """A file that was read, as the map and the inventory know it."""

    source: str
    summary: str
    script: str
    tokens: int


class Index:
    """Safe for several threads. Processes may read at any time, but take turns to write."""

    def __init__(self, path: Path | None = None) -> None:
        self._lock = threading.RLock()
        self._db = sqlite3.connect(path or ":memory:", _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self._db.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; BEGIN; {_SCHEMA} COMMIT;")
        except sqlite3.Error:
            self._db.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Reads inside see one moment, and writes are kept all or none."""
        with self._lock, self._db:
            self._db.execute("BEGIN")
            yield

    def stamps(self) -> dict[str, str]:
        return dict(self._rows("SELECT source, stamp FROM files"))

    def restamp(self, source: str, stamp: str, file_hash: str) -> bool:
        """True if these bytes are the ones that were indexed."""
        change = "UPDATE files SET stamp = ? WHERE source = ? AND file_hash = ?"
        return bool(self._db.execute(change, (stamp, source, file_hash)).rowcount)

    def add(self, document: Document, entry: Entry, stamp: str) -> None:
        row = (stamp, document.file_hash, json.dumps(document.gaps), document.digest, document.title, *entry)
        file = self._db.execute(
            "INSERT INTO files (stamp, file_hash, problems, digest, title, source, summary, script, tokens)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        ).lastrowid
        packed = zstandard.compress(document.text.encode(), 1)
        self._db.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (document.digest, packed))
        first_id = self._rows("SELECT coalesce(max(id), 0) + 1 FROM passages")[0][0]
        self._db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (row, file, start, end, at["unit"], at["first"], at["last"], at["name"], document.text[start:end])
                for row, (start, end, at) in enumerate(document.spans, first_id)
            ),
        )
        self._db.executemany(_INSERT_TERMS, _terms(document, first_id))

    def add_unreadable(self, source: str, reason: Notice, stamp: str, file_hash: str | None) -> None:
        row = (source, stamp, file_hash, json.dumps([reason]))
        self._db.execute("INSERT INTO files (source, stamp, file_hash, problems) VALUES (?, ?, ?, ?)", row)

    def remove(self, source: str) -> None:
        if document := self._document(source):
            own = "FROM passages WHERE file = (SELECT id FROM files WHERE source = ?)"
            # The terms table keeps no text, so it has to be told what it is to forget.
            forget = "INSERT INTO terms (terms, rowid, label, body) VALUES ('delete', ?, ?, ?)"
            self._db.executemany(forget, _terms(document, self._rows(f"SELECT min(id) {own}", source)[0][0]))
            self._db.execute(f"DELETE {own}", (source,))
            self._db.execute("INSERT OR REPLACE INTO retired VALUES (?, ?)", (document.digest, time.time()))
        self._db.execute("DELETE FROM files WHERE source = ?", (source,))

    def purge_retired_text(self) -> None:
        expired, cutoff = "FROM retired WHERE since < ?", (time.time() - RETIRED_TEXT_SECONDS,)
        self._db.execute(
            f"DELETE FROM texts WHERE digest IN (SELECT digest {expired} EXCEPT SELECT digest FROM files)", cutoff
        )
        self._db.execute(f"DELETE {expired}", cutoff)

    def entries(self) -> list[Entry]:
        rows = self._rows("SELECT source, summary, script, tokens FROM files WHERE digest IS NOT NULL ORDER BY source")
        return [Entry(*row) for row in rows]

    def problems(self) -> list[tuple[str, Notice]]:
        rows = self._rows("SELECT source, problems FROM files WHERE problems != '[]'")
        return [(source, reason) for source, reasons in rows for reason in json.loads(reasons)]

    def search(self, query: str, limit: int) -> list[Passage]:
        with self.transaction():
            scores = score(self._db, query, max(_CANDIDATES, limit * 10))
            files = self._rows(
                "SELECT id, file FROM passages WHERE id IN (SELECT value FROM json_each(?))", json.dumps(list(scores))
            )
            return best(map(self._passage, spread((row, file, scores[row]) for row, file in files)), limit)

    def document(self, source: str) -> Document | None:
        with self.transaction():
            return self._document(source)

    def text(self, digest: str) -> str | None:
        return _unpacked(self._rows("SELECT packed FROM texts WHERE digest = ?", digest))

    def text_of(self, source: str) -> str | None:
        return _unpacked(self._rows("SELECT packed FROM files JOIN texts USING (digest) WHERE source = ?", source))

    def _document(self, source: str) -> Document | None:
        if (text := self.text_of(source)) is None:
            return None
        [(file, title, file_hash, gaps)] = self._rows(
            "SELECT id, title, file_hash, problems FROM files WHERE source = ?", source
        )
        rows = self._rows("SELECT start, stop, unit, first, last, name FROM passages WHERE file = ? ORDER BY id", file)
        spans = [Span(start, end, _location(place)) for start, end, *place in rows]
        return Document(source, title, "local", text, spans, file_hash=file_hash, gaps=json.loads(gaps))

    def _passage(self, row: int) -> Passage:
        [(source, title, text, digest, file_hash, *place)] = self._rows(
            "SELECT source, title, text, digest, file_hash, unit, first, last, name"
            " FROM passages JOIN files ON files.id = file WHERE passages.id = ?",
            row,
        )
        extract = Document(source, title, "local", text, [], file_hash=file_hash)
        passage = extract.passage(Span(0, len(text), _location(place)))
        passage["digest"] = digest  # of the whole text, which need not be loaded
        return passage

    def _rows(self, statement: str, *values: object) -> list[tuple]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()


def _terms(document: Document, first_id: int) -> Iterator[tuple[int, str, str]]:
    folder, _, name = document.source.rpartition("/")
    stem = name.rpartition(".")[0] or name
    label = index_terms(f"{folder.rpartition('/')[2]} {stem} {document.title if document.title != name else ''}")
    for row, (start, end, location) in enumerate(document.spans, first_id):
        section = index_terms(location["name"]) if location["name"] != document.title else ""
        yield row, f"{label} {section}", index_terms(document.text[start:end])


def _location(place: list) -> Location:
    unit, first, last, name = place
    return {"unit": unit, "first": first, "last": last, "name": name}


def _unpacked(rows: list[tuple]) -> str | None:
    return zstandard.decompress(rows[0][0]).decode() if rows else None
