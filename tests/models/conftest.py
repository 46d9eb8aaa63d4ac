from contextlib import closing

import pytest

from deepthink.models import calling
from support.asking import GOOD, Asker
from support.model import ModelServer


@pytest.fixture
def server():
    with ModelServer(lambda _: GOOD) as server:
        yield server


@pytest.fixture
def asker(server, tmp_path):
    with closing(Asker(tmp_path, server.url)) as asker:
        yield asker


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(calling, "FIRST_BACKOFF", dict.fromkeys(calling.FIRST_BACKOFF, 0.001))
