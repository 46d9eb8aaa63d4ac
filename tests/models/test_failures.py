"""Servers that refuse, fail or fall silent."""

import asyncio
import socket

import pytest

from deepthink.models import calling
from support.asking import GOOD, KEY
from support.model import Hang, Reset, Status, in_turn

PASSING = {
    "429": Status(429, "Rate limit reached. Limit 30000, Used 29000, Requested 2000.", {"Retry-After": "0"}),
    "500": Status(500),
    "502 page": Status(502, b"<html>Bad gateway</html>"),
    "reset": Reset(),
    "null choices": Status(200, {"choices": None, "error": {"message": "Upstream failed.", "code": 502}}),
    "no choices": Status(200, {"choices": []}),
    "200 page": Status(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}),
}


@pytest.mark.parametrize(
    ("reply", "kind", "code"),
    [
        (Status(401, f"Incorrect API key provided: {KEY}"), "setup", "key"),
        (Status(403, f"Key {KEY} may not\nuse this \x1b[31mmodel"), "setup", "forbidden"),
        (Status(402, "Insufficient credits"), "provider", "quota"),
        (Status(429, "You exceeded your current quota", code="insufficient_quota"), "provider", "quota"),
        (Status(200, {"choices": None, "error": {"message": "Pay first", "code": 402}}), "provider", "quota"),
        (Status(404, "The model `gpt-5.5` does not exist", code="model_not_found"), "setup", "unknown_model"),
        (Status(400, "gpt-5.5 is not a valid model ID"), "setup", "unknown_model"),
        (Status(400, "The prompt was filtered", code="content_filter"), "provider", "filtered"),
        (Status(429, "Come back tomorrow", {"Retry-After": "86400"}), "provider", "rate_limit"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once_in_one_line(asker, server, reply, kind, code):
    server.reply = lambda _: reply
    *stop, line = asker.stop("explore")
    assert stop == [kind, code]
    assert line.startswith("explore (gpt-5.5): ")
    assert line.isprintable()
    assert len(server.requests) == len(asker.log.calls) == 1


def test_nothing_listening_names_the_server_but_not_its_password(asker):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        kind, code, line = asker.stop(base_url=f"http://me:hunter2@{address}/v1")
    assert (kind, code) == ("provider", "unreachable")
    assert address in line
    assert "hunter2" not in line


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_failure_is_retried_in_one_layer(asker, server, name):
    server.reply = in_turn(PASSING[name], GOOD, PASSING[name])
    assert asker.ask().model_dump() == GOOD
    assert [call["ok"] for call in asker.log.calls] == [False, True]
    code = "rate_limit" if name == "429" else "server"
    assert asker.stop()[:2] == ("provider", code)
    assert len(server.requests) == len(asker.log.calls) == 2 + 1 + calling.RETRIES[code]


@pytest.mark.parametrize("headers", [{"Retry-After": "30"}, {"retry-after-ms": "30000"}])
def test_retry_after_is_honoured(asker, server, monkeypatch, headers):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    server.reply = in_turn(Status(429, headers=headers), GOOD)
    asker.ask()
    assert 30 <= max(waits) <= 36


def test_a_server_that_never_answers_times_out(asker, server):
    server.reply = lambda _: Hang()
    assert asker.stop(timeout=0.1)[:2] == ("provider", "timeout")
    assert len(asker.log.calls) == 2


@pytest.mark.parametrize(
    "refusal",
    [
        Status(400, "'response_format' of type 'json_schema' is unavailable"),
        Status(400, "Invalid schema: 'maxItems' is not permitted"),
        Status(422, {"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs are not permitted"}]}),
        Status(500, "Failed to parse grammar"),
        Status(400, "Bad request"),
    ],
)
def test_a_refused_schema_goes_in_the_prompt_and_is_learned_once(asker, server, refusal):
    server.reply = lambda request: refusal if request.format else GOOD
    assert asker.ask(model="qwen") == asker.ask("gate", model="qwen")
    assert [request.status for request in server.requests] == [refusal.status, 200, 200]
    assert '"additionalProperties":false' in server.requests[-1].prompt
    assert asker.warnings == ["schema_in_prompt"]


def test_a_refused_effort_is_left_out_and_the_schema_kept(asker, server):
    server.reply = lambda request: Status(400, "Unknown parameter: reasoning_effort") if request.effort else GOOD
    asker.ask()
    asker.ask("gate")
    assert [(request.role, request.effort) for request in server.requests] == [
        ("frame", "medium"),
        ("frame", None),
        ("gate", None),
    ]
    assert asker.warnings == ["no_effort"]


def test_an_unexplained_refusal_of_the_schema_does_not_cost_the_effort(asker, server):
    server.reply = lambda request: Status(400, "Bad request") if request.format else GOOD
    asker.ask("gate")
    assert server.requests[-1].effort == "high"
    assert asker.warnings == ["schema_in_prompt"]


def test_nothing_is_learned_from_a_request_that_fails_in_every_form(asker, server):
    server.reply = lambda _: Status(400, "Bad request")
    assert asker.stop()[:2] == ("provider", "rejected")
    server.reply = lambda _: GOOD
    asker.ask()
    assert (server.requests[-1].role, server.requests[-1].effort, asker.warnings) == ("frame", "medium", [])
