import json
import re
from pathlib import Path

import pytest

from support.model import Status
from support.player import between, criteria_of, passage_ids
from support.world import QUESTION

ROW = {
    "id": "db",
    "question": QUESTION,
    "sources": {"docs": "project/notes", "no_web": True},
    "criteria": [{"criterion": "HIDDEN Writers queue", "weight": 3}, "HIDDEN Postgres"],
}


def by_keyword(request):
    answer = between(request.prompt, "position")
    return {
        "grades": [
            {"criterion": id, "reason": "Seen.", "grade": "met" if text.removeprefix("HIDDEN ") in answer else "unmet"}
            for id, text in criteria_of(request).items()
        ]
    }


@pytest.fixture(autouse=True)
def roles(world):
    point = {"title": "**Load**", "text": "It grows (B1), as the deliberators say [E1]."}
    world.player.plain = lambda _: {"overview": "Use Postgres [E1].", "paragraphs": [point]}
    world.player.grade = by_keyword


def test_three_arms_share_one_exploration_and_are_scored_by_weight(world, evaluate):
    table, cases = evaluate("answers", [ROW])

    assert [table[arm]["score"] for arm in ("panel", "solo", "plain")] == [1, 1, 0.25]
    assert [table[arm]["calls"] for arm in ("panel", "solo", "plain")] == [5, 3, 1]
    assert len(world.requests("frame")) == len(world.requests("aggregate")) == 1
    assert table["exploration"]["calls"] == 2 + len(world.requests("explore"))
    assert table["panel"]["cost_usd"] > table["plain"]["cost_usd"] > 0
    assert "Use Postgres" in Path(cases[0]["report_path"]).read_text(encoding="utf-8")
    (plain,), writer = world.requests("plain"), world.requests("synthesize")[0]
    assert passage_ids(plain) and between(plain.prompt, "brief") == between(writer.prompt, "brief")
    assert plain.effort == writer.effort == "high"


def test_the_rubric_is_hidden_and_the_judge_is_blind(world, evaluate):
    evaluate("answers", [ROW], "--judge-model", "gpt-5")

    assert {request.role for request in world.model.requests if "HIDDEN" in request.prompt} == {"grade"}
    for request in world.requests("grade"):
        assert request.model == "gpt-5"
        assert not re.search(r"panel|solo|plain|deliberat|lens|\b[EPB]\d|\*\*", request.prompt)


def test_a_second_command_pays_only_for_what_is_missing(world, evaluate):
    gate, world.player.gate = world.player.gate, lambda _: Status(401)
    table, _ = evaluate("answers", [ROW], "--arms", "panel,plain", code=1)
    assert (table["panel"]["not_graded"], table["plain"]["not_graded"]) == (1, 0)
    assert table["plain"]["score"] is None  # there is nothing to compare it with

    world.player.gate, refused = gate, world.requests("gate")[0]
    world.model.requests.clear()
    finished, _ = evaluate("answers", [ROW], "--arms", "panel,plain")
    assert [request.role for request in world.model.requests] == ["gate", "grade"]
    assert world.model.requests[0].body == refused.body

    assert evaluate("answers", [ROW], "--arms", "panel,plain")[0] == finished
    assert len(world.model.requests) == 2


def test_a_grade_that_skips_a_criterion_is_no_score(world, evaluate):
    world.player.grade = lambda request: {"grades": by_keyword(request)["grades"][:1]}
    table, _ = evaluate("answers", [ROW], "--arms", "plain", code=1)
    assert (table["plain"]["score"], table["plain"]["not_graded"]) == (None, 1)


def test_a_question_with_two_rubrics_is_answered_once(world, evaluate):
    table, _ = evaluate("answers", [ROW, ROW | {"criteria": ["HIDDEN Postgres"]}], "--arms", "plain")
    assert (table["plain"]["score"], table["plain"]["compared"], table["plain"]["calls"]) == (0.625, 2, 1)


def test_the_budget_is_for_the_whole_command(world, evaluate):
    rows = [ROW | {"question": f"{QUESTION} We have {number} users."} for number in range(6)]
    _, cases = evaluate("answers", rows, "--arms", "plain", "--jobs", 1, "--max-tokens", 15_000, code=1)
    assert not cases[0]["error"] and "15,000" in cases[-1]["error"]
    assert sum(request.input_tokens for request in world.model.requests) < 15_000


def test_the_shipped_cases_ask_for_their_documents(world, command):
    cases = Path(__file__).parents[2] / "evals" / "cases" / "peps.jsonl"
    assert all(8 <= len(json.loads(line)["criteria"]) <= 12 for line in cases.read_text(encoding="utf-8").splitlines())
    code, _, error = command("answers", cases, "--base-url", world.model.url)
    assert (code, world.model.requests) == (2, []) and "--docs" in error
