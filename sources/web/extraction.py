"""From a download to a document. Run as a program, it does that for a pickled list on standard input."""

import pickle
import re
import sys
from dataclasses import replace
from typing import NamedTuple

from ...domain.notices import notice
from ..document import Document, Unreadable
from ..reading import read_document
from ..reading.decoding import decode_page
from ..reading.html import read_html
from .haul import retrieval_time

_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)


class Download(NamedTuple):
    source: str
    media_type: str
    charset: str | None
    body: bytes


def extract(download: Download) -> Document | Unreadable:
    try:
        return replace(_read(*download), retrieved=retrieval_time())
    except Unreadable as failure:
        return failure
    except Exception:  # a page that trips the extractor must not end a run
        return Unreadable(notice("web.unparsable"))


def _read(source: str, media_type: str, charset: str | None, body: bytes) -> Document:
    media_type = "application/pdf" if body.startswith(b"%PDF-") else media_type
    unlabelled = media_type in ("", "application/octet-stream")
    if media_type in ("text/html", "application/xhtml+xml") or (unlabelled and _HTML_START.match(body)):
        return read_html(body, source=source, kind="web", charset=charset)
    declared = charset and media_type.startswith("text/") and not body.startswith(b"PK\x03\x04")
    data = decode_page(body, charset, source).encode() if declared else body
    return read_document(data, source=source, kind="web", media_type=media_type)


if __name__ == "__main__":
    pickle.dump(list(map(extract, pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
