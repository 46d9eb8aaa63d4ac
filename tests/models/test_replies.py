"""Replies as models really write them: read, repaired, or refused."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain import replies
from deepthink.models.parsing import Unreadable, parse
from deepthink.models.request import Objection
from support.asking import GOOD, Verdict
from support.model import Completion, Status, in_turn

TEXT = json.dumps(GOOD)
DRAFT = json.dumps({"answer": "draft", "reasons": []})
SCHEMAS = {
    "frame": replies.FrameReply,
    "explore": replies.ExploreReply,
    "aggregate": replies.AggregateReply,
    "revise": replies.RubricReply,
    "deliberate": replies.DeliberateReply,
    "solo": replies.DeliberateReply,
    "synthesize": replies.SynthesizeReply,
    "gate": replies.GateReply,
}


@pytest.mark.parametrize("role", SCHEMAS)
def test_each_schema_is_strict_compact_stable_and_named_for_its_role(asker, server, role):
    assert asker.stop(role, schema=SCHEMAS[role])[1] == "unreadable"
    assert {request.status for request in server.requests} == {200}
    assert {request.role for request in server.requests} == {"deliberate" if role == "solo" else role}
    (sent,) = {json.dumps(request.schema) for request in server.requests}
    assert '"description"' not in sent
    assert '"title": "' not in sent


@pytest.mark.parametrize(
    "content",
    [
        f"<think>Perhaps {DRAFT}, or {{not json}}.</think>\n{TEXT}",
        f'Perhaps {DRAFT} or {{"broken": .</think>{TEXT}',
        f"```json\n{TEXT}\n```",
        f"Here is {{my}} answer:\n{TEXT}\nI hope that helps.",
        "\ufeff" + TEXT,
        TEXT + TEXT,
        Completion([{"type": "text", "text": TEXT[:9]}, {"type": "text", "text": TEXT[9:]}]),
        Completion([{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": TEXT}]),
    ],
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")  # the SDK expects no blocks
def test_json_is_found_in_one_call(asker, server, content):
    server.reply = lambda _: content
    assert asker.ask().model_dump() == GOOD
    assert [call["ok"] for call in asker.log.calls] == [True]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("{}", "answer: Field required"),
        ("The verdict is PASS.", "no JSON object"),
        ("", "no JSON object"),
        (Completion(None), "no JSON object"),
        (TEXT[:-5], "not valid JSON"),
        (f"<think>{DRAFT}", "no JSON object"),
        (f"{DRAFT} or rather {TEXT}", "more than one answer"),
        ('{"a":' * 5000, "not valid JSON"),
    ],
    ids=range(8),
)
def test_an_unreadable_reply_is_repaired_with_the_error_shown(asker, server, content, problem):
    server.reply = in_turn(content, GOOD)
    assert asker.ask().model_dump() == GOOD
    first, second = server.requests
    assert second.prompt.startswith(first.prompt)
    assert problem in second.prompt
    assert '"additionalProperties"' in second.prompt  # for a server that ignores response_format
    assert [call["ok"] for call in asker.log.calls] == [False, True]
    assert all(call["cost_usd"] > 0 for call in asker.log.calls)


@pytest.mark.parametrize(("role", "calls"), [("frame", 3), ("gate", 2)])
def test_repairs_are_bounded(asker, server, role, calls):
    server.reply = lambda _: "PASS"
    assert asker.stop(role)[:2] == ("provider", "unreadable")
    assert len(server.requests) == len({call["id"] for call in asker.log.calls}) == calls


def test_a_long_list_is_cut_except_for_the_gate(asker, server):
    server.reply = lambda _: {"answer": "yes", "reasons": list("abcde")}
    assert asker.ask().reasons == list("abc")
    assert asker.stop("gate")[1] == "unreadable"


def test_what_cannot_be_stored_is_removed(asker, server):
    server.reply = lambda _: '{"answer": "a\\u0000b\\ud800\nc", "reasons": []}'
    assert asker.ask().answer == "ab\nc"


def objects(fatal):
    return lambda reply: None if reply.answer == "mended" else Objection("E99 is not on offer.", fatal)


def test_an_objection_is_shown_with_the_reply(asker, server):
    server.reply = in_turn(GOOD, {**GOOD, "answer": "mended"})
    assert asker.ask(review=objects(fatal=True)).answer == "mended"
    assert "E99 is not on offer." in server.requests[1].prompt
    assert TEXT in server.requests[1].prompt


@pytest.mark.parametrize("second", [GOOD, "prose", Completion("{", finish_reason="length"), Status(402)])
def test_a_mild_objection_gets_one_repair_and_then_the_reply_stands(asker, server, second):
    server.reply = in_turn(GOOD, second)
    assert asker.ask(review=objects(fatal=False)).model_dump() == GOOD
    assert len(server.requests) == 2


@pytest.mark.parametrize(("role", "first"), [("frame", GOOD), ("gate", GOOD), ("gate", "prose")])
def test_a_fatal_objection_stops_after_one_repair(asker, server, role, first):
    server.reply = in_turn(first, GOOD)
    assert "E99 is not on offer" in asker.stop(role, review=objects(fatal=True))[2]
    assert len(server.requests) == 2


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-5.5-pro"])
@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Completion(TEXT[:-3], finish_reason="length", output_tokens=70), "cut_off"),
        (Completion(GOOD, finish_reason="length", output_tokens=70), "cut_off"),
        (Completion(None, finish_reason="length", output_tokens=70), "cut_off"),
        (Completion(GOOD, finish_reason="content_filter", output_tokens=70), "filtered"),
        (Completion(refusal="I cannot help.", output_tokens=70), "refusal"),
    ],
)
def test_an_unfinished_reply_is_never_used_and_is_still_counted(asker, server, model, reply, code):
    server.reply = in_turn(reply, {**GOOD, "answer": "whole"}, reply)
    assert asker.ask(model=model).answer == "whole"
    assert (asker.log.calls[0]["ok"], asker.log.calls[0]["output_tokens"]) == (False, 70)
    assert asker.stop(model=model)[:2] == ("provider", code)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('{}":, \\a</think>`'), st.text('{}":, \\a<thin`'))
def test_a_reply_survives_any_thought_and_any_text_inside_it(answer, thought):
    text = json.dumps({"answer": answer, "reasons": []})
    for written in (text, f"```json\n{text}\n```", f"<think>{thought}</think>{text}"):
        assert parse(written, Verdict, cut_lists=True).answer == answer
    with pytest.raises(Unreadable):
        parse(text[:-1], Verdict, cut_lists=True)
