"""The command with no terminal attached, as a script uses it."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.model import Hang
from support.player import rubric
from support.world import QUESTION

KEYS = {"outcome", "run_id", "run_dir", "report_path", "conclusion", "rounds", "mode", "deliberators"}
KEYS |= {"extra_explorations", "criteria", "warnings", "usage"}


def as_json(world, *arguments, status=0, **options):
    done = world.run(*arguments, "--json", **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_a_run_puts_progress_on_stderr_and_the_summary_on_stdout(world):
    world.player.verdicts = ("think", "pass")
    done = world.run(*QUESTION.split())

    [report] = (world.root / "docs/deepthink").glob("*.md")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("## Deepthink summary")
    assert str(report) in done.stdout
    for progress in ("Web search: sqlite locking", "notes/load.md", "Done: Refutation", "C1 unmet", "Round 2/4", "$"):
        assert progress in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    assert "automatically" in next(world.root.glob(".ai-pir-runs/*/user-decisions.md")).read_text()


@pytest.mark.parametrize(("mood", "outcome"), [("think", "capped"), ("stamp", "unverified")])
def test_a_provisional_answer_exits_with_3(world, mood, outcome):
    world.player.verdicts = (mood,)
    result = as_json(world, QUESTION, status=3)
    assert result["outcome"] == outcome
    assert result.keys() >= KEYS and not result.keys() & {"report", "report_html"}


def test_a_paused_run_waits_until_it_is_answered(world):
    shown = world.run(QUESTION, "--pause")
    assert shown.returncode == 5
    assert "Choose a database." in shown.stdout and "--approve" in shown.stdout

    calls = len(world.model.requests)
    waiting = as_json(world, "resume", "last", status=5)
    assert waiting.keys() >= KEYS and waiting["approval"]["rubric"]["goal"] == "Choose a database."
    assert len(world.model.requests) == calls

    adjusted = as_json(world, "resume", waiting["run_id"][:10], "--adjust", "Counts the cost", status=5)
    assert adjusted["criteria"][-1]["text"] == "Counts the cost"
    assert as_json(world, "resume", "last", "--yes")["outcome"] == "passed"


def test_a_rubric_file_answers_the_gate(world, tmp_path):
    as_json(world, QUESTION, "--pause", status=5)
    own = tmp_path / "own.txt"
    own.write_text("")
    assert "no criteria" in as_json(world, "resume", "last", "--rubric", own, status=2)["cause"]["message"]
    own.write_text("- 運用の費用を比べている\r\n- 移行の手順を示している\r\n", encoding="cp932")
    result = as_json(world, "resume", "last", "--rubric", own)
    assert [each["text"] for each in result["criteria"]] == ["運用の費用を比べている", "移行の手順を示している"]


def test_flags_win_over_variables_and_a_resume_replaces_only_what_it_gives(world):
    variables = world.variables | {"DEEPTHINK_MODEL": "from-variable", "DEEPTHINK_FRAME_MODEL": "framer"}
    stopped = as_json(world, QUESTION, "--model", "from-flag", "--max-tokens", "1", status=4, env=variables)
    assert stopped["cause"]["kind"] == "budget"
    as_json(world, "resume", "last", "--max-tokens", "9000000", "--gate-model", "judge", env=variables)
    models = {request.role: request.model for request in world.model.requests}
    assert (models["frame"], models["synthesize"], models["gate"]) == ("framer", "from-flag", "judge")


def test_a_follow_up_knows_the_earlier_conclusion(world):
    first = as_json(world, QUESTION)
    report = Path(first["report_path"]).read_bytes()
    second = as_json(world, "follow-up", "last", "And with only one writer?")
    assert second["run_id"] != first["run_id"]
    assert first["conclusion"] in world.requests("frame")[-1].prompt
    assert Path(first["report_path"]).read_bytes() == report


def test_a_japanese_question_in_shift_jis_under_the_c_locale(world):
    question = "データベースは Postgres と SQLite のどちらを選ぶべきですか？"
    variables = world.variables | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    done = world.run("-", input=question.encode("cp932"), encoding=None, env=variables)
    assert done.returncode == 0, done.stderr
    assert "Deepthink 完了サマリー" in done.stdout.decode() and question in done.stdout.decode()
    assert "実行 ID" in done.stderr.decode().splitlines()[0]


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        ([" "], "", "The question is empty"),
        (["-"], "why " * 2_500_000, "over the limit of 5 MB"),
        (["-"], "why " * 50_000, "the limit is 100,000"),
        ([QUESTION, "--docs", "no/such"], "", "no/such"),
        ([QUESTION, "--max-cost", "lots"], "", "max_cost"),
        ([QUESTION, "--yes", "--pause"], "", "only one of"),
        (["resume", "last"], "", "No run 'last'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wrong_use_exits_with_2_and_one_line(world, arguments, typed, cause):
    done = world.run(*arguments, "--json", input=typed)
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and cause in line
    assert cause in json.loads(done.stdout)["cause"]["message"]
    assert not world.model.requests and not (world.root / ".ai-pir-runs").exists()


def test_a_wrong_key_exits_with_2_and_says_how_to_go_on(world):
    world.model.key = "sk-the-right-key"
    done = world.run(QUESTION, env=world.variables | {"OPENAI_API_KEY": "sk-a-wrong-key"})
    assert (done.returncode, done.stdout) == (2, "")
    assert "deepthink resume" in done.stderr.splitlines()[-1] and "sk-a-wrong-key" not in done.stderr
    as_json(world, "resume", "last", env=world.variables | {"OPENAI_API_KEY": "sk-the-right-key"})


def test_an_interrupt_loses_nothing(world):
    synthesize, hang = world.player.synthesize, Hang()
    world.player.synthesize = lambda _: hang
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(world.command(QUESTION, "--json"), cwd=world.root, env=world.variables, **pipes) as process:
        try:
            assert hang.reached.wait(120)
            assert as_json(world, "runs")["runs"][0]["outcome"] == "working"
        finally:
            process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)
    run_id = json.loads(stdout)["run_id"]
    assert process.returncode == 130
    assert f"deepthink resume {run_id}" in stderr.decode() and b"Traceback" not in stderr
    assert "interrupted" in world.run("show", run_id).stdout

    world.player.synthesize = synthesize
    as_json(world, "resume", run_id)
    assert len(world.requests("deliberate")) == 3


def test_a_closed_pipe_does_not_stop_the_run(world):
    reading, writing = os.pipe()
    os.close(reading)
    closed = {"stdin": subprocess.DEVNULL, "stdout": writing, "stderr": writing}
    done = subprocess.run(world.command(QUESTION), cwd=world.root, env=world.variables, timeout=120, **closed)
    os.close(writing)
    assert done.returncode == 0
    assert list((world.root / "docs/deepthink").glob("*.md"))


def test_outside_text_stays_text(world):
    hostile = "[bold red]x[/nope] :smile: \x1b]0;title\x07 \x9b2J \u202e"
    frame = world.player.frame
    world.player.frame = lambda request: frame(request) | {"rubric": rubric([hostile, "Is fair", "Is clear"])}
    world.player.queries = (f"postgres {hostile}",)
    commands = [(f"Postgres {hostile}?", "--pause"), ("show", "last"), ("resume", "last", "--approve"), ("runs",)]
    for arguments in [*commands, ("show", "last", "--json")]:
        done = world.run(*arguments)
        assert "[bold red]x[/nope] :smile:" in done.stdout
        assert not set("\x1b\x07\x9b\u202e") & set(done.stdout + done.stderr)
