"""Text that the user gives on the command line or on standard input."""

import os
import sys

from ..domain.notices import UsageError
from ..domain.text import storable
from ..sources.reading.decoding import decode
from ..sources.reading.given import stream_text


def typed_text(argument: str) -> str:
    """The argument or, for "-", standard input."""
    if argument == "-":
        if sys.stdin is None:
            raise UsageError("Standard input is closed, so there is nothing to read for `-`.")
        return stream_text(sys.stdin.buffer, "Standard input")
    # Python keeps the bytes that do not fit the locale as lone surrogates.
    return argument if storable(argument) == argument else decode(os.fsencode(argument))
