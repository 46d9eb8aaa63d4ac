"""Learning a model's window, and never taking an answer to half a prompt."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.notices import Stopped
from deepthink.models.fitting import Window
from deepthink.models.request import Prompt, Request
from support.asking import GOOD, Verdict, prompt_with
from support.model import Completion, Status

SERVERS = {
    "vLLM": {"/v1/models": {"data": [{"id": "other", "max_model_len": 9}, {"id": "m", "max_model_len": 20_000}]}},
    "OpenRouter": {"/v1/models": {"data": [{"id": "m", "context_length": 20_000}]}},
    "llama.cpp": {
        "/v1/models": {"data": [{"id": "m.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 131_072}}]},
        "/props": {"default_generation_settings": {"n_ctx": 20_000}},
    },
    "LM Studio": {
        "/api/show": {"error": "Unexpected endpoint or method."},
        "/api/v0/models": {"data": [{"id": "m", "max_context_length": 131_072, "loaded_context_length": 20_000}]},
    },
}


def as_ollama(server, *, loaded, trained, chat=None):
    server.pages = {
        "/api/show": {"model_info": {"general.architecture": "llama", "llama.context_length": trained}},
        "/api/generate": {"done": True},
        "/api/ps": {"models": [{"name": "m:latest", "context_length": loaded}]},
        "/api/chat": chat,
    }


@pytest.mark.parametrize("name", SERVERS)
def test_the_window_is_asked_of_the_server_once(asker, server, name):
    server.pages = SERVERS[name]
    assert asker.window(model="m") == 20_000
    server.probes.clear()
    asker.ask(model="m")
    assert server.probes == []
    assert asker.window(model="m", context_window=10_000) == 10_000
    assert asker.window(model="m", context_window=50_000) == 20_000


@pytest.mark.parametrize("page", [Status(404), Status(501, b"no"), Status(200, b"<html>"), [1], {"data": [None, 3]}])
def test_a_server_need_not_know(asker, server, page):
    server.pages = {"/v1/models": page}
    assert asker.window() == 1_050_000
    assert asker.window(model="m") == 128_000
    assert asker.window(model="m", context_window=200_000) == 200_000


@pytest.mark.parametrize(
    ("loaded", "trained", "setting", "window"),
    [
        (32_768, 131_072, None, 32_768),
        (4096, 131_072, None, 16_384),
        (4096, 8192, None, 8192),
        (4096, 9000, 50_000, 9000),
    ],
)
def test_ollama_is_told_its_window_and_not_to_cut(asker, server, loaded, trained, setting, window):
    posted = []
    done = {"message": {"content": json.dumps(GOOD)}, "done": True, "done_reason": "stop", "prompt_eval_count": 60}
    as_ollama(server, loaded=loaded, trained=trained, chat=lambda body: posted.append(body) or done)
    assert asker.window(model="m", context_window=setting) == window
    assert asker.ask(model="m", context_window=setting).model_dump() == GOOD
    (body,) = posted
    assert (body["options"]["num_ctx"], body["truncate"], body["shift"]) == (window, False, False)
    assert body["format"]["required"] == ["answer", "reasons"]
    assert asker.log.calls[0]["cost_usd"] is None


@pytest.mark.parametrize(("parameters", "limits"), [(360_000_000, {"maxLength": 160}), (8_000_000_000, {})])
def test_only_a_small_model_on_ollama_is_held_to_short_replies(asker, server, parameters, limits):
    posted = []
    done = {"message": {"content": json.dumps(GOOD)}, "done": True, "done_reason": "stop"}
    as_ollama(server, loaded=8192, trained=8192, chat=lambda body: posted.append(body) or done)
    server.pages["/api/show"]["model_info"]["general.parameter_count"] = parameters
    asker.ask(model="m")
    assert posted[0]["format"]["properties"]["answer"] == {"type": "string", **limits}


def test_evidence_is_trimmed_to_the_window_and_that_is_disclosed(asker, server):
    server.window = 8192
    asker.ask("gate", lines=3000, context_window=8192)
    (request,) = server.requests
    assert 5000 < request.input_tokens < 8192 * 0.75
    assert "QUESTION" in request.prompt
    assert request.prompt.endswith("POSITION")
    assert asker.warnings == ["trimmed"]


@pytest.mark.parametrize(
    "refusal",
    [
        Status(400, "This model's maximum context length is 9000 tokens.", code="context_length_exceeded"),
        Status(429, "Request too large for gpt-5.5 on tokens per min (TPM): Limit 9000, Requested 36000."),
        Status(400, "request (36000 tokens) exceeds the available context size (9000 tokens), try increasing it"),
        Status(400, "prompt is too long: 36000 tokens > 9000 maximum"),
        Status(400, {"error": "the input length exceeds the context length"}),
        Status(413, b"Too large"),
    ],
)
def test_a_prompt_refused_as_too_long_is_fitted_and_the_window_remembered(asker, server, refusal):
    server.reply = lambda request: refusal if request.input_tokens > 9000 else GOOD
    asker.ask(lines=3000)
    refused = len(server.requests) - 1
    assert refused == 1 or "9000" not in str(refusal.body)
    asker.ask(lines=3000)
    assert len(server.requests) == refused + 2
    assert asker.warnings == ["trimmed"]


@pytest.mark.parametrize(("window", "lines"), [(8192, 3000), (8192, 720), (10_000, 880), (9001, 1100), (4096, 500)])
def test_an_answer_to_a_silently_cut_prompt_is_never_used(asker, server, window, lines):
    server.window, server.cuts_silently = window, True
    server.reply = lambda request: {**GOOD, "answer": "half" if request.input_tokens == window else "whole"}
    assert asker.ask("gate", lines=lines, model="m").answer == "whole"
    assert [call["ok"] for call in asker.log.calls] in ([False, True], [False, False, True])
    assert asker.warnings == ["trimmed"]
    assert asker.window(model="m") <= window


def test_a_whole_prompt_that_happens_to_be_a_round_size_is_not_trimmed(asker, server):
    server.reply = lambda request: Completion(GOOD, input_tokens=4096 + 20 * (len(server.requests) - 1))
    asker.ask(lines=330)
    assert (asker.warnings, asker.window()) == ([], 1_050_000)


def test_a_tokenizer_denser_than_the_estimate_is_learned(asker, server):
    server.reply = lambda request: Completion(GOOD, input_tokens=request.input_tokens * 2 + 1)
    asker.ask(lines=100, context_window=8192)
    asker.ask(lines=3000, context_window=8192)
    assert asker.log.calls[1]["input_tokens"] < 8192 * 0.75


@pytest.mark.parametrize("silently", [False, True])
def test_what_may_not_be_trimmed_stops_the_call_when_it_does_not_fit(asker, server, silently):
    server.window, server.cuts_silently = 8192, silently
    request = Request("gate", 1, "gate-1", Verdict, lambda _: Prompt("Judge.", "A long position. " * 4000))
    with pytest.raises(Stopped, match="too_long"):
        asker.run(asker.models.ask(request, asker.settings(), asker.keys, [], asker.log))
    assert len(server.requests) == 1


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(2048, 40_000), st.integers(0, 4000), st.integers(0, 900))
def test_a_fitted_prompt_is_within_the_allowance_and_wastes_little(tokens, lines, extra):
    window = Window(tokens)
    fitted = window.fit(prompt_with(lines), extra)
    assert fitted.size <= window.allowance
    assert fitted.share == 1 or fitted.size > window.allowance - 400
