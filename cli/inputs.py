"""Text that the user hands over: on the command line, on standard input or in a file."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from ..domain.notices import UsageError
from ..domain.text import storable

MAX_INPUT_MB = 5


def typed_text(argument: str) -> str:
    """The argument or, for "-", standard input."""
    if argument == "-":
        if sys.stdin is None:
            raise UsageError("Standard input is closed, so there is nothing to read for `-`.")
        return _read(sys.stdin.buffer, "Standard input")
    # Python keeps the bytes that do not fit the locale as lone surrogates.
    return argument if storable(argument) == argument else _decoded(os.fsencode(argument))


def file_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return _read(file, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def _read(stream: BinaryIO, name: str) -> str:
    data = stream.read(MAX_INPUT_MB * 10**6 + 1)
    if len(data) > MAX_INPUT_MB * 10**6:
        raise UsageError(f"{name} is over the limit of {MAX_INPUT_MB} MB; name long material with --docs instead.")
    return _decoded(data)


def _decoded(data: bytes) -> str:
    from ..sources.reading.decoding import decode

    return decode(data)
