"""Keeping an index in step with the files."""

import hashlib
import time
from collections.abc import Mapping

from ...domain.notices import notice
from ...domain.tokens import estimate_tokens
from ..document import Document, Unreadable
from ..reading import read_document
from ..reading.formats import format_of
from .coverage import Covered, read_file
from .exclusions import holds_private_key, is_credential
from .index import Entry, Index
from .profile import script_of

_CLOCK_TICK_SECONDS = 2.0  # of the coarsest file system, FAT
_COMMIT_SECONDS = 2.0  # so that an interrupted first run keeps what it has read
_SUMMARY_LENGTH = 600
_OPENING_LENGTH = 120


def update(index: Index, files: Mapping[str, Covered], surveyed: float) -> None:
    known = index.stamps()
    stale = [source for source, file in files.items() if known.get(source) != file.stamp][::-1]
    with index.transaction():
        for source in sorted(known.keys() - files.keys()):
            index.remove(source)
        index.purge_retired_text()
    while stale:
        with index.transaction():
            deadline = time.monotonic() + _COMMIT_SECONDS
            while stale and time.monotonic() < deadline:
                source = stale.pop()
                _update_file(index, source, files[source], surveyed)


def add_attachments(index: Index, attachments: Mapping[str, bytes]) -> None:
    with index.transaction():
        for source, data in attachments.items():
            if is_credential(source):
                index.add_unreadable(source, notice("files.credential"), "", None)
            else:
                _add(index, source, data, "")


def _update_file(index: Index, source: str, file: Covered, surveyed: float) -> None:
    try:
        data = read_file(file.path)
    except Unreadable as error:
        index.remove(source)
        index.add_unreadable(source, error.reason, "", None)
        return
    # A file this fresh could be written again without its stamp changing, so its bytes are compared next time.
    stamp = file.stamp if surveyed - file.changed > _CLOCK_TICK_SECONDS else ""
    if not index.restamp(source, stamp, hashlib.sha256(data).hexdigest()):
        index.remove(source)
        _add(index, source, data, stamp)


def _add(index: Index, source: str, data: bytes, stamp: str) -> None:
    try:
        document = read_document(data, source=source, kind="local")
        if holds_private_key(document.text):
            raise Unreadable(notice("files.private_key"))
        summary = _summary(document, data)
    except Unreadable as error:
        index.add_unreadable(source, error.reason, stamp, hashlib.sha256(data).hexdigest())
    else:
        index.add(document, Entry(source, summary, script_of(document.text), estimate_tokens(document.text)), stamp)


def _summary(document: Document, data: bytes) -> str:
    """A table's sheets and columns; otherwise the title, then the headings or top-level symbols."""
    form = format_of(data, document.source, None)
    if form == "table":
        from ..reading.tables import describe_tables

        return " ".join(describe_tables(data, document.source).split())[: _SUMMARY_LENGTH * 4]
    names = dict.fromkeys(name for span in document.spans for name in span.location["name"].split(", "))
    if form == "python":
        names = dict.fromkeys(sorted((name.partition(".")[0] for name in names), key=lambda name: name[:1] == "_"))
    title = "" if document.source.endswith(document.title) else document.title
    outline = ", ".join(name for name in names if name and name not in title)
    if form in ("pdf", "docx") and not title:
        title = document.text[:_OPENING_LENGTH]
    return " ".join("; ".join(filter(None, (title, outline))).split())[:_SUMMARY_LENGTH]
