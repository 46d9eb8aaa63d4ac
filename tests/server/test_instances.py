"""Two aegra instances on one PostgreSQL and Redis, with no folder in common."""

import time
from collections import Counter
from contextlib import ExitStack
from itertools import count

import pytest

from support import servers
from support.callers import KEYS, Thread, operator
from support.model import Hang
from support.world import QUESTION

QUICK_TAKEOVER = {
    "LEASE_DURATION_SECONDS": "8",
    "HEARTBEAT_INTERVAL_SECONDS": "1",
    "REAPER_INTERVAL_SECONDS": "1",
    "WORKER_COUNT": "1",
}
ONE_ROUND = Counter(frame=1, explore=2, aggregate=1, deliberate=3, synthesize=1, gate=1)
DOCUMENTS = [{"name": "ops.md", "text": "Nobody here has set up replication, measured its lag or restored backups."}]
PATIENCE = 120


class Pair:
    """Each instance has a model key of its own, which tells who made a call."""

    def __init__(self, start):
        self._start, self._numbers, self.running = start, count(), {}

    def fill(self):
        while len(self.running) < 2:
            key = f"sk-instance-{next(self._numbers)}"
            self.running[key] = self._start(key)

    def kill_sender_of(self, request):
        self.running.pop(sender(request)).kill()

    def client(self, index=0):
        return list(self.running.values())[index].client(KEYS["alice"])


def sender(request):
    return request.headers["Authorization"].removeprefix("Bearer ")


@pytest.fixture(scope="module")
def instances(services, shared_world, tmp_path_factory):
    def start(key):
        variables = operator(shared_world) | QUICK_TAKEOVER | {"OPENAI_API_KEY": key}
        return stack.enter_context(servers.aegra(tmp_path_factory.mktemp(key) / "server", variables, *services))

    with ExitStack() as stack:
        yield Pair(start)


@pytest.fixture
def pair(instances, world):
    instances.fill()
    return instances


def hang_once(world, role, after=0):
    """Leaves one call of the role in flight. Returns a function that waits for it and gives its request."""
    usual, numbers, hang, caught = getattr(world.player, role), count(), Hang(), []

    def reply(request):
        if next(numbers) != after:
            return usual(request)
        caught.append(request)
        return hang

    setattr(world.player, role, reply)
    return lambda: hang.reached.wait(PATIENCE) and caught[0]


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def finish(pair, thread, run_id):
    thread = Thread(pair.client(), thread.id)
    until(lambda: thread.client.runs.get(thread.id, run_id)["status"] not in ("pending", "running"))
    return thread


def calls(world):
    return Counter(request.role for request in world.model.requests)


def test_a_run_starts_on_one_and_is_approved_on_the_other(pair, world):
    thread = Thread(pair.client(0))
    assert thread.ask()["outcome"] == "paused"

    output = Thread(pair.client(1), thread.id).answer("A")

    assert (output["outcome"], calls(world)) == ("passed", ONE_ROUND)
    assert "SQLite allows one writer at a time" in output["report"]
    assert "SQLite allows one writer at a time" in output["report_html"]


def test_the_other_finishes_a_round_and_repeats_only_the_call_in_flight(pair, world):
    thread, in_flight = Thread(pair.client()), hang_once(world, "deliberate", after=2)
    thread.ask()
    run_id = thread.begin(command={"resume": "A"})
    request = in_flight()
    until(lambda: len(thread.values["deliberations"]) == 2)

    pair.kill_sender_of(request)
    values = finish(pair, thread, run_id).values

    assert (values["outcome"], calls(world)) == ("passed", ONE_ROUND + Counter(deliberate=1))
    assert sender(world.requests("gate")[0]) != sender(request)
    assert "Use Postgres" in values["report"]


def test_an_unattended_run_is_taken_over_with_its_documents_and_not_asked_anew(pair, world):
    world.player.verdicts = ("explore", "pass")
    thread, in_flight = Thread(pair.client()), hang_once(world, "gate")
    run_id = thread.begin(input={"question": QUESTION, "documents": DOCUMENTS}, context={"unattended": True})

    pair.kill_sender_of(in_flight())
    values = finish(pair, thread, run_id).values

    assert (values["outcome"], values["rounds"]) == ("passed", 2)
    assert (calls(world)["frame"], calls(world)["synthesize"], calls(world)["gate"]) == (1, 2, 3)
    assert "restored backups" in world.requests("explore")[-1].prompt


@pytest.mark.parametrize(
    ("role", "options"),
    [
        ("revise", {"command": {"resume": "Cover the cost"}}),
        ("aggregate", {"input": {"messages": [{"role": "user", "content": "C: backups"}]}}),
    ],
)
def test_an_answer_counts_once_after_a_takeover(pair, world, role, options):
    thread = Thread(pair.client())
    thread.ask()
    before, in_flight = calls(world)[role], hang_once(world, role)
    run_id = thread.begin(**options)

    pair.kill_sender_of(in_flight())
    thread = finish(pair, thread, run_id)

    assert (thread.values["outcome"], len(thread.values["decisions"])) == ("paused", 1)
    assert calls(world)[role] == before + 2
    assert thread.answer("A")["outcome"] == "passed"
