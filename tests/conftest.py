import os
import signal
from pathlib import Path

import pytest

from support.environment import is_developers


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="folder of public corpora, for the tests that read real documents")
    parser.addoption("--real-model", action="store_true", help="also download a small model and run it")


def pytest_configure(config):
    # A job in the background has Ctrl-C ignored, and would pass that on to the processes that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "real_model: runs a downloaded model; needs --real-model and the local extra")


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_model") and not item.config.getoption("--real-model"):
        pytest.skip("needs --real-model")


@pytest.fixture
def data_dir(request):
    return request.config.getoption("--data") or pytest.skip("needs --data, a folder of public corpora")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys, settings, proxy or index."""
    for name in list(os.environ):
        if is_developers(name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DEEPTHINK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture
def world(tmp_path):
    from support.world import open_world

    with open_world(tmp_path / "project") as world:
        yield world
