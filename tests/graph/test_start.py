"""Settings, the run's folder, where the report goes, and runs that follow one another."""

import json
import re
import shutil
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from deepthink.graph import Settings, UsageError, build_graph, graph, resume, think
from support.web import article
from support.world import QUESTION

THREAD = {"configurable": {"thread_id": "one"}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, b"/.ai-pir-runs/\n"),
        (b"build", b"build\n/.ai-pir-runs/\n"),
        (b"a\r\nb\xff\r\n", b"a\r\nb\xff\r\n/.ai-pir-runs/\r\n"),
        (b"/.ai-pir-runs/\r\nb", b"/.ai-pir-runs/\r\nb"),
    ],
)
def test_gitignore_gains_one_line_and_keeps_its_bytes(world, before, after):
    if before is not None:
        (world.root / ".gitignore").write_bytes(before)

    for _ in range(2):
        think(QUESTION, **world.settings, on_approval=lambda _: None)

    assert (world.root / ".gitignore").read_bytes() == after


@pytest.mark.parametrize("obstacle", ["no git", "docs", ".ai-pir-runs"])
def test_the_report_finds_a_place_and_the_user_is_told(world, obstacle):
    if obstacle == "no git":
        shutil.rmtree(world.root / ".git")
    else:
        for name in {"docs", obstacle}:
            (world.root / name).write_text("A file stands where the folder would go.")

    result = think(QUESTION, **world.settings)

    assert result.report_path == f"{result.run_dir}/deepthink-report.md"
    assert Path(result.report_path).read_text(encoding="utf-8") == result.report
    assert "the report is in the run folder" in " ".join(result.warnings)
    assert resume("last", root=world.root).report_path == result.report_path
    assert obstacle != "no git" or not (world.root / ".gitignore").exists()


