"""Explorers and deliberators that fail for good."""

from pathlib import Path

import pytest

from support.script import OUTAGE, TOPICS

every_way = pytest.mark.parametrize("way", ["python", "graph", "terminal"], indirect=True)


@pytest.fixture(autouse=True)
def four_explorers(world):
    world.player.queries = TOPICS


def reports(output):
    return [Path(output[key]).read_text(encoding="utf-8") for key in ("report_path", "html_path")]


@every_way
def test_one_explorer_and_one_deliberator_are_lost_and_the_report_says_so(script, way):
    script.faults = {"explore hosting": OUTAGE, "deliberate 1 refut": OUTAGE}

    output = way.start()

    assert (output["outcome"], output["deliberators"], script.paid_twice) == ("passed", 2, [])
    explorer, deliberator = output["warnings"]
    assert "Explorer 03" in explorer and "Refutation" in deliberator
    for text in (*reports(output), output["summary"]):
        assert "Explorer 03" in text and "round 1 deliberator" in text and "kept failing" in text
    assert [f"learned about {topic}" in reports(output)[0] for topic in TOPICS] == [True, True, False, True]


def test_an_explorer_that_fails_in_its_second_step_keeps_its_first(script, way):
    script.faults["explore hosting 2"] = OUTAGE

    output = way.start()

    assert (output["outcome"], script.paid_twice) == ("passed", [])
    assert "Explorer 03" in output["warnings"][0]
    assert "learned about hosting prices" in output["report"]
    assert "learned about hosting benchmarks" not in output["report"]


@pytest.mark.parametrize(
    ("way", "stages"),
    [
        *((way, stages) for way in ("python", "graph") for stages in ("explore", "second steps", "deliberate")),
        ("terminal", "deliberate"),
    ],
    indirect=["way"],
)
def test_when_all_fail_the_run_stops_there_and_a_resume_tries_them_again(world, script, way, stages):
    second_steps = [f"explore {topic.split()[0]} 2" for topic in TOPICS]
    script.faults = dict.fromkeys(second_steps if stages == "second steps" else [stages], OUTAGE)

    stopped = way.start()

    assert (stopped["outcome"], stopped["report_path"]) == ("incomplete", None)
    assert "kept failing" in stopped["cause"]["message"]
    assert not world.requests("synthesize" if stages == "deliberate" else "aggregate")

    script.faults.clear()
    output = way.resume()

    assert (output["outcome"], output["deliberators"], output["warnings"], script.paid_twice) == ("passed", 3, [], [])
    assert "learned about migration benchmarks" in reports(output)[0]


@pytest.mark.parametrize("stage", ["explore detour", "deliberate 2", "synthesize 2", "gate 2"])
def test_a_stop_in_a_later_round_reports_the_latest_position_as_provisional(world, script, way, stage):
    world.player.verdicts = ("explore", "pass")
    script.faults[stage] = OUTAGE

    stopped = way.start()

    graded = [None] * 3 if stage == "gate 2" else ["unmet", "met", "met"]
    assert (stopped["outcome"], [each["grade"] for each in stopped["criteria"]]) == ("incomplete", graded)
    assert "provisional" in stopped["report"][:800].lower() and "kept failing" in stopped["report"][:800]
    script.faults.clear()
    output = way.resume()
    assert (output["outcome"], output["rounds"], output["warnings"], script.paid_twice) == ("passed", 2, [], [])
