"""Telling a source's format from its content, media type and name."""

import re
from typing import Literal
from urllib.parse import urlsplit

Format = Literal[
    "text", "markdown", "rst", "python", "code", "json", "config", "notebook", "html", "table", "pdf", "docx", "pptx"
]

_SUFFIXES: dict[Format, str] = {
    "text": "txt text log adoc org tex",
    "markdown": "md markdown mdx qmd rmd",
    "rst": "rst rest",
    "python": "py pyi pyw",
    "code": "c h cc cpp cxx hpp cs go rs java kt kts scala swift m mm js jsx mjs cjs ts tsx vue svelte rb php pl pm "
    "lua r jl dart ex exs erl hs ml clj zig sh bash zsh ps1 bat sql proto tf css scss groovy gradle pyx vb",
    "json": "json jsonl ndjson jsonc geojson",
    "config": "yaml yml toml ini cfg conf properties xml",
    "notebook": "ipynb",
    "html": "html htm xhtml",
    "table": "csv tsv xlsx xlsm xlsb xls ods",
    "pdf": "pdf",
    "docx": "docx",
    "pptx": "pptx",
}
FORMATS: dict[str, Format] = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_MEDIA_TYPES: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/csv": "table",
    "text/tab-separated-values": "table",
    "application/json": "json",
    "application/pdf": "pdf",
    "application/vnd.ms-excel": "table",
}
_NOT_TEXT = re.compile(
    "png|jpe?g|gif|webp|bmp|ico|tiff?|heic|avif|svg|psd|mp[34]|m4[av]|wav|flac|ogg|mov|avi|mkv|webm|woff2?|[ot]tf|eot"
    "|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|jar|whl|dmg|iso|exe|dll|so|dylib|[oa]|class|py[cod]|wasm|bin|db|sqlite3?"
    "|parquet|np[yz]|pkl|pt|onnx|safetensors|gguf"
)
_CONVERTIBLE = frozenset(("doc", "ppt", "rtf", "odt", "odp", "pages", "numbers", "epub", "msg", "docm", "pptm"))
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")
_HTML = re.compile(rb"\s*<(?:!doctype html|html)", re.IGNORECASE)


def suffix_of(source: str) -> str:
    name = (urlsplit(source).path if source.startswith(("http://", "https://")) else source).rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_media(source: str) -> bool:
    """Pictures, sound, archives and programs, which need not be opened to know that they hold no text."""
    return bool(_NOT_TEXT.fullmatch(suffix_of(source)))


def needs_converting(source: str) -> bool:
    return suffix_of(source) in _CONVERTIBLE


def format_of(data: bytes, source: str, media_type: str | None) -> Format | None:
    """None for what is neither text nor a document that can be read."""
    if data.startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(b"PK\x03\x04"):
        for member, form in _ZIPPED:
            if member in data:
                return form
    named = _MEDIA_TYPES.get((media_type or "").partition(";")[0].strip().lower()) or FORMATS.get(suffix_of(source))
    if named in ("pdf", "docx", "pptx", "table"):
        return named
    if _is_binary(data[:4096]):
        return None
    return named or ("html" if _HTML.match(data) else "code" if data.startswith(b"#!") else "text")


_ZIPPED: tuple[tuple[bytes, Format], ...] = (
    (b"ppt/presentation.xml", "pptx"),
    (b"word/document.xml", "docx"),
    (b"xl/workbook.", "table"),
)


def _is_binary(head: bytes) -> bool:
    if head.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
        return False
    if b"\0" * 8 in head.rstrip(b"\0"):
        return True
    # UTF-16 with no byte order mark has its NULs on one side, and any byte in its other characters.
    even, odd = head[::2].count(0), head[1::2].count(0)
    is_utf16 = max(even, odd) > 4 * min(even, odd) + len(head) // 50
    return not is_utf16 and len(_CONTROL.findall(head)) > 1 + len(head) // 30
