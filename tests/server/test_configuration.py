"""What an operator sets and what a caller then gets, without starting a server."""

import asyncio
import os
import shutil
import subprocess
import sys

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END
from langgraph.types import Command

from deepthink.graph import UsageError
from deepthink.graph.auth import key_auth
from deepthink.graph.policy import MAX_DOMAINS, OperatorFirst
from deepthink.graph.served import served_graph
from support.callers import operator
from support.servers import CHECKOUT, PRODUCTION
from support.world import QUESTION

PROXY = {"base_url": "http://127.0.0.1:1/v1"}


@pytest.fixture
def policy(monkeypatch):
    def make(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"DEEPTHINK_{name.upper()}", str(value))
        return OperatorFirst(shows_paths=True)

    return make


@pytest.mark.parametrize(
    ("settings", "wishes", "granted"),
    [
        ({}, {"model": "gpt-5-mini"}, True),
        ({}, {"gate_model": "openai:gpt-5-mini"}, True),
        ({}, {"model": "not-on-any-price-list"}, False),
        ({}, {"solo_model": "local:some/repository"}, False),
        ({}, {"gate_model": "anthropic:claude-sonnet-4-5"}, False),
        ({"model": "local:ours"}, {"model": "local:theirs"}, False),
        ({"model": "ollama:ours"}, {"model": "ollama:theirs"}, False),
        ({"model": "ollama:ours", "server_models": "ollama:*"}, {"model": "ollama:theirs"}, True),
        ({"server_models": "gpt-5-nano"}, {"model": "gpt-5-mini"}, False),
        ({"gate_model": "ollama:judge"}, {"frame_model": "ollama:judge"}, True),
        (PROXY, {"gate_model": "openai:gpt-5-mini"}, False),  # it would go round the operator's proxy
        (PROXY | {"server_models": "*"}, {"gate_model": "groq:any"}, True),
        ({"api_key": "sk-ours", "server_models": "*"}, {"model": "groq:any"}, False),  # it would be sent the key
        ({}, {"max_cost": 3, "max_tokens": 1000, "effort": "deep", "lenses": ["Cost"], "no_web": True}, True),
        ({"max_cost": 2}, {"max_cost": 3}, False),
        ({"max_tokens": 500}, {"max_tokens": 1000}, False),
        ({"no_web": True}, {"url": ["https://example.com/"]}, False),
        ({"allow_domains": "example.com"}, {"allow_domains": ["notexample.com"]}, False),
        ({"allow_domains": "example.com"}, {"allow_domains": ["docs.example.com"]}, True),
    ],
)
def test_a_wish_is_granted_or_overruled_with_a_warning(policy, settings, wishes, granted):
    server = policy(**settings)
    context = server.context_schema(**wishes)

    expected = server.at_start(None).model_copy(update=wishes if granted else {})
    assert server.at_start(context).stored() == expected.stored()
    assert [each["values"]["setting"] for each in server.overruled(context)] == ([] if granted else list(wishes))


@pytest.mark.parametrize(
    "wishes",
    [
        {"no_web": False, "no_local": False, "max_tokens": None, "gate_model": None},
        {"allow_domains": [], "deny_domains": []},
        {"allow_domains": ["com"]},
    ],
)
def test_a_caller_cannot_lift_a_restriction(policy, wishes):
    server = policy(no_web=1, max_tokens=500, gate_model="judge", allow_domains="a.com", deny_domains="b.a.com")
    assert server.at_start(server.context_schema(**wishes)) == server.at_start(None)


def test_the_operators_settings_apply_over_whatever_the_state_holds(policy):
    server = policy(max_cost=2, no_web=True, **PROXY)
    stored = {"max_cost": 9, "no_web": False, "model": "local:x", "base_url": "http://x/", "docs": ["/"], "solo": True}

    assert server.later(stored, None).stored() == server.at_start(None).stored() | {"solo": True}


def test_lists_of_domains_are_bounded(policy):
    with pytest.raises(ValueError, match=f"at most {MAX_DOMAINS}"):
        policy().context_schema(deny_domains=["example.com"] * (MAX_DOMAINS + 1))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (" , ", "needs keys"),
        ("0123456789abcdef", "entry 1 must be NAME:KEY"),
        ("a:0123456789abcdef,b:01234", "entry 2 must be NAME:KEY"),
        ("a:0123456789abcdef,b:0123456789abcdef", "another user's key"),
    ],
)
def test_wrong_keys_are_refused_without_being_shown(monkeypatch, keys, cause):
    monkeypatch.setenv("DEEPTHINK_SERVER_KEYS", keys)
    with pytest.raises(UsageError, match=cause) as refusal:
        key_auth()
    assert "01234" not in str(refusal.value)


@pytest.fixture
def served(world, monkeypatch):
    monkeypatch.setattr(os, "environ", operator(world))
    return served_graph(shows_paths=True).copy({"checkpointer": InMemorySaver()})


def as_run(id, **more):
    return {"configurable": {**more, "thread_id": "one", "run_id": id}}


def test_an_input_that_a_server_sends_again_counts_once(served, world):
    async def each_twice():
        outcomes = []
        for run_id, input in enumerate([{"question": QUESTION}, Command(resume="Cover the cost"), Command(resume="A")]):
            latest = (await served.aget_state(as_run(""))).config["configurable"]  # Studio names the checkpoint
            outcomes += [(await served.ainvoke(input, as_run(str(run_id), **latest)))["outcome"] for _ in range(2)]
        return outcomes

    assert asyncio.run(each_twice()) == ["paused"] * 4 + ["passed"] * 2
    assert [len(world.requests(role)) for role in ("frame", "revise", "gate")] == [1, 1, 1]


@pytest.mark.parametrize("as_node", ["__copy__", END])
def test_a_thread_can_be_forked_or_closed(served, as_node):
    async def go_on_afterwards():
        await served.ainvoke({"question": QUESTION}, as_run("first"))
        await served.aupdate_state(as_run("", checkpoint_ns=""), None, as_node)
        return await served.ainvoke({"resume": {"answer": "A"}}, as_run("second"))

    assert asyncio.run(go_on_afterwards())["outcome"] == "passed"


def test_the_dockerfile_is_the_generated_one(tmp_path):
    project = tmp_path / "deepthink"  # the folder's name is part of the result
    shutil.copytree(CHECKOUT / "deploy", project / "deploy", ignore=shutil.ignore_patterns("Dockerfile"))
    for name in ("pyproject.toml", PRODUCTION):
        shutil.copy(CHECKOUT / name, project)
    command = [sys.executable, "-m", "langgraph_cli", "dockerfile", "-c", PRODUCTION, "deploy/Dockerfile"]
    subprocess.run(command, cwd=project, env=os.environ | {"LANGGRAPH_CLI_NO_ANALYTICS": "1"}, check=True)

    def configuration(folder):  # the other lines change with the CLI's version
        lines = (folder / "deploy/Dockerfile").read_text().splitlines()
        return [line for line in lines if line.startswith(("FROM", "ADD", "ENV"))]

    assert configuration(CHECKOUT) == configuration(project)
