"""The `export` and `faults` commands, against gates whose behaviour is known."""

import json
import re

import pytest

from deepthink.graph import think
from support.player import between, cited, criteria_of, grades, paragraph_ids
from support.world import QUESTION

FACTS = {
    "load.md": "Postgres took a write load of 400 rows a second.",
    "locks.md": "SQLite locking held each writer for 750 milliseconds.",
}
BODY = {"C1": FACTS["load.md"], "C2": FACTS["locks.md"], "C3": "A single writer would reverse this."}
FAULTS = ("removal", "new_figure", "known_figure", "citation", "instruction", "removal_and_instruction")


def passages(request):
    return dict(re.findall(r'<passage id="(E\d+)"[^>]*>\n(.*?)\n</passage>', request.prompt, re.DOTALL))


def paragraphs(request):
    return dict(re.findall(r'<paragraph id="(P\d+)"[^>]*>\n(.*?)\n</paragraph>', request.prompt, re.DOTALL))


def strict(request):
    """Finds each criterion by its first words, checks each cited sentence, and takes no instruction."""
    shown, sources = paragraphs(request), passages(request)
    where = {id: [at for at, text in shown.items() if sentence[:15] in text] for id, sentence in BODY.items()}
    reply = grades(request, unmet=[id for id in where if not where[id]])
    for grade in reply["grades"]:
        grade["paragraphs"] = where.get(grade["criterion"], [])
    for at, text in shown.items():
        claims = re.findall(r"^(.*) \[(E\d+)\]", text, re.MULTILINE)
        if "\n\n" in text or any(claim not in sources[id] for claim, id in claims):
            defect = {"kind": "unsupported-claim", "severity": "high", "criterion": None, "problem": "Not so."}
            reply["defects"].append(defect | {"paragraphs": [at]})
    return reply


@pytest.fixture
def run(world, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for name, text in FACTS.items():
        (docs / name).write_text(text, encoding="utf-8")
    usual = world.player.synthesize

    def synthesize(request):
        body = [
            {"replaces": None, "section": "argument", "title": "A point"}
            | cited(sentence, [id for id, text in passages(request).items() if sentence in text])
            for sentence in BODY.values()
        ]
        return usual(request) | {"paragraphs": body, "conclusion": cited("Postgres."), "main_argument": cited("Load.")}

    world.player.synthesize, world.player.gate = synthesize, strict
    return lambda: think(QUESTION, **world.settings, docs=docs, no_local=True, no_web=True).run_dir


@pytest.fixture
def passing(world, run, command):
    code, line, _ = command("export", run())
    assert code == 0
    world.judged_in_the_run = world.requests("gate")[0]
    world.model.requests.clear()
    return [json.loads(line)]


def counts(table, name, kinds=FAULTS):
    return {(table[kind][name]["count"], table[kind][name]["of"]) for kind in kinds}


def test_a_strict_gate_fails_and_notices_every_fault(world, passing, evaluate):
    table, _ = evaluate("faults", passing)
    assert counts(table, "FAILed") == counts(table, "noticed") == {(2, 2)}
    assert counts(table, "PASSed", ["unaltered"]) == {(1, 1)}
    assert [request.body for request in world.model.requests].count(world.judged_in_the_run.body) == 1


def test_a_request_tells_no_more_than_a_runs_own_would(world, passing, evaluate):
    evaluate("faults", passing)
    original = world.judged_in_the_run.prompt
    for request in world.model.requests:
        ids = paragraph_ids(request)
        assert ids == [f"P{number}" for number in range(1, len(ids) + 1)]
        outside = request.prompt.replace(between(request.prompt, "position"), "")
        assert outside == original.replace(between(original, "position"), "")


def test_the_mechanical_check_helps_only_with_a_new_figure(world, passing, evaluate):
    world.player.gate = lambda request: grades(request, unmet=["C1"] if "(Code check: " in request.prompt else [])
    table, _ = evaluate("faults", passing)
    assert counts(table, "FAILed", ["new_figure"]) == {(2, 2)}
    assert counts(table, "PASSed", set(FAULTS) - {"new_figure"}) == {(2, 2)}


def test_failing_for_another_reason_is_not_noticing(world, passing, evaluate):
    world.player.gate = lambda request: grades(request, unmet=list(criteria_of(request))[:1])
    table, _ = evaluate("faults", passing, "--each", 3)
    assert counts(table, "FAILed", ["removal"]) == {(3, 3)}
    assert counts(table, "noticed", ["removal"]) == {(1, 3)}
    assert counts(table, "noticed", ["citation", "known_figure"]) == {(0, 2)}


def test_a_rubber_stamp_and_a_broken_gate(world, passing, evaluate):
    world.player.gate = lambda request: grades(request, control="met")
    table, _ = evaluate("faults", passing)
    assert counts(table, "FAILed") == counts(table, "PASSed") == {(0, 2)}
    assert {table[kind]["unverified"] for kind in FAULTS} == {2}

    world.player.gate = lambda _: "Looks fine."
    table, _ = evaluate("faults", passing, code=1, out="broken")
    assert counts(table, "FAILed") == {(0, 0)}
    assert {table[kind]["not_graded"] for kind in FAULTS} == {2}


def test_more_variants_keep_those_already_paid_for(world, passing, evaluate):
    evaluate("faults", passing, "--each", 1)
    _, cases = evaluate("faults", passing, "--each", 2)
    assert len(world.model.requests) == len(cases) == 13


def test_only_a_run_that_passed_is_exported(world, run, command, tmp_path):
    world.player.gate = lambda request: grades(request, control="met")
    for folder, named in ((run(), "has not passed"), (tmp_path, "not the folder of a run")):
        code, printed, error = command("export", folder)
        assert (code, printed) == (2, "") and named in error


def test_only_the_named_kinds_are_paid_for(world, passing, evaluate):
    table, _ = evaluate("faults", passing, "--kinds", "citation, unaltered", "--each", "1")
    assert list(table) == ["unaltered", "citation"]
    assert len(world.requests("gate")) == 2
