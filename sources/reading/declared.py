"""The encoding that a server or a page declares."""

import re
from contextlib import suppress

from .decoding import decode

_META = re.compile(rb"<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# Browsers read these labels as the wider encodings that pages are really saved in.
_WIDER = {
    **dict.fromkeys(["shift_jis", "shift-jis", "sjis", "x-sjis", "windows-31j"], "cp932"),
    **dict.fromkeys(["iso-8859-1", "latin1"], "cp1252"),
    **{"gb2312": "gb18030", "gbk": "gb18030", "euc-kr": "cp949"},
}


def decode_declared(data: bytes, charset: str | None) -> str:
    """A declaration counts only where the bytes fit it: files are saved anew with the old one left in."""
    meta = _META.search(data[:8192])
    stated: list[str] = [(charset or "").lower(), meta[1].decode().lower() if meta else ""]
    labels = [_WIDER.get(label, label) for label in stated]
    labels.sort(key=lambda label: label == "cp1252")  # nearly anything fits it, and servers send it by default
    if b"\0" in data[:200] or b"\x1b$" in data:  # UTF-16 and ISO-2022-JP can pass for UTF-8
        return decode(data)
    with suppress(UnicodeError):
        return data.decode("utf-8-sig")
    for label in (label for label in labels if not label.startswith(("utf-16", "utf-32"))):
        with suppress(LookupError, ValueError):
            text = data.decode(label, "replace")
            # A few broken bytes are a character that a template cut in half.
            if 4 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
                return text.removeprefix("\ufeff")
    return decode(data)
