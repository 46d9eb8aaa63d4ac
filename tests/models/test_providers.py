"""Models as users name them or bring them."""

import json
import subprocess
import sys

import pytest
from langchain_core.language_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from deepthink.domain.notices import UsageError
from deepthink.domain.settings import Settings
from deepthink.models import calling, check_models
from deepthink.models.targets import resolve
from support.asking import GOOD, KEY
from support.model import Status

MINE = "http://127.0.0.1:9/v1"
KEYS = {
    "OPENAI_API_KEY": "openai",
    "OPENROUTER_API_KEY": "router",
    "AZURE_OPENAI_API_KEY": "azure",
    "AZURE_OPENAI_ENDPOINT": "https://example.openai.azure.com/",
    "OLLAMA_HOST": "gpu",
}


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("gpt-5.5", {}, ("gpt-5.5", "https://api.openai.com/v1", "openai")),
        ("llama3.1:8b", {"base_url": MINE, "api_key": "mine"}, ("llama3.1:8b", MINE, "mine")),
        ("ft:gpt-4o:acme::1", {}, ("ft:gpt-4o:acme::1", "https://api.openai.com/v1", "openai")),
        ("ollama:llama3.1:8b", {}, ("llama3.1:8b", "http://gpu:11434/v1", None)),
        ("ollama:m", {"model": "ollama:m", "base_url": "http://127.0.0.1:9"}, ("m", MINE, None)),
        ("azure:mine", {}, ("mine", "https://example.openai.azure.com/openai/v1", "azure")),
        ("openrouter:a/b", {"base_url": MINE, "api_key": "mine"}, ("a/b", "https://openrouter.ai/api/v1", "router")),
        ("openai:o3", {"base_url": MINE, "api_key": "mine"}, ("o3", "https://api.openai.com/v1", "openai")),
        ("openai:o3", {"api_key": "mine"}, ("o3", "https://api.openai.com/v1", "mine")),
        ("o3", {"model": "openrouter:a/b", "api_key": "mine"}, ("o3", "https://api.openai.com/v1", "openai")),
    ],
)
def test_each_name_goes_to_its_own_server_with_its_own_key(name, settings, expected):
    target = resolve(name, Settings(**settings), KEYS)
    assert (target.model, target.url, target.key) == expected


@pytest.mark.parametrize(
    ("settings", "keys", "said"),
    [
        ({}, {}, "OPENAI_API_KEY.*--model local:HuggingFaceTB/SmolLM2-360M-Instruct.*`local` extra"),
        ({"base_url": MINE, "gate_model": "openrouter:a/b"}, {}, "OPENROUTER_API_KEY"),
        ({"model": "azure:mine"}, {}, "AZURE_OPENAI_ENDPOINT"),
        ({"model": "upstage:solar"}, {}, "langchain-upstage"),
        ({"model": "ollama:"}, {}, "no name"),
        ({}, {"OPENAI_BASE_URL": "localhost:8000"}, "not an address"),
        ({}, {"OPENAI_BASE_URL": "http://[broken"}, "not an address"),
        ({}, {"OPENAI_API_KEY": "ｓｋ-abc"}, "characters that no key has"),
    ],
)
def test_a_model_that_cannot_be_had_is_a_usage_error(settings, keys, said):
    with pytest.raises(UsageError, match=said):
        check_models(Settings(**settings), keys, {})


def test_a_base_url_needs_no_key_and_a_resume_may_bring_one(asker, server):
    asker.keys = {"OPENAI_BASE_URL": server.url}
    check_models(Settings(), asker.keys, {})
    asker.ask(base_url=None)
    server.key = KEY
    assert asker.stop(base_url=None)[:2] == ("setup", "key")
    assert asker.ask(base_url=None, api_key=KEY).model_dump() == GOOD


def test_a_key_missing_at_a_resume_is_a_setup_stop(asker):
    asker.keys = {}
    kind, _, line = asker.stop(base_url=MINE, gate_model="azure:mine", role="gate")
    assert kind == "setup"
    assert "AZURE_OPENAI_ENDPOINT" in line


@pytest.mark.parametrize(
    ("role", "settings", "effort"),
    [
        ("explore", {}, "medium"),
        ("gate", {}, "high"),
        ("gate", {"effort": "deep"}, "xhigh"),
        ("gate", {"effort": "deep", "model": "gpt-5.1"}, "high"),
        ("solo", {"effort": "quick"}, "xhigh"),
        ("solo", {"solo_model": "o3"}, "high"),
        ("gate", {"gate_model": "gpt-4o"}, None),
        ("gate", {"model": "llama3.1:8b"}, None),
    ],
)
def test_effort_is_sent_only_where_it_applies(asker, server, role, settings, effort):
    asker.ask(role, **settings)
    assert [request.effort for request in server.requests] == [effort]


def test_models_that_need_the_responses_api_get_it(asker, server):
    asker.ask(model="gpt-5.5-pro")
    asker.ask(model="gpt-5.9-pro")
    asker.ask(model="gpt-5.9-pro")
    assert [request.api for request in server.requests] == ["responses", "chat", "responses", "responses"]


def test_a_supplied_openai_model_keeps_its_effort_and_adds_no_retries(asker, server):
    asker.supplied["gate"] = ChatOpenAI(model="gpt-5.4", base_url=server.url, api_key=KEY, reasoning_effort="low")
    asker.ask("gate")
    assert asker.log.calls[0]["model"] == "gpt-5.4"
    assert [(request.model, request.role, request.effort) for request in server.requests] == [
        ("gpt-5.4", "gate", "low")
    ]
    assert asker.log.calls[0]["cost_usd"] > 0
    server.reply = lambda _: Status(500, f"No {KEY}")
    asker.stop("gate")
    assert len(server.requests) == 2 + calling.RETRIES["server"]


def test_a_supplied_model_with_no_structured_output_gets_the_schema_in_its_prompt(asker):
    chat = FakeListChatModel(responses=["prose", json.dumps(GOOD)], profile={"max_input_tokens": 9000})
    asker.supplied["frame"] = chat
    assert asker.ask("frame").model_dump() == GOOD
    assert (asker.warnings, asker.window()) == (["schema_in_prompt"], 9000)
    assert [call["cost_usd"] for call in asker.log.calls] == [None, None]


def test_a_supplied_model_with_structured_output_uses_it(asker):
    class WithTools(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

    call = {"name": "frame", "args": GOOD, "id": "1"}
    cut = AIMessage("", tool_calls=[{**call, "args": {**GOOD, "answer": "y"}}])
    cut.response_metadata = {"stop_reason": "max_tokens"}
    asker.supplied["frame"] = WithTools(messages=iter([cut, AIMessage("", tool_calls=[call])]))
    assert asker.ask().model_dump() == GOOD
    assert asker.warnings == []


def test_whatever_a_supplied_model_raises_is_a_stop(asker):
    asker.supplied["frame"] = FakeListChatModel(responses=[])
    assert asker.stop()[:2] == ("provider", "failed")


def test_importing_the_package_loads_no_provider():
    code = "import sys, deepthink.models; print({'openai', 'langchain_core', 'genai_prices.data'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
