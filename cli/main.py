"""The entry point. It imports nothing heavy itself, so that an early Ctrl-C is caught too."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from .statuses import INTERRUPTED, WRONG_USE


def main() -> NoReturn:
    gc.set_threshold(100_000)  # at the default, a fifth of the time to load the libraries goes on collecting
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() and stream.encoding != "ascii"
            stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="replace")
    try:
        status = _dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)  # a normal exit would wait for threads that are reading files or pages
    gc.freeze()  # collecting the libraries' objects on the way out would delay the shell's prompt
    sys.exit(status)


def _dispatch(argv: list[str]) -> int:
    from ..domain.notices import UsageError
    from .arguments import parse
    from .screen import complain, print_json

    try:
        command, arguments = parse(argv)
        module, function = command.handler.split(":")
        return getattr(import_module(f".{module}", __package__), function)(arguments)
    except Exception as error:
        is_users = isinstance(error, UsageError | OSError)
        if "--json" in argv:
            print_json({"outcome": "error", "cause": {"kind": "setup" if is_users else "crash", "message": str(error)}})
        if not is_users:
            raise
        complain(str(error))
        return WRONG_USE
