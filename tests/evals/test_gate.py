"""The `gate` command, against gates whose behaviour is known."""

import pytest

from support.player import between, grades


def criterion_row(number, says, met):
    response = f"Answer {number}: {says}."
    return {"question": "Which?", "response": response, "criterion": "Is sound.", "met": met, "dataset": "criteria"}


def claim_row(number, says, supported):
    claim, source = f"It is {says}, at {number}50 metres.", "It stands at 150 metres."
    return {"claim": claim, "source_text": source, "supported": supported, "context": None, "dataset": "claims"}


ROWS = [
    *(criterion_row(n, says, True) for n, says in enumerate(["right", "right", "right", "wrong"])),
    *(criterion_row(n, says, False) for n, says in enumerate(["wrong", "right"], 4)),
    claim_row(1, "right", True),
    claim_row(9, "wrong", False),
]


def strict(request):
    return grades(request, unmet=["C1"] if "wrong" in between(request.prompt, "position") else [])


def counts(row, *names):
    return [(row[name]["count"], row[name]["of"]) for name in names or ("false_PASS", "false_FAIL")]


def test_rates_by_data_set(world, evaluate):
    world.player.gate = strict
    table, _ = evaluate("gate", ROWS)
    assert counts(table["criteria"]) == [(1, 2), (1, 4)]
    assert counts(table["claims"]) == [(0, 1), (0, 1)]
    (flagged,) = (request for request in world.model.requests if "(Code check: the figure" in request.prompt)
    assert "the figure 950" in flagged.prompt and "It stands at 150 metres." in flagged.prompt


def test_a_defect_fails_the_verdict_and_not_the_criterion(world, evaluate):
    defect = {"kind": "overclaiming", "severity": "high", "criterion": None, "paragraphs": ["P1"], "problem": "Much."}
    world.player.gate = lambda request: grades(request) | {"defects": [defect]}
    row = evaluate("gate", ROWS)[0]["criteria"]
    assert counts(row) == [(0, 2), (4, 4)]
    assert counts(row, "falsely_met", "falsely_not_met") == [(2, 2), (0, 4)]


def test_the_control_catches_a_rubber_stamp(world, evaluate):
    world.player.gate = lambda request: grades(request, control="met")
    row = evaluate("gate", ROWS)[0]["criteria"]
    assert (counts(row), row["unverified"]) == ([(0, 2), (0, 4)], 6)


def test_unreadable_grades_stand_apart_and_only_they_are_asked_again(world, evaluate):
    world.player.gate = lambda request: "PASS" if "wrong" in between(request.prompt, "position") else strict(request)
    row = evaluate("gate", ROWS, code=1)[0]["criteria"]
    assert (counts(row), row["not_graded"]) == ([(1, 1), (0, 3)], 2)

    world.player.gate = strict
    world.model.requests.clear()
    assert counts(evaluate("gate", ROWS)[0]["criteria"]) == [(1, 2), (1, 4)]
    assert len(world.model.requests) == 3


def test_one_models_replies_never_stand_for_anothers(world, evaluate):
    world.player.gate = lambda request: strict(request) if request.model == "gpt-5" else grades(request)
    assert counts(evaluate("gate", ROWS)[0]["claims"]) == [(1, 1), (0, 1)]
    assert counts(evaluate("gate", ROWS, "--gate-model", "gpt-5")[0]["claims"]) == [(0, 1), (0, 1)]


def test_a_sample_is_balanced_and_a_larger_one_holds_it(world, evaluate):
    world.player.gate = strict
    _, cases = evaluate("gate", ROWS, "--limit", 4)
    assert len({(case["dataset"], case["good"]) for case in cases}) == len(cases) == 4
    evaluate("gate", ROWS, "--limit", 6)
    assert len(world.model.requests) == 6


@pytest.mark.parametrize(
    ("text", "named"),
    [("", "no rows"), ('\n{"claim": "A.", "source_text": "B."}', "line 2, claim row.supported"), ("{", "line 1")],
)
def test_a_wrong_file_is_named_before_anything_is_paid(world, command, tmp_path, text, named):
    (tmp_path / "rows.jsonl").write_text(text, encoding="utf-8")
    code, _, error = command("gate", tmp_path / "rows.jsonl", "--base-url", world.model.url)
    assert (code, world.model.requests) == (2, []) and named in error


def test_the_public_rows_are_read_as_they_are(world, command, data_dir):
    world.player.gate = grades
    files = [data_dir / name / "rows.jsonl" for name in ("criterion_met", "claim_support")]
    code, printed, _ = command("gate", *files, "--limit", 20, "--base-url", world.model.url)
    assert code == 0 and printed.count("100% (2/2)  0% (0/2)") == 5
