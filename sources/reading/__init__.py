"""Bytes to documents."""

import hashlib
from dataclasses import replace

from ...domain.evidence import SourceKind
from ...domain.notices import notice
from ..document import Document, Unreadable
from .archives import MAX_MARKUP_MB, check_archive
from .decoding import decode
from .formats import Format, format_of, needs_converting
from .text import read_text, text_document

__all__ = ["MAX_FILE_MB", "check_size", "read_document", "text_document"]

MAX_FILE_MB = 100
MAX_TEXT_MB = 20


def read_document(data: bytes, *, source: str, kind: SourceKind, media_type: str | None = None) -> Document:
    """Raises Unreadable, with the reason, for whatever yields no text."""
    if not data.strip():
        raise Unreadable(notice("files.empty"))
    check_size(len(data), MAX_FILE_MB)
    if needs_converting(source):
        raise Unreadable(notice("files.needs_converting"))
    form = format_of(data, source, media_type)
    if form is None:
        raise Unreadable(notice("files.not_text"))
    try:
        document = _read(data, form, source, kind)
    except (Unreadable, ImportError):
        raise
    except Exception as error:  # parsers meet a damaged file with any kind of error, and one file must not end a run
        raise Unreadable(notice("files.corrupt")) from error
    if not document.spans:
        raise Unreadable(notice("files.no_text" if form in ("docx", "pptx") else "files.empty"))
    return replace(
        document,
        title=" ".join(document.title.split())[:200] or source.rstrip("/").rpartition("/")[2],
        file_hash=hashlib.sha256(data).hexdigest() if kind == "local" else None,
    )


def check_size(size: int, limit_mb: int) -> None:
    if size > limit_mb * 1_000_000:
        raise Unreadable(notice("files.too_large", limit=limit_mb))


def _read(data: bytes, form: Format, source: str, kind: SourceKind) -> Document:
    """Each reader is imported when it is first needed, since their libraries are slow to load."""
    match form:
        case "pdf":
            from .pdf import read_pdf

            return read_pdf(data, source=source, kind=kind)
        case "docx":
            from .word import read_docx

            check_archive(data, MAX_MARKUP_MB)
            return read_docx(data, source=source, kind=kind)
        case "pptx":
            from .slides import read_pptx

            check_archive(data, MAX_MARKUP_MB)
            return read_pptx(data, source=source, kind=kind)
        case "table":
            from .tables import read_table_document

            check_archive(data)
            return read_table_document(data, source=source, kind=kind)
        case "html":
            from .html import read_html

            check_size(len(data), MAX_TEXT_MB)
            return read_html(data, source=source, kind=kind)
        case _:
            # Most of a large notebook is pictures.
            check_size(len(data), MAX_FILE_MB if form == "notebook" else MAX_TEXT_MB)
            return read_text(decode(data), form, source=source, kind=kind)
