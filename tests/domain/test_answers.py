import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.answers import MAX_ANSWER_CHARS, Answer, read_answer
from deepthink.reports.wording import say

REQUEST = {"action": "review", "args": {"rubric": "- Cost\n- Risk"}}


@pytest.mark.parametrize(
    "value",
    [
        *(True, "true", "A", "Ａ", " a. ", "(A)", "A: go ahead", "yes", "Yes, please!", "OK", "LGTM", "looks good"),
        *("はい", "承認", "はい、お願いします。", "Aで", "このまま進めてください", '"yes"', '{"action": "approve"}'),
        {"action": "approve"},
        {"action": "A", "text": "", "rubric": None},
        {"action": "approve", "text": "looks good"},
        {"approve": True},
        [{"type": "accept", "args": None}],
        [{"type": "accept", "args": REQUEST}],
        [{"type": "response", "args": "yes"}],
        json.dumps([{"type": "accept"}]),
    ],
)
def test_approvals(value):
    assert read_answer(value) == Answer("approve")


@pytest.mark.parametrize(
    "words",
    [
        *("Add a cost criterion", "not ok", "OK but drop item 3", "A cost criterion is missing", "A: but drop 3"),
        *("C++ should be in scope", "C should be in scope", "C:\\data is in scope", "C 言語も対象に", "B2B only"),
        *("承認しません", "はい、ただし予算も", "[urgent] add cost", '"Cost" is too vague', "yes 3"),
    ],
)
def test_other_words_are_an_adjustment_kept_whole(words):
    for value in (words, {"action": "approve", "text": words}, [{"type": "response", "args": words}]):
        assert read_answer(value) == Answer("adjust", words)


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        ("B: 予算も見て", Answer("adjust", "予算も見て")),
        ("Ｃ：競合の価格", Answer("explore", "競合の価格")),
        ("c) prices\nand terms", Answer("explore", "prices\nand terms")),
        ("Explore more on prices", Answer("explore", "Explore more on prices")),
        ({"action": "explore", "text": "pri\0ces"}, Answer("explore", "prices")),
        ({"action": "explore", "text": "B: prices"}, Answer("explore", "B: prices")),
        ({"action": "adjust", "text": "drop 3", "approve": True}, Answer("adjust", "drop 3", approve=True)),
        ({"action": "adjust", "text": "drop 3", "approve": "false"}, Answer("adjust", "drop 3")),
        ({"action": "adjust", "text": "drop 3", "rubric": ""}, Answer("adjust", "drop 3")),
    ],
)
def test_choices_with_words(value, answer):
    assert read_answer(value) == answer


@pytest.mark.parametrize(
    "value",
    [
        {"action": "adjust", "rubric": "1. Cost\n2. Risk"},
        {"action": "approve", "rubric": ["Cost", "Risk"]},
        {"rubric": {"criteria": [{"id": "C7", "text": "Cost"}, {"text": "Risk", "check": None}]}},
        {"criteria": ["Cost", "Risk"]},
        [{"type": "edit", "args": REQUEST}],
        "# Rubric\n## Goal\nDecide.\n## Criteria\n| 1 | Cost | |\n| 2 | Risk | |",
    ],
)
def test_an_edited_rubric_is_taken_and_renumbered(value):
    answer = read_answer(value)
    assert (answer.action, answer.text) == ("adjust", "")
    assert [(each["id"], each["text"]) for each in answer.rubric["criteria"]] == [("C1", "Cost"), ("C2", "Risk")]


def test_words_beside_a_rubric_are_kept():
    assert read_answer({"rubric": ["Cost"], "text": "Japan only"}).text == "Japan only"


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("answer.empty", ["", " \n", None, {}]),
        (
            "answer.unreadable",
            [42, 1, "42", "ok?", "いいです", "yes...", [], ["yes", "no"], {"action": "maybe"}, {"text": 3}],
        ),
        ("answer.declined", [False, "no", "No.", "いいえ", [{"type": "ignore"}], {"action": "A", "approve": False}]),
        ("answer.adjust_what", ["B", "B:", {"action": "adjust"}, {"action": "adjust", "approve": True}]),
        ("answer.explore_what", ["C", {"action": "explore", "text": " "}]),
        ("answer.broken_json", ['{"action": "approve"', "{'action': 'approve'}", "[" * 50_000]),
        ("answer.unknown_field", [{"action": "approve", "comment": "but drop 3"}]),
        ("answer.too_long", ["a" * (MAX_ANSWER_CHARS + 1)]),
        ("rubric.no_criteria", [{"rubric": []}, {"action": "approve", "rubric": ""}, {"rubric": {"goal": "x"}}]),
        ("rubric.not_text", [{"rubric": [1]}]),
        ("rubric.unknown_field", [{"rubric": {"criteria": ["a"], "scope": "b"}}]),
        ("rubric.too_many", [{"rubric": ["a"] * 31}]),
        ("rubric.too_long", [{"rubric": ["a" * 60_000] * 2}]),
    ],
)
def test_the_user_is_asked_again_with_the_reason(code, values):
    for value in values:
        refusal = read_answer(value)
        assert isinstance(refusal, dict) and refusal["code"] == code, value
        assert say(refusal, "en") != say(refusal, "ja")


keys = st.sampled_from(["action", "text", "rubric", "approve", "type", "args", "criteria"])
leaves = st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from(["A", "C", "edit", "accept", "adjust"])


@settings(derandomize=True, database=None, deadline=None)
@given(st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner), max_leaves=8))
def test_any_value_gives_something_to_act_on_or_a_reason(value):
    answer = read_answer(value)
    if isinstance(answer, Answer):
        assert (answer.action == "approve") == (not answer.text and not answer.rubric)
    else:
        assert say(answer, "ja")
