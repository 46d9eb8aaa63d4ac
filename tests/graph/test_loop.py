"""Every edge of the loop, from Python."""

import asyncio
import json
import re
from pathlib import Path

import pytest

from deepthink.graph import Settings, athink, graph, resume, think
from support.model import Status
from support.player import between, criteria_of
from support.world import QUESTION


def roles(world):
    return [request.role for request in world.model.requests]


def test_a_pass_in_round_one_writes_every_file(world):
    result = think(QUESTION, **world.settings)

    assert (result.outcome, result.rounds, result.deliberators, result.warnings) == ("passed", 1, 3, [])
    assert roles(world) == ["frame", *["explore"] * 2, "aggregate", *["deliberate"] * 3, "synthesize", "gate"]
    assert result.usage["calls"] == 9
    assert [criterion["grade"] for criterion in result.criteria] == ["met"] * 3
    assert re.fullmatch(r"\d{8}-\d{6}-Should-we-use-Postgres-or-SQLite", result.run_id)
    assert result.report_path == str(world.root / "docs/deepthink" / f"{result.run_id}.md")
    assert Path(result.report_path).read_text(encoding="utf-8") == result.report
    assert "SQLite allows one writer at a time" in result.report
    assert "Our service has twelve workers" in result.report
    assert {path.name for path in Path(result.run_dir).glob("*.md")} >= {
        *("rubric.md", "exploration-01.md", "exploration-02.md", "context.md", "user-decisions.md"),
        *("deliberation-1-01.md", "deliberation-1-02.md", "deliberation-1-03.md", "position-1.md", "gate-1.md"),
    }
    assert Path(result.run_dir, "gate-1.md").read_text().startswith("VERDICT: PASS\n")


@pytest.mark.parametrize("way", ["invoke", "ainvoke", "stream", "athink"])
def test_every_way_of_calling_gives_the_same_outcome(world, way):
    arguments = {"input": {"question": QUESTION}, "context": Settings(**world.settings)}
    output = {
        "invoke": lambda: graph.invoke(**arguments),
        "ainvoke": lambda: asyncio.run(graph.ainvoke(**arguments)),
        "stream": lambda: list(graph.stream(**arguments, stream_mode="values"))[-1],
        "athink": lambda: vars(asyncio.run(athink(QUESTION, **world.settings))),
    }[way]()

    assert (output["outcome"], output["conclusion"]) == (
        "passed",
        "Use Postgres, unless there is only ever one writer.",
    )


def test_a_chat_gets_the_summary_and_no_raw_json(world):
    chunks = graph.stream(
        {"messages": [("user", QUESTION)]}, context=Settings(**world.settings), stream_mode="messages"
    )

    [(message, _)] = list(chunks)
    assert "Use Postgres" in message.content
    assert str(world.root / "docs/deepthink") in message.content


def test_a_fail_turns_each_gap_into_a_lens_and_keeps_what_passed(world):
    world.player.verdicts = ("think", "pass")

    result = think(QUESTION, **world.settings)

    assert (result.outcome, result.rounds, result.deliberators, result.extra_explorations) == ("passed", 2, 6, 0)
    lenses = [between(request.prompt, "lens") for request in world.requests("deliberate")[3:]]
    assert sum("Settle the write load" in lens for lens in lenses) == 1
    assert len(set(lenses)) == 3
    assert "as of round 1" in result.report
    assert "as of round 2" in result.report
    assert Path(result.run_dir, "gate-1.md").read_text().startswith("VERDICT: FAIL\n")


def test_the_gate_sees_no_deliberation_and_no_earlier_grade(world):
    world.player.verdicts = ("think", "pass")

    think(QUESTION, **world.settings)

    first, second = (request.prompt for request in world.requests("gate"))
    assert "Private reasoning" not in first + second
    assert "Settle the write load" not in second
    assert "SQLite allows one writer at a time" in second
    assert first.split("<position")[0] == second.split("<position")[0]  # the prefix that a provider caches


def test_a_gap_that_needs_a_fact_takes_the_detour(world):
    world.player.verdicts = ("explore", "pass")

    result = think(QUESTION, **world.settings)

    assert (result.outcome, result.rounds, result.extra_explorations) == ("passed", 2, 1)
    assert roles(world)[9:] == ["explore", "aggregate", *["deliberate"] * 3, "synthesize", "gate"]
    assert Path(result.run_dir, "exploration-03.md").exists()
    assert "restored backups" not in world.requests("gate")[0].prompt
    assert "restored backups" in world.requests("gate")[1].prompt


