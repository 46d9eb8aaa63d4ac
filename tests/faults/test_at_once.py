"""Runs side by side."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from deepthink.graph import Settings, UsageError, athink, build_graph, resume, think
from support.model import Hang
from support.player import between, cited
from support.processes import PATIENCE, Process
from support.script import OUTAGE, at_first
from support.world import QUESTION

# They differ only past the end of the slug.
QUESTIONS = [f"Should we use Postgres or SQLite for the service of team-{letter}?" for letter in "abcdefghijklmnopqrst"]


@pytest.fixture(autouse=True)
def echoing(world):
    usual = world.player.synthesize
    world.player.synthesize = lambda request: (
        usual(request) | {"conclusion": cited(between(request.prompt, "question"))}
    )


@pytest.fixture
def one_second(monkeypatch):
    monkeypatch.setattr("deepthink.nodes.start.datetime", SimpleNamespace(now=lambda: datetime(2030, 1, 2, 3, 4, 5)))


def test_twenty_runs_in_one_folder_keep_apart(world, one_second):
    processes = [Process(world, question, "--json") for question in QUESTIONS[:5]]
    with ThreadPoolExecutor(15) as pool:
        threads = [pool.submit(think, question, **world.settings) for question in QUESTIONS[5:10]]
        loops = [pool.submit(asyncio.run, athink(question, **world.settings)) for question in QUESTIONS[10:]]
    outputs = [*(each.output() for each in processes), *(vars(each.result()) for each in threads + loops)]

    assert len({output["run_dir"] for output in outputs}) == len({output["report_path"] for output in outputs}) == 20
    for question, output in zip(QUESTIONS, outputs, strict=True):
        assert (output["outcome"], output["conclusion"], output["usage"]["calls"]) == ("passed", question, 9)
        files = [Path(output["report_path"]), *Path(output["run_dir"]).glob("*.md")]
        text = "".join(path.read_text(encoding="utf-8") for path in files)
        assert set(re.findall(r"team-[a-t]\?", text)) == {question.split()[-1]}
    assert len(world.model.requests) == 20 * 9
    assert all(len(set(re.findall(r"team-[a-t]\?", request.prompt))) == 1 for request in world.model.requests)
    assert (world.root / ".gitignore").read_text() == "/.ai-pir-runs/\n"


def test_two_japanese_questions_in_one_second(world, one_second):
    questions = ["どのデータベースを選ぶべきですか？", "移行はいつ始めるべきですか？"]

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda question: think(question, **world.settings), questions))

    assert {result.run_id for result in results} == {"20300102-030405-deepthink", "20300102-030405-deepthink-2"}
    for question, result in zip(questions, results, strict=True):
        assert question in Path(result.report_path).read_text(encoding="utf-8")
        assert resume(result.run_id, root=world.root).conclusion == question


def test_a_run_is_resumed_by_one_caller_at_a_time(world, script):
    script.faults["synthesize"] = OUTAGE
    think(QUESTION, **world.settings)
    script.faults["synthesize"] = at_first(hang := Hang(OUTAGE))

    with ThreadPoolExecutor() as pool:
        first = pool.submit(resume, "last", root=world.root)
        try:
            assert hang.reached.wait(PATIENCE)
            with pytest.raises(UsageError, match="is being worked on"):
                resume("last", root=world.root)
            assert "is being worked on" in Process(world, "resume", "last", "--json").output(2)["cause"]["message"]
        finally:
            hang.release()

    assert (first.result().outcome, script.paid_twice) == ("passed", [])


def test_a_question_after_a_stopped_one_inherits_neither_its_stop_nor_its_losses(world, script):
    durable = build_graph(InMemorySaver()).with_config(configurable={"thread_id": "one"})
    context = Settings(**world.settings, unattended=True)
    script.faults = {"explore sqlite": OUTAGE, "gate": OUTAGE}
    first = durable.invoke({"question": QUESTIONS[0]}, context=context)
    script.faults.clear()

    second = durable.invoke({"question": QUESTIONS[1]}, context=context)

    assert (first["outcome"], len(first["warnings"])) == ("incomplete", 1)
    assert (second["outcome"], second["warnings"], second["cause"], second["usage"]["calls"]) == (
        "passed",
        [],
        None,
        11,
    )
    assert "team-a" not in second["report"]
    assert Path(first["report_path"]).read_text(encoding="utf-8") == first["report"]
