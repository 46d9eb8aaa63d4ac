"""Short text that the user hands over in a file or a pipe, such as a rubric or a question."""

from pathlib import Path
from typing import BinaryIO

from ...domain.notices import UsageError
from .decoding import decode

MAX_MB = 5


def file_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return stream_text(file, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def stream_text(stream: BinaryIO, name: str) -> str:
    data = stream.read(MAX_MB * 10**6 + 1)
    if len(data) > MAX_MB * 10**6:
        raise UsageError(f"{name} is over the limit of {MAX_MB} MB; name long material with --docs instead.")
    return decode(data)
