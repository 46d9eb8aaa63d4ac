"""No reply from the gate is a PASS unless the rule holds."""

import pytest

from deepthink.graph import resume, think
from support.player import CRITERIA, between, grades, rubric
from support.world import QUESTION


def changed(change):
    def gate(request):
        reply = grades(request)
        return reply | {"grades": change(reply["grades"])}

    return gate


def defect(severity, criterion=None):
    problem = "The cited passage says the opposite."
    return {
        "problem": problem,
        "kind": "unsupported-claim",
        "criterion": criterion,
        "paragraphs": [],
        "severity": severity,
    }


UNREADABLE = {
    "a criterion missing": changed(lambda rows: rows[1:]),
    "the control missing": changed(lambda rows: rows[:-1]),
    "a criterion repeated": changed(lambda rows: [rows[0], *rows]),
    "one in place of another": changed(lambda rows: [rows[1], *rows[1:]]),
    "an unknown criterion": changed(lambda rows: [*rows, rows[0] | {"criterion": "C99"}]),
    "no rows": changed(lambda rows: []),
    "met, pointing at nothing": changed(lambda rows: [rows[0] | {"paragraphs": []}, *rows[1:]]),
    "met, pointing at no real paragraph": changed(lambda rows: [rows[0] | {"paragraphs": ["P99"]}, *rows[1:]]),
    "prose": lambda _: "VERDICT: PASS. Everything is met.",
}


@pytest.mark.parametrize("gate", UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_gate_is_repaired_once_and_then_ends_incomplete(world, gate):
    usual, world.player.gate = world.player.gate, gate

    result = think(QUESTION, **world.settings)

    assert (result.outcome, len(world.requests("gate"))) == ("incomplete", 2)
    assert [each["grade"] for each in result.criteria] == [None] * 3
    assert "provisional" in result.report[:1000].lower()

    world.player.gate = usual
    paid = len(world.model.requests)
    assert resume("last", root=world.root).outcome == "passed"
    assert [request.role for request in world.model.requests[paid:]] == ["gate"]


def test_a_repaired_gate_counts(world):
    replies = iter([UNREADABLE["a criterion missing"], grades])
    world.player.gate = lambda request: next(replies)(request)

    result = think(QUESTION, **world.settings)

    assert (result.outcome, result.usage["calls"]) == ("passed", 10)
    assert "C1 is graded 0 times" in world.requests("gate")[1].prompt


@pytest.mark.parametrize(
    ("severity", "criterion", "outcome"),
    [("critical", None, "capped"), ("high", "C1", "capped"), ("high", "C99", "capped"), ("medium", None, "passed")],
)
def test_a_serious_defect_fails_a_position_that_meets_everything(world, severity, criterion, outcome):
    world.player.gate = lambda request: grades(request) | {"defects": [defect(severity, criterion)]}

    result = think(QUESTION, **world.settings)

    assert result.outcome == outcome
    assert "The cited passage says the opposite" in result.report
    assert "reservations" in result.report.split("## 1.")[0]


def test_a_fail_without_gaps_gets_them_from_the_unmet_criteria(world):
    replies = iter([["C1", "C3"], []])
    world.player.gate = lambda request: grades(request, unmet=next(replies))

    result = think(QUESTION, **world.settings)

    lenses = "\n".join(between(request.prompt, "lens") for request in world.requests("deliberate")[3:])
    assert (result.outcome, result.deliberators) == ("passed", 6)
    assert [text in lenses for text in CRITERIA] == [True, False, True]


def test_many_gaps_are_grouped_and_none_is_dropped(world):
    steps = {need: [f"Mend {need} matter {letter}." for letter in "abcdefg"] for need in ("thinking", "exploration")}
    gaps = [
        {"criterion": "C1", "need": f"needs-{need}", "next_step": step, "queries": []}
        for need in steps
        for step in steps[need]
    ]
    replies = iter([lambda request: grades(request, unmet=["C1"]) | {"gaps": gaps}, grades])
    world.player.gate = lambda request: next(replies)(request)

    result = think(QUESTION, **world.settings)

    lenses = "\n".join(between(request.prompt, "lens") for request in world.requests("deliberate"))
    questions = "\n".join(between(request.prompt, "sub_question") for request in world.requests("explore"))
    assert (result.deliberators, result.extra_explorations) == (3 + 5, 4)
    assert all(step in lenses for step in steps["thinking"])
    assert all(step in questions for step in steps["exploration"])


@pytest.mark.parametrize("hollow", [{"sub_questions": []}, {"rubric": rubric([])}, {"rubric": rubric([" "])}])
def test_a_frame_with_nothing_in_it_never_fans_out(world, hollow):
    usual = world.player.frame
    world.player.frame = lambda request: usual(request) | hollow

    result = think(QUESTION, **world.settings)

    assert (result.outcome, result.report) == ("incomplete", None)
    assert {request.role for request in world.model.requests} == {"frame"}


def test_a_revision_touches_only_the_paragraphs_that_it_names(world):
    world.player.verdicts = ("think", "pass")
    usual = world.player.synthesize

    def synthesize(request):
        reply = usual(request)
        if "<position" not in request.prompt:
            return reply | {
                "paragraphs": [each | {"title": f"First {each['section']}"} for each in reply["paragraphs"]]
            }
        return reply | {"drop": ["P7"], "paragraphs": [reply["paragraphs"][0] | {"replaces": "P5", "title": "Second"}]}

    world.player.synthesize = synthesize

    report = think(QUESTION, **world.settings).report

    titles = ["First argument", "Second", "First lenses", "First conflict", "First premise"]
    assert [title in report for title in titles] == [False, True, True, False, True]
    assert '<paragraph id="P5" section="argument">\nSecond' in world.requests("gate")[1].prompt


def test_a_changed_recommendation_is_written_anew(world):
    world.player.verdicts = ("think", "pass")
    usual = world.player.synthesize
    world.player.synthesize = lambda request: usual(request) | {"recommendation_changed": True}

    report = think(QUESTION, **world.settings).report

    assert ("as of round 1" in report, "as of round 2" in report) == (False, True)
