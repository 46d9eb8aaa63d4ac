"""Reading an answer from the terminal."""

import select
import sys
from contextlib import suppress

from .screen import err, out

_PASTE_GAP = 0.05  # seconds; lines that follow each other faster were pasted together


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and err.file.isatty()


def discard_typed_ahead() -> None:
    """Keys hit during the wait are no answer to a rubric that nobody had seen yet."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def read_reply(prompt: str) -> str:
    with suppress(ImportError):
        import readline  # noqa: F401  With it, input() has cursor keys and erases wide characters whole.

    if not out.file.isatty():  # input() would prompt there, in the middle of the result
        err.verbatim(prompt)
        prompt = ""
    lines = [input(prompt)]
    while sys.platform != "win32" and select.select([sys.stdin], [], [], _PASTE_GAP)[0]:
        lines.append(input())
    return "\n".join(lines).strip()
