"""The one place where bytes become text."""

import chardet
from w3lib.encoding import html_to_unicode

from ...domain.text import storable

# What people save today. Each rarer candidate would only add wrong guesses on short files.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp932", "shift_jis", "euc-jp", "iso-2022-jp", "gb18030", "big5", "cp949", "cp1250", "cp1251", "cp1252"),
)


def decode(data: bytes) -> str:
    """The text without its byte order mark. Line endings stay as they are."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, prefer_superset=True)
    return storable(data.decode(found["encoding"] or "utf-8", "replace"))


def decode_page(data: bytes, charset: str | None, url: str) -> str:
    """As a browser would. A saved file's declaration is often stale, so files go through `decode`."""
    return storable(html_to_unicode(charset and f"text/html; charset={charset}", data, url=url)[1])
