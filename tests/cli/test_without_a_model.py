"""runs, show, verify and search."""

import json
import shutil
from pathlib import Path

import pytest

from deepthink.graph import think
from support.world import QUESTION


@pytest.fixture
def result(world):
    return think(QUESTION, **world.settings)


def faults(world):
    done = world.run("verify", "last", "--json")
    found = {each["fault"] for each in json.loads(done.stdout)["failures"]}
    assert done.returncode == (1 if found else 0)
    return found


def test_runs_and_show(world, result):
    paused = think("And MySQL?", on_approval=lambda _: None, **world.settings)
    assert world.run("runs").stdout.splitlines() == [
        f"{result.run_id}\tpassed\t{QUESTION}",
        f"{paused.run_id}\tpaused\tAnd MySQL?",
    ]
    assert world.run("show", result.run_id).stdout.strip() == result.summary.strip()
    assert world.run("show", result.run_id, "--report").stdout == result.report
    assert json.loads(world.run("show", result.run_id, "--json").stdout)["criteria"] == result.criteria
    waiting = world.run("show", "last").stdout
    assert "Choose a database." in waiting and f"deepthink resume {paused.run_id} --approve" in waiting
    assert "has no report yet" in world.run("verify", "last").stderr


@pytest.mark.usefixtures("result")
def test_these_commands_do_not_load_langgraph(world):
    for arguments in (["--help"], ["runs"], ["show", "last"], ["verify", "last"], ["search", "postgres"]):
        done = world.run(*arguments, env=world.variables | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert done.returncode == 0 and "pydantic" in done.stderr
        assert "langgraph" not in done.stderr and "langchain" not in done.stderr


@pytest.mark.usefixtures("result")
def test_verify_names_changed_files_but_passes_also_in_a_moved_project(world, tmp_path):
    moved = shutil.move(world.root, tmp_path / "moved")
    (moved / "notes/load.md").write_text("Other words.")
    done = world.run("verify", "last", cwd=moved)
    assert done.returncode == 0
    assert "notes/load.md has changed" in done.stdout and "is verbatim" in done.stdout
    (moved / "notes/load.md").unlink()
    assert json.loads(world.run("verify", "last", "--json", cwd=moved).stdout)["missing_files"] == ["notes/load.md"]


def test_verify_fails_a_report_or_a_store_that_was_altered(world, result):
    report = Path(result.report_path)
    for old, new, expected in [
        ("\n", "\r\n", set()),
        ("twelve workers", "two workers", {"altered"}),
        (" with ease.", "", {"altered"}),
        ("# [E1] ", "# [E99] ", {"unknown", "unquoted"}),
    ]:
        report.write_bytes(result.report.replace(old, new).encode())
        assert faults(world) == expected
    report.write_bytes(result.report.encode())
    stored = next(Path(result.run_dir).glob("vault/sources/*"))
    stored.write_bytes(stored.read_bytes() + b"More.")
    assert faults(world) == {"store_altered"}
    stored.unlink()
    assert faults(world) == {"not_stored"}


def test_search_covers_the_project_and_docs_and_lists_what_it_skipped(world, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "価格.txt").write_text(
        "新しいプランの価格は月額三千円です。年間契約では割引があります。", encoding="cp932"
    )
    (outside / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    done = world.run(
        "search", "-", "--docs", outside, "--json", "--limit", "1", input="価格\r\n\r\ntwelve workers\nzzzz\n"
    )

    price, load, nothing = map(json.loads, done.stdout.splitlines())
    assert price["query"] == "価格" and "月額三千円" in price["passages"][0]["text"]
    [passage] = load["passages"]
    assert passage["source"] == "notes/load.md" and passage["location"].startswith("lines 1-3")
    assert nothing == {"query": "zzzz", "passages": []}
    assert "broken.pdf" in done.stderr
    assert not world.model.requests and not (world.root / ".ai-pir-runs").exists()


def test_search_prints_passages_as_text(world):
    (world.root / "escape.txt").write_text("The okapi [/b] says \x1b[2J nothing at all to anyone who comes to see it.")
    shown = world.run("search", "okapi").stdout
    assert shown.startswith("escape.txt  line 1") and "okapi [/b]" in shown and "\x1b" not in shown
    refused = world.run("search", "okapi", "--docs", "no/such")
    assert refused.returncode == 2 and "no/such" in refused.stderr
