"""Real servers on loopback and free ports, each for the length of a `with` block."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from langgraph_sdk import get_client, get_sync_client

CHECKOUT = Path(__file__).parents[2]
GRAPH = "deepthink"

_OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
_START_SECONDS = 240


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log_path: Path

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def client(self, key=None):
        return get_sync_client(url=self.url, api_key=None, headers=_headers(key))

    def async_client(self, key=None):
        return get_client(url=self.url, api_key=None, headers=_headers(key))

    def kill(self):
        _signal_group(self.process, signal.SIGKILL)
        self.process.wait()


@contextmanager
def langgraph_dev(folder, variables, *, config="langgraph.json", jobs=10):
    """`langgraph dev` in `folder`, with blocking detection on. `variables` is its whole environment."""
    port = free_port()
    command = [sys.executable, "-m", "langgraph_cli", "dev", "--no-browser", "--no-reload", "--host", "127.0.0.1"]
    command += ["--port", port, "--n-jobs-per-worker", jobs, "--config", _configuration(config, folder)]
    with _running(command, folder, variables | _OFFLINE, f"http://127.0.0.1:{port}") as server:
        _wait(server, lambda: httpx.get(f"{server.url}/ok", trust_env=False).is_success)
        yield server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _headers(key):
    return {"Authorization": f"Bearer {key}"} if key else {}


def _configuration(name, folder):
    """The checkout's configuration, for a server that runs elsewhere and reads no .env of the developer's."""
    config = json.loads((CHECKOUT / name).read_text().replace('"./', f'"{CHECKOUT.as_posix()}/'))
    config.pop("env", None)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "langgraph.json").write_text(json.dumps(config))
    return folder / "langgraph.json"


@contextmanager
def _running(command, folder, variables, url, **options):
    log_path = folder.parent / f"{folder.name}.log"
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        )
    try:
        yield Server(url, process, log_path)
    finally:
        if process.poll() is None:
            _signal_group(process, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            _signal_group(process, signal.SIGKILL)
            process.wait()


def _signal_group(process, number):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)


def _wait(server, is_up):
    deadline = time.monotonic() + _START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, httpx.TransportError):
            if is_up():
                return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{server.log[-6000:]}")
