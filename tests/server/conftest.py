"""A module's tests share one world and one server, and each starts with a fresh script."""

import pytest

from support import servers
from support.player import Player
from support.world import open_world


@pytest.fixture(scope="module")
def shared_world(tmp_path_factory):
    with open_world(tmp_path_factory.mktemp("world") / "project") as world:
        yield world


@pytest.fixture
def world(shared_world):
    shared_world.model.reply = shared_world.player = Player()
    for seen in (shared_world.model.requests, shared_world.web.queries, shared_world.web.fetched):
        seen.clear()
    return shared_world


def needs(*programs):
    if missing := servers.missing_programs(*programs):
        pytest.skip(f"needs {', '.join(missing)}; `. .ci/services` installs what is missing")


@pytest.fixture(scope="module")
def database_url():
    needs("postgres")
    with servers.postgres() as url:
        yield url


@pytest.fixture(scope="module")
def services(request):
    """The addresses of PostgreSQL and Redis, for aegra."""
    needs("postgres", "redis-server", "aegra")
    with servers.redis() as redis_url:
        yield request.getfixturevalue("database_url"), redis_url