def test_four_failed_rounds_end_capped_and_name_what_is_unmet(world):
    world.player.verdicts = ("think",)

    result = think(QUESTION, **world.settings)

    assert (result.outcome, result.rounds, len(world.requests("gate"))) == ("capped", 4, 4)
    assert [criterion["grade"] for criterion in result.criteria] == ["unmet", "met", "met"]
    assert result.criteria[0]["text"] in result.summary
    assert "provisional" in result.report[:1000].lower()


def test_a_rubber_stamp_ends_unverified_and_a_stronger_gate_can_settle_it(world):
    world.player.verdicts = ("stamp",)
    result = think(QUESTION, **world.settings)
    assert result.outcome == "unverified"
    assert not Path(result.run_dir, "gate-1.md").read_text().startswith("VERDICT: PASS")

    world.player.verdicts = ("pass",)
    paid = len(world.model.requests)
    result = resume("last", root=world.root, gate_model="stronger")

    assert (result.outcome, result.rounds) == ("passed", 1)
    assert [(request.role, request.model) for request in world.model.requests[paid:]] == [("gate", "stronger")]
    assert "stronger" in result.report


def test_the_control_reaches_nothing(world):
    world.player.verdicts = ("think", "pass")
    usual = world.player.gate

    def gate(request):
        id, text = list(criteria_of(request).items())[-1]
        reply = usual(request)
        reply["gaps"] += [
            {"criterion": each, "need": "needs-exploration", "next_step": text, "queries": [text]}
            for each in (id, None)
        ]
        reply["defects"] = [
            {"problem": text, "kind": "unanswered-objection", "criterion": each, "paragraphs": [], "severity": "high"}
            for each in (id, None)
        ]
        return reply

    world.player.gate = gate

    result = think(QUESTION, **world.settings)

    name = list(criteria_of(world.requests("gate")[0]).values())[-1].split()[2]
    assert (result.outcome, result.rounds, result.extra_explorations) == ("passed", 2, 0)
    files = [path.read_text(encoding="utf-8") for path in Path(result.run_dir).glob("*.md")]
    prompts = [request.prompt for request in world.model.requests if request.role != "gate"]
    assert not any(name in text for text in [result.report, result.summary, *files, *prompts])


@pytest.mark.parametrize(("question", "settings"), [(f"{QUESTION} --solo", {}), (QUESTION, {"solo": True})])
def test_solo_is_one_deliberator_at_the_highest_effort(world, question, settings):
    result = think(question, **world.settings, **settings)

    [request] = world.requests("deliberate")
    assert (result.outcome, result.mode, result.deliberators) == ("passed", "solo", 1)
    assert (request.effort, request.prompt.count("<lens>")) == ("xhigh", 3)
    assert "--solo" not in request.prompt


def test_solo_falls_back_to_the_panel_and_says_so(world):
    missing = Status(404, "The model `lone` does not exist.", code="model_not_found")
    world.model.reply = lambda request: missing if request.model == "lone" else world.player(request)

    result = think(QUESTION, **world.settings, solo=True, solo_model="lone")

    assert (result.outcome, result.mode, result.deliberators) == ("passed", "panel", 3)
    assert all("went on as a panel" in text for text in (result.summary, result.report, *result.warnings))


def test_the_users_lenses_replace_the_defaults(world):
    result = think(QUESTION, **world.settings, lenses=["The on-call engineer", "The accountant"])

    lenses = {between(request.prompt, "lens") for request in world.requests("deliberate")}
    assert (result.deliberators, lenses) == (2, {"The on-call engineer", "The accountant"})


def test_progress_events_are_json_and_announce_the_panel_first(world):
    events = []

    result = think(QUESTION, **world.settings, on_event=events.append)

    kinds = [event["type"] for event in json.loads(json.dumps(events))]
    assert events[0] == {"type": "run", "run_id": result.run_id, "run_dir": result.run_dir, "language": "en"}
    assert [event["phase"] for event in events if event["type"] == "phase"] == [
        *("frame", "explore", "aggregate", "approve", "deliberate", "synthesize", "gate", "report")
    ]
    assert kinds.index("panel") < kinds.index("lens")
    assert {event["number"] for event in events if event["type"] == "explorer"} == {1, 2}
    assert [event for event in events if event["type"] == "usage"][-1]["usage"] == result.usage


def test_a_small_window_is_never_exceeded(world):
    long = "SQLite locking and postgres write load. " + " ".join(f"Finding number {n} stands here." for n in range(40))
    for number in range(40):
        (world.root / f"notes/long-{number}.md").write_text(
            f"# Part {number}\n\n" + long.replace("here", f"in{number}")
        )
    world.model.window = 8192
    world.player.verdicts = ("explore",)

    result = think(QUESTION, **world.settings, context_window=8192)

    assert result.outcome == "capped"
    assert {request.status for request in world.model.requests} == {200}
