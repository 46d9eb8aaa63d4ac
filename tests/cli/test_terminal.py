"""The live display and the user gate, in a real pseudo-terminal."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from support.model import Hang
from support.player import CRITERIA, criteria_of, rubric
from support.world import QUESTION

pytest.importorskip("termios", reason="needs a POSIX pseudo-terminal")
from support.terminal import Terminal

PROMPT = "Your choice: "


def decisions(world):
    return next(world.root.glob(".ai-pir-runs/*/user-decisions.md")).read_text(encoding="utf-8")


def graded(world):
    return list(criteria_of(world.requests("gate")[-1]).values())[:-1]


def test_a_goes_ahead_and_keys_hit_during_the_wait_are_no_answer(world):
    with Terminal(world, QUESTION) as terminal:
        terminal.press("stray keys\r")
        gate = terminal.answer(PROMPT, "")
        terminal.expect("The answer was empty")
        terminal.answer(PROMPT, "a")
        assert terminal.finish() == 0
    for shown in ("Web search: sqlite locking", "A source establishes this.", "│ C1 │", "Estimate for one round"):
        assert shown in gate
    for shown in ("✓ Refutation", "✓ C1 met", "PASS", str(next(world.root.glob("docs/deepthink/*.md")))):
        assert shown in terminal.text
    assert "1. A: Go ahead." in decisions(world) and "2." not in decisions(world)
    assert terminal.raw.rfind("\x1b[?25h") > terminal.raw.rfind("\x1b[?25l"), "the cursor is shown again"


def test_b_in_words_shows_the_revised_rubric_and_c_explores_more(world):
    with Terminal(world, QUESTION) as terminal:
        terminal.answer(PROMPT, "b")
        terminal.answer("What should change?", "Counts the cost\rof backups")  # pasted
        assert "│ C4 │ Counts the cost" in terminal.answer(PROMPT, "c")
        terminal.answer("What is missing?", "replication lag")
        assert "replication lag" in terminal.answer(PROMPT, "A")
        assert terminal.finish() == 0
    assert "Counts the cost\nof backups" in world.requests("revise")[0].prompt
    assert list(world.root.glob(".ai-pir-runs/*/exploration-03.md"))
    assert re.findall(r"^\d\. (\w):", decisions(world), re.MULTILINE) == ["B", "C", "A"]


def test_b_in_an_editor_keeps_an_edit_that_does_not_parse(world, tmp_path):
    editor = tmp_path / "an editor.py"
    editor.write_text(
        "import pathlib, sys\n"
        "file = pathlib.Path(sys.argv[1])\n"
        "text = file.read_text()\n"
        "too_many = ''.join(f'| X | Extra point {n} | So. |\\n' for n in range(99))\n"
        "mended = text.replace(too_many, '')\n"
        "file.write_text(mended if mended != text else text.replace('write load', 'my own words') + too_many)\n"
    )
    with Terminal(world, QUESTION, EDITOR=shlex.join([sys.executable, str(editor)])) as terminal:
        terminal.answer(PROMPT, "e")
        assert "Your edit is kept" in terminal.answer(PROMPT, "b")
        terminal.answer("What should change?", "")
        assert terminal.finish() == 0
    assert graded(world) == ["Compares Postgres and SQLite on my own words", *CRITERIA[1:]]
    assert not world.requests("revise")


def test_an_unchanged_edit_approves_nothing_and_q_leaves_the_run_paused(world):
    with Terminal(world, QUESTION, EDITOR="true") as terminal:
        terminal.answer(PROMPT, "e")
        assert "unchanged" in terminal.answer(PROMPT, "q")
        assert terminal.finish() == 5
    assert "--approve" in terminal.text and not world.requests("deliberate")


def test_ctrl_c_at_the_gate_and_in_the_loop_loses_nothing(world):
    with Terminal(world, QUESTION) as terminal:
        terminal.expect(PROMPT)
        terminal.interrupt_at_prompt()
        assert terminal.finish() == 130
    resume = shlex.split(re.search("deepthink (resume .*)", terminal.text)[1])

    gate, hang = world.player.gate, Hang()
    world.player.gate = lambda _: hang
    with Terminal(world, *resume) as terminal:
        terminal.answer(PROMPT, "a")
        terminal.expect("Grading at the gate")
        terminal.press("\x03")
        assert terminal.finish() == 130
    assert "deepthink resume" in terminal.text and "Traceback" not in terminal.text

    world.player.gate = gate
    assert world.run(*resume).returncode == 0
    assert [len(world.requests(role)) for role in ("frame", "aggregate", "deliberate", "synthesize")] == [1, 1, 3, 1]


def test_japanese_from_first_line_to_last_with_json_piped_and_no_colour(world):
    question = "Postgres と SQLite のどちらを使うべきですか？"
    with Terminal(world, question, "--json", stdout=subprocess.PIPE, NO_COLOR="1") as terminal:
        assert "充足基準" in terminal.answer("どうしますか: ", "はい")
        terminal.expect("合格")
        assert json.loads(terminal.process.stdout.read())["outcome"] == "passed"
        assert terminal.finish() == 0
    assert not re.search("Getting ready|Exploring|Round|Go ahead|tokens", terminal.text)
    assert not re.search(r"\x1b\[(\d+;)*[349]\d[;m]", terminal.raw)


def test_outside_text_is_no_escape_sequence_or_markup(world):
    hostile = "[red]x[/no] \x1b]0;title\x07"
    frame, synthesize = world.player.frame, world.player.synthesize
    conclusion = {"text": f"{hostile} &#27;]0;a&#7; [b](https://a.example)", "passages": []}
    world.player.frame = lambda request: frame(request) | {"rubric": rubric([hostile, *CRITERIA])}
    world.player.synthesize = lambda request: synthesize(request) | {"conclusion": conclusion}
    world.player.queries = (f"postgres {hostile}",)
    with Terminal(world, f"Postgres {hostile}?") as terminal:
        assert "│ [red]x[/no]" in terminal.answer(PROMPT, "a")
        assert terminal.finish() == 0
    assert "\x1b]" not in terminal.raw and "\x07" not in terminal.raw


def test_a_spent_budget_ends_with_the_command_that_raises_it(world):
    with Terminal(world, QUESTION, "--max-tokens", "1") as terminal:
        assert terminal.finish() == 4
    assert re.search(r"deepthink resume \S+ --max-tokens N\n$", terminal.text)
