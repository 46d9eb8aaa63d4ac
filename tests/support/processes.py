"""The terminal command as a real process, forked from one that has loaded the libraries, which takes seconds."""

import json
import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import CompletedProcess

PATIENCE = 120

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "pytest",
        "deepthink.graph",
        "deepthink.models.repairing",
        "openai.resources.chat",
        "trafilatura",
        "genai_prices.data",
    ]
)


def _command(arguments, folder, variables, *pipes):
    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), number)
    sys.stdout, sys.stderr = os.fdopen(1, "w", closefd=False), os.fdopen(2, "w", closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv = ["deepthink", *arguments]
    from deepthink.cli.main import main

    main()


def _drain(pipe):
    with pipe, open(pipe.fileno(), encoding="utf-8", newline="", closefd=False) as stream:
        return stream.read()


class Process:
    def __init__(self, world, *arguments, **variables):
        readers, writers = zip(_FORKS.Pipe(duplex=False), _FORKS.Pipe(duplex=False), strict=True)
        self._process = _FORKS.Process(
            target=_command, args=(arguments, world.root, world.variables | variables, *writers), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid
        for writer in writers:
            writer.close()
        pool = ThreadPoolExecutor()
        self._streams = [pool.submit(_drain, reader) for reader in readers]
        pool.shutdown(wait=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            self._process.kill()
        self._process.join()

    def reach(self, hang):
        while not hang.reached.wait(0.02):
            assert self._process.is_alive(), self.finish()

    def finish(self):
        with self:
            stdout, stderr = (stream.result(PATIENCE) for stream in self._streams)
            self._process.join(PATIENCE)
        assert "Traceback" not in stderr, stderr
        return CompletedProcess((), self._process.exitcode, stdout, stderr)

    def output(self, status=0):
        """Of a command with --json."""
        done = self.finish()
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)
