"""Documents sent with the question."""

import base64
import binascii
from pathlib import PureWindowsPath
from typing import NotRequired

from typing_extensions import TypedDict

from .notices import UsageError
from .text import storable

MAX_DOCUMENTS = 50
MAX_DOCUMENT_BYTES = 20_000_000  # all of them together


class SentDocument(TypedDict):
    name: str  # its suffix tells the format
    text: NotRequired[str]
    base64: NotRequired[str]


def read_documents(documents: object) -> dict[str, bytes]:
    if not isinstance(documents, list) or len(documents) > MAX_DOCUMENTS:
        raise UsageError(f"`documents` must be a list of at most {MAX_DOCUMENTS} documents.")
    files: dict[str, bytes] = {}
    room = MAX_DOCUMENT_BYTES
    for document in documents:
        name, content, encoded = _fields(document)
        if name in files:
            raise UsageError(f"Two documents are named {name!r}; give each its own name.")
        if len(content) * (3 / 4 if encoded else 1) - 2 <= room:
            files[name] = _decode(name, content) if encoded else storable(content).encode()
        if name not in files or (room := room - len(files[name])) < 0:
            raise UsageError(f"The documents exceed the limit of {MAX_DOCUMENT_BYTES // 10**6} MB in all.")
    return files


def _fields(document: object) -> tuple[str, str, bool]:
    match document:
        case {"name": str(name), "text": str(content), **rest} if not rest.get("base64"):
            encoded = False
        case {"name": str(name), "base64": str(content), **rest} if not rest.get("text"):
            encoded = True
        case _:
            raise UsageError("Each document needs a `name`, and either `text` or `base64`.")
    # Only the last part, so that a name can never pass for one of the server's own files.
    if not 0 < len(name := PureWindowsPath(storable(name)).name) <= 255:
        raise UsageError("A document's name must be a file name of at most 255 characters.")
    return name, content, encoded


def _decode(name: str, content: str) -> bytes:
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except (binascii.Error, ValueError):
        raise UsageError(f"Document {name!r} is not valid base64.") from None
