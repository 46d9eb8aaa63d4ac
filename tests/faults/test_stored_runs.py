"""Runs that another version stored."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from deepthink.domain.state import FORMAT_VERSION
from deepthink.graph import Settings, UsageError, build_graph, resume
from support.processes import Process
from support.world import QUESTION

every_format = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def install(world, version):
    [run] = (Path(__file__).parent / "stored" / f"format-{version}").iterdir()
    return shutil.copytree(run, world.root / ".ai-pir-runs" / run.name)


@every_format
def test_a_stored_run_opens_and_finishes(world, version):
    run = install(world, version)

    assert resume(run.name, root=world.root).approval["rubric"]["goal"] == "Choose a database."
    result = resume(run.name, "A", root=world.root, base_url=world.model.url)

    assert (result.outcome, result.run_dir, result.usage["calls"]) == ("passed", str(run), 9)
    assert [request.role for request in world.model.requests] == [*["deliberate"] * 3, "synthesize", "gate"]
    assert "Our service has twelve workers" in result.report
    assert Process(world, "verify", "last").finish().returncode == 0


@every_format
def test_a_stored_run_names_no_real_folder(world, version):
    run = install(world, version)
    contents = [path.read_bytes() for path in run.rglob("*") if path.is_file()]
    with closing(sqlite3.connect(run / "checkpoints.sqlite")) as database:
        blobs = database.execute("SELECT checkpoint FROM checkpoints UNION ALL SELECT value FROM writes")
        contents += [zstandard.decompress(blob) for (blob,) in blobs]

    assert not re.findall(rb"(?<![\w])/(?:tmp|home|root|work|Users|var|private)/", b"\n".join(contents))


def test_a_newer_format_is_refused_and_left_as_it_is(world):
    run = install(world, FORMAT_VERSION)
    record = json.loads((run / "run.json").read_bytes())
    (run / "run.json").write_text(json.dumps(record | {"format": FORMAT_VERSION + 1}))
    (run / "checkpoints.sqlite").write_text("Something that this version cannot read.")
    before = {path: path.read_bytes() for path in run.glob("*.*")}

    done = Process(world, "resume", "last", "--approve").finish()

    assert done.returncode == 2
    assert f"format {FORMAT_VERSION + 1}, by a newer deepthink; upgrade" in done.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in before} == before and not world.model.requests


@pytest.mark.parametrize("given", [{"resume": True}, Command(resume="A")], ids=["resume", "answer"])
def test_a_thread_in_a_newer_format_is_refused(world, monkeypatch, given):
    durable = build_graph(InMemorySaver()).with_config(configurable={"thread_id": "one"})
    durable.invoke({"question": QUESTION}, context=Settings(**world.settings))
    monkeypatch.setattr("deepthink.graph.steps.FORMAT_VERSION", FORMAT_VERSION - 1)

    with pytest.raises(UsageError, match="by a newer deepthink"):
        durable.invoke(given)
