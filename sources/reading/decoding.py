"""The one place where bytes become text."""

import chardet

from ...domain.text import storable

# What people save today. Each rarer candidate would only add wrong guesses on short files.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp932", "euc-jp", "iso-2022-jp", "gb18030", "big5", "cp949", "cp1250", "cp1251", "cp1252"),
)


def decode(data: bytes) -> str:
    """The text without its byte order mark. Line endings stay as they are."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, prefer_superset=True)
    return storable(data.decode(found["encoding"] or "utf-8", "replace"))
