"""Real servers on loopback and free ports, each for the length of a `with` block."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from langgraph_sdk import get_client, get_sync_client

CHECKOUT = Path(__file__).parents[2]
GRAPH = "deepthink"
PRODUCTION = "langgraph.production.json"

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


def missing_programs(*names):
    """Of postgres, redis-server and aegra. `.ci/services` installs them."""
    return [name for name in names if _program(name) is None]


@contextmanager
def postgres():
    """Yields the address of an empty database."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, port, programs = Path(scratch, "postgres"), free_port(), Path(_program("postgres")).resolve().parent
        folder.mkdir()
        user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if user:
            Path(scratch).chmod(0o755)
            shutil.chown(folder, **user)
        create = [programs / "initdb", "-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(create, cwd=folder, check=True, capture_output=True, **user)
        command = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-N", 200]
        with _running(command, folder, None, f"postgresql://postgres@127.0.0.1:{port}/postgres", **user) as server:
            _wait(server, lambda: "ready to accept connections" in server.log)
            yield server.url


@contextmanager
def redis():
    """Yields its address."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, port = Path(scratch, "redis"), free_port()
        folder.mkdir()
        command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
        with _running(command, folder, None, f"redis://127.0.0.1:{port}/0") as server:
            _wait(server, lambda: "Ready to accept connections" in server.log)
            yield server.url


@contextmanager
def aegra(folder, variables, database_url, redis_url):
    """One instance in the production configuration, with a folder and a cache of its own."""
    port = free_port()
    command = [_program("aegra"), "serve", "--host", "127.0.0.1", "--port", port]
    command += ["--config", _configuration(PRODUCTION, folder)]
    services = {"DATABASE_URL": database_url, "REDIS_URL": redis_url, "REDIS_BROKER_ENABLED": "true"}
    own = {"DEEPTHINK_CACHE_DIR": str(folder / "cache"), "ENV_MODE": "PRODUCTION", "PYTHONUNBUFFERED": "1"}
    with _running(command, folder, variables | _OFFLINE | services | own, f"http://127.0.0.1:{port}") as server:
        _wait(server, lambda: httpx.get(f"{server.url}/live", trust_env=False).is_success)
        yield server


def peak_megabytes(process_id):
    """Linux only."""
    return int(Path(f"/proc/{process_id}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _program(name):
    """In the folder that SERVICES_BIN names, or else on the PATH."""
    return shutil.which(name, path=os.environ.get("SERVICES_BIN"))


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