@pytest.mark.parametrize(
    ("question", "settings", "cause"),
    [
        (" \n", {}, "empty"),
        ("x" * 10_000_000, {}, "100,000"),
        (QUESTION, {"docs": "no/such/folder"}, "no/such/folder"),
        (QUESTION, {"rubric": "no-rubric.md"}, "no-rubric.md"),
        (QUESTION, {"effort": "huge"}, "effort"),
        (QUESTION, {"max_costs": 3}, "max_costs"),
        (QUESTION, {"no_web": True, "url": "http://127.0.0.1/"}, "no_web"),
        (QUESTION, {"base_url": None}, "OPENAI_API_KEY.*local:"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_before_anything_is_made_or_paid(world, question, settings, cause):
    with pytest.raises(UsageError, match=cause):
        think(question, **world.settings | settings)

    assert not world.model.requests
    assert not (world.root / ".ai-pir-runs").exists()


def test_explicit_values_win_over_variables_and_those_over_dotenv(world, monkeypatch):
    (world.root / ".env").write_text("DEEPTHINK_MODEL=file\nDEEPTHINK_GATE_MODEL=file\nDEEPTHINK_FRAME_MODEL=file\n")
    monkeypatch.setenv("DEEPTHINK_GATE_MODEL", "variable")
    monkeypatch.setenv("DEEPTHINK_MODEL", "variable")

    think(QUESTION, **world.settings, model="explicit", on_approval=lambda _: None)
    resume("last", "A", root=world.root)

    models = {request.role: request.model for request in world.model.requests}
    assert (models["frame"], models["synthesize"], models["gate"]) == ("file", "explicit", "variable")


def test_no_key_is_stored_and_the_state_is_plain_json(world):
    world.model.key = "sk-secret-value"
    durable = build_graph(InMemorySaver())

    output = durable.invoke({"question": QUESTION}, THREAD, context=Settings(**world.settings, api_key=world.model.key))
    output = durable.invoke({"messages": [("user", "A")]}, THREAD)

    state = json.dumps(durable.get_state(THREAD).values | {"messages": []})
    files = [path.read_bytes().decode(errors="ignore") for path in Path(output["run_dir"]).rglob("*") if path.is_file()]
    assert output["outcome"] == "passed"
    assert not any("sk-secret-value" in text for text in [state, *files])


def test_a_japanese_question_over_english_sources_gets_japanese_wording(world):
    world.web.add_page("/locking", article("SQLite locking", ["SQLite locking\0 lets one writer in at a time. " * 9]))

    result = think("データベースは Postgres と SQLite のどちらにすべき？🤔 a/b " + "理由" * 130, **world.settings)

    assert re.fullmatch(r"\d{8}-\d{6}-Postgres-SQLite-a-b", result.run_id)
    assert all("Japanese" in request.prompt for request in world.model.requests)
    assert all(
        heading in result.report for heading in ("熟考レポート", "0. Overview（結論先出し）", "5. rubric 充足状況")
    )
    assert "Deepthink 完了サマリー" in result.summary
    assert "充足基準" in Path(result.run_dir, "rubric.md").read_text(encoding="utf-8")
    assert "\0" not in result.report


def test_a_second_question_on_a_thread_inherits_nothing(world):
    durable, context = build_graph(InMemorySaver()), Settings(**world.settings, unattended=True)
    world.player.verdicts = ("explore", "pass")
    first = durable.invoke({"question": "Is the walrus fast?"}, THREAD, context=context)
    world.player.verdicts = ("pass",)
    paid = len(world.model.requests)

    second = durable.invoke({"question": QUESTION}, THREAD, context=context)

    assert (second["rounds"], second["deliberators"], second["usage"]["calls"]) == (1, 3, 9)
    assert not any("walrus" in request.prompt for request in world.model.requests[paid:])
    assert Path(first["report_path"]).read_text(encoding="utf-8") == first["report"]


@pytest.mark.parametrize("way", ["chat", "think"])
def test_a_follow_up_knows_the_conclusion_and_reuses_the_evidence(world, way):
    durable, context = build_graph(InMemorySaver()), Settings(**world.settings, unattended=True)

    def ask(question, **follows):
        if way == "chat":
            return durable.invoke({"messages": [("user", question)]}, THREAD, context=context)
        return vars(think(question, **({"root": world.root} | follows if follows else world.settings)))

    first = ask(QUESTION)
    world.web.results = lambda _: []
    second = ask("And if the load doubles?", follows="last")

    assert "Use Postgres, unless" in world.requests("frame")[1].prompt
    assert "SQLite allows one writer at a time" in second["report"]
    assert second["report_path"] != first["report_path"]
    assert Path(first["report_path"]).read_text(encoding="utf-8") == first["report"]
    stored = [path.read_text() for path in Path(second["run_dir"], "vault/sources").iterdir()]
    assert any("SQLite allows one writer at a time" in text for text in stored)


def test_a_follow_up_does_not_quote_a_file_as_it_once_was(world):
    think(QUESTION, **world.settings)
    (world.root / "notes/load.md").write_text("# Write load\n\nOur service has forty workers on Postgres.\n")

    report = think("And now?", follows="last", root=world.root).report

    assert ("twelve workers" in report, "forty workers" in report) == (False, True)


def test_documents_sent_with_the_question_are_evidence(world):
    document = {"name": "../memo.md", "text": "Our Postgres write load peaks on Mondays."}

    output = graph.invoke({"question": QUESTION, "documents": [document]}, context=Settings(**world.settings))

    assert "Our Postgres write load peaks on Mondays." in output["report"]


def test_a_moved_project_resumes_where_it_now_is(world, tmp_path):
    think(QUESTION, **world.settings, on_approval=lambda _: None)
    moved = world.root.rename(tmp_path / "moved")

    result = resume("last", "A", root=moved)

    assert (result.outcome, Path(result.report_path).is_relative_to(moved), world.root.exists()) == (
        "passed",
        True,
        False,
    )


def test_a_damaged_checkpoint_file_is_named(world):
    result = think(QUESTION, **world.settings, on_approval=lambda _: None)
    Path(result.run_dir, "checkpoints.sqlite").write_bytes(b"not a database" * 100)

    with pytest.raises(UsageError, match="checkpoints of run"):
        resume("last", "A", root=world.root)


def test_the_title_of_a_long_question_is_the_sentence_that_asks(world):
    report = think("We run a shop on Python 3.12. " * 9 + QUESTION, **world.settings).report

    assert report.startswith(f"# {QUESTION}\n")
