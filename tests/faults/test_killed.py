"""A real process is killed, or interrupted, and the run goes on."""

import asyncio
import json
import os
import signal
import time
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from deepthink.graph import Settings, aresume, athink, build_graph, think
from support.model import Hang
from support.processes import PATIENCE, Process
from support.script import at_first, substance
from support.terminal import Terminal
from support.world import QUESTION

WORDS = "Counts the cost of running it"

# The call in flight at each kill, and how many replies are paid for by then: its siblings have finished.
BEFORE_THE_USER_GATE = {"frame": 0, "explore sqlite 1": 3, "explore sqlite 2": 4, "aggregate first": 5}
IN_THE_LOOP = {
    "deliberate 1 refut": 9,
    "synthesize 1": 10,
    "gate 1": 11,
    "explore detour 1": 12,
    "explore detour 2": 13,
    "aggregate detour": 14,
    "deliberate 2 second": 17,
    "gate 2": 19,
}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def replies_kept(world, but=""):
    return [path for path in world.root.glob(".ai-pir-runs/*/vault/replies/*.txt") if path.parts[-4] != but]


def files_of(output):
    return {path.name: path.read_text(encoding="utf-8") for path in Path(output["run_dir"]).glob("*.md")}


def test_a_run_killed_in_every_phase_ends_as_one_that_never_was(world, script):
    world.player.verdicts = ("explore", "pass")
    answers = iter([WORDS, "A"])
    undisturbed = vars(think(QUESTION, **world.settings, on_approval=lambda _: next(answers)))
    stages, searches, pages = set(script.asked), len(world.web.queries), len(world.web.fetched)
    script.asked.clear()

    def kill(stage, paid, *arguments):
        script.faults[stage] = at_first(hang := Hang())
        with Process(world, *arguments) as process:
            process.reach(hang)
            wait_until(lambda: len(replies_kept(world, but=undisturbed["run_id"])) == paid)
            os.kill(process.pid, signal.SIGKILL)
            assert process.finish().returncode == -signal.SIGKILL
        for path in world.root.glob(".ai-pir-runs/*/*.json"):
            json.loads(path.read_bytes())

    for stage, paid in BEFORE_THE_USER_GATE.items():
        kill(stage, paid, *((QUESTION, "--pause") if stage == "frame" else ("resume", "last")))
    with Terminal(world, "resume", "last") as at_the_gate:  # which is killed on leaving
        at_the_gate.expect("Choose a database.")
    kill("revise", 6, "resume", "last", "--adjust", WORDS)
    assert Process(world, "resume", "last", "--json").output(status=5)["criteria"][-1]["text"] == WORDS
    for number, (stage, paid) in enumerate(IN_THE_LOOP.items()):
        kill(stage, paid, "resume", "last", *([] if number else ["--approve"]))
    output = Process(world, "resume", "last", "--json").output()

    assert output["run_id"] != undisturbed["run_id"]
    assert substance(output) == substance(undisturbed)
    in_flight = {*BEFORE_THE_USER_GATE, "revise", *IN_THE_LOOP}
    assert script.asked == {stage: 1 + (stage in in_flight) for stage in stages}
    assert output["usage"]["calls"] == undisturbed["usage"]["calls"]
    assert (len(world.web.queries), len(world.web.fetched)) == (2 * searches, 2 * pages)
    assert files_of(output).keys() == files_of(undisturbed).keys()
    for name in ("user-decisions.md", "rubric.md", "position-2.md", "gate-2.md"):
        assert files_of(output)[name] == files_of(undisturbed)[name]
    assert not list(world.root.rglob("*.tmp"))


def test_what_a_kill_left_half_written_is_cleared_away(world, script, way, monkeypatch):
    """The kill comes between a file's draft and its renaming, which no signal from outside can be timed to."""
    with monkeypatch.context() as dying:
        dying.setattr(Path, "unlink", lambda *_, **__: None)
        rename = Path.replace

        def replace(draft, path):
            if path.suffix == ".html" or path.name == "gate-1.md":
                raise OSError
            return rename(draft, path)

        dying.setattr(Path, "replace", replace)
        way.start()
    assert list(world.root.glob("docs/deepthink/.*.tmp")) and list(world.root.glob(".ai-pir-runs/*/.*.tmp"))

    assert (way.resume()["outcome"], script.paid_twice) == ("passed", [])
    assert not list(world.root.rglob("*.tmp"))


@pytest.mark.parametrize(("stage", "paid"), [("explore sqlite 2", 4), ("deliberate 1 refut", 8)])
def test_ctrl_c_keeps_the_siblings_work_and_says_how_to_go_on(world, script, stage, paid):
    script.faults[stage] = at_first(hang := Hang())
    with Process(world, QUESTION) as process:
        process.reach(hang)
        wait_until(lambda: len(replies_kept(world)) == paid)
        os.kill(process.pid, signal.SIGINT)
        done = process.finish()

    output = Process(world, "resume", "last", "--json").output()

    assert (done.returncode, done.stdout) == (130, "")
    assert done.stderr.strip().endswith(f"deepthink resume {output['run_id']}")
    assert (output["usage"]["calls"], script.paid_twice) == (11, [])


def test_a_cancelled_task_frees_its_run_for_a_resume(world, script):
    script.faults["explore sqlite 2"] = at_first(hang := Hang())

    async def cancel_and_resume():
        task = asyncio.create_task(athink(QUESTION, **world.settings))
        await asyncio.to_thread(wait_until, lambda: hang.reached.is_set() and len(replies_kept(world)) == 4)
        task.cancel()
        await asyncio.wait([task])
        return await aresume("last", root=world.root)

    assert (asyncio.run(cancel_and_resume()).outcome, script.paid_twice) == ("passed", [])


@pytest.mark.parametrize("given", [None, {"resume": True}])
@pytest.mark.parametrize(("stage", "paid"), [("explore sqlite 2", 4), ("deliberate 1 refut", 8)])
def test_a_thread_that_was_cut_short_goes_on_in_another_graph(world, script, given, stage, paid):
    script.faults[stage] = at_first(hang := Hang())
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "one"}}

    async def cut_short():
        context = Settings(**world.settings, unattended=True)
        task = asyncio.create_task(build_graph(saver).ainvoke({"question": QUESTION}, thread, context=context))
        await asyncio.to_thread(wait_until, lambda: hang.reached.is_set() and len(replies_kept(world)) == paid)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cut_short())
    output = build_graph(saver).invoke(given, thread)

    assert (output["outcome"], output["usage"]["calls"], script.paid_twice) == ("passed", 11, [])
