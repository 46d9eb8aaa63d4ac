"""A disk that fills: a real one where it can be mounted, and each single write made to fail."""

import errno
import resource
import shutil
import sqlite3
import subprocess
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from deepthink.graph import UsageError, resume, think
from support.model import Hang
from support.processes import Process
from support.world import QUESTION

NO_SPACE = "No space left on device"


@pytest.fixture
def filler(world, tmp_path):
    """Moves the project to a disk of 4 MB, and names a file on it that `fill` can grow."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        world.root = shutil.copytree(world.root, disk / "project")
        yield disk / "filler"
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def fill(filler):
    with suppress(OSError):
        filler.write_bytes(bytes(5_000_000))


def test_a_disk_that_is_full_at_the_start_is_named_before_anything_is_paid(world, filler):
    fill(filler)

    with pytest.raises(UsageError, match=NO_SPACE):
        think(QUESTION, **world.settings)

    assert not world.model.requests and not list(world.root.glob(".ai-pir-runs/*"))


@pytest.mark.parametrize("stage", ["frame", "aggregate first", "synthesize 1", "gate 1"])
def test_a_disk_that_fills_costs_only_the_call_in_flight(world, script, way, filler, stage):
    script.faults[stage] = lambda _: fill(filler)

    stopped = way.start()

    assert "could not be written" in stopped["summary"] and stopped["report_path"] is None
    assert stopped["usage"]["calls"] == len(world.model.requests)
    assert (stopped["outcome"], stopped["cause"]["kind"]) == ("incomplete", "storage")
    assert ("Use Postgres" in (stopped["report"] or "")) == stage.endswith("1")
    with suppress(UsageError):
        way.resume()
    assert stopped["usage"]["calls"] == len(world.model.requests), "it paid for what it could not keep"

    script.faults.clear()
    filler.unlink()
    assert way.resume()["outcome"] == "passed"
    assert set(script.paid_twice) <= {stage} and not list(world.root.rglob("*.tmp"))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit, to limit another process's files")
@pytest.mark.parametrize(("stage", "largest_file"), [("synthesize 1", 50_000), ("gate 1", 9_000), ("gate 1", 0)])
def test_the_command_exits_with_4_when_its_files_cannot_grow(world, script, stage, largest_file):
    script.faults[stage] = lambda good: setattr(hang, "then", good) or hang
    hang = Hang()
    with Process(world, QUESTION, "--json") as process:
        process.reach(hang)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (largest_file, largest_file))
        hang.release()
        stopped = process.output(status=4)

    assert (stopped["outcome"], stopped["cause"]["kind"]) == ("incomplete", "storage")
    assert stopped["conclusion"] and bool(stopped["report_path"]) == (largest_file == 50_000)
    script.faults.clear()
    assert Process(world, "resume", "last", "--json").output()["report_path"]
    assert max(script.asked.values()) == script.asked[stage] == (1 if largest_file else 2)


def failing_from(number, write, error):
    written = count()

    async def failing(*arguments, **options):
        if next(written) >= number:
            raise error
        return await write(*arguments, **options)

    return failing


@pytest.mark.parametrize("method", ["aput", "aput_writes"])
def test_the_checkpointer_may_fail_at_any_write(world, script, monkeypatch, method):
    world.player.queries = ("sqlite locking",)
    for number in count():
        script.answered.clear()
        approvals = []

        def approve(approval, approvals=approvals):
            approvals.append(approval)
            return "A"

        with monkeypatch.context() as full:
            error = sqlite3.OperationalError("database or disk is full")
            full.setattr(AsyncSqliteSaver, method, failing_from(number, getattr(AsyncSqliteSaver, method), error))
            try:
                stopped = think(QUESTION, **world.settings, on_approval=approve, max_concurrency=1)
            except UsageError as refusal:
                assert "disk is full" in str(refusal) and not script.answered
                continue
        if stopped.outcome == "passed":
            break
        assert "disk is full" in stopped.summary, number
        assert (stopped.outcome, bool(stopped.report_path)) == ("incomplete", stopped.rounds > 0)

        result = resume(stopped.run_id, root=world.root, on_approval=approve)

        assert (result.outcome, result.warnings, script.paid_twice) == ("passed", [], []), number
        assert result.usage["calls"] == 9
        assert len(approvals) == 1 or method == "aput_writes", number  # unless the answer itself was not written
    assert number > 4


@pytest.mark.parametrize("name", ["rubric.md", "context.md", "user-decisions.md", "gate-1.md", "sources"])
def test_a_file_that_cannot_be_written_loses_no_reply(world, script, way, monkeypatch, name):
    rename = Path.replace

    def replace(draft, path):
        if name in path.parts[-2:]:
            raise OSError(errno.ENOSPC, NO_SPACE)
        return rename(draft, path)

    with monkeypatch.context() as full:
        full.setattr(Path, "replace", replace)
        stopped = way.start()

    assert NO_SPACE in stopped["summary"]
    output = way.resume()
    assert (output["outcome"], output["warnings"], script.paid_twice) == ("passed", [], [])
    assert Path(output["run_dir"], "gate-1.md").exists() and not list(world.root.rglob("*.tmp"))


def test_a_reply_kept_from_one_model_is_not_credited_to_the_next(world, script, way, monkeypatch):
    def fail_from_here(_):
        for method in ("aput", "aput_writes"):
            monkeypatch.setattr(AsyncSqliteSaver, method, failing_from(0, None, sqlite3.OperationalError("full")))

    saver = dict(vars(AsyncSqliteSaver))
    script.faults["gate"] = fail_from_here
    way.start(model="first")
    for method in ("aput", "aput_writes"):
        monkeypatch.setattr(AsyncSqliteSaver, method, saver[method])
    script.faults.clear()

    output = way.resume(gate_model="second")

    assert f"Judged by `{world.requests('gate')[-1].model}`" in output["report"]
