import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from deepthink.domain.notices import UsageError
from deepthink.graph import think
from deepthink.models import local

needs_extra = pytest.mark.skipif(not find_spec("mistralrs"), reason="needs the local extra")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A Hugging Face that gives every request the status `hub.status`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(server.status)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def model_folder(folder, window):
    (folder / "config.json").write_text(json.dumps({"max_position_embeddings": window}))
    (folder / "model.safetensors").write_bytes(b"not weights")
    return str(folder)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(UsageError, match="`local` extra"):
        think("Bees or wasps?", model="local:owner/model", no_web=True)


@needs_extra
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "neither a folder") for name in ("./missing", "/no/such", "~/no-such-folder", "~nobody-at-all/m", "")),
        ("owner/model.gguf", "GGUF"),
        (".", "without config.json"),
    ],
)
def test_a_name_that_cannot_be_a_model_is_refused(name, cause):
    with pytest.raises(UsageError, match=cause):
        local.check(name)


@needs_extra
@pytest.mark.parametrize(
    ("status", "kind", "cause"),
    [(404, "setup", "no such model"), (403, "setup", "HF_TOKEN"), (400, "provider", "reach")],
)
def test_a_repository_that_cannot_be_had_stops_the_run_with_one_line(hub, capfd, status, kind, cause):
    hub.status = status
    result = think("Bees or wasps?", model="local:owner/model", no_web=True)
    assert (result.outcome, result.cause["kind"]) == ("incomplete", kind)
    assert cause in result.cause["message"] and "\n" not in result.cause["message"]
    assert capfd.readouterr() == ("", "")


@needs_extra
def test_a_window_too_small_for_the_prompts_is_refused(tmp_path):
    with pytest.raises(UsageError, match="8,192"):
        local.load(model_folder(tmp_path, 2048))


@needs_extra
def test_broken_weights_stop_the_run_and_the_engine_prints_nothing(tmp_path, capfd):
    result = think("Bees or wasps?", model=f"local:{model_folder(tmp_path, 8192)}", no_web=True)
    assert result.outcome == "incomplete"
    assert "could not be loaded" in result.cause["message"]
    assert capfd.readouterr() == ("", "")
