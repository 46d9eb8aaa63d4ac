import json
from pathlib import Path

import pytest

CLONE = Path(__file__).parents[2]


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `python -m evals` in this process. Gives the exit code and what it printed."""
    monkeypatch.syspath_prepend(CLONE)
    from evals.__main__ import main

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def evaluate(command, world, tmp_path):
    """Runs an evaluation of these rows against the scripted server. Gives the table's rows by name, and the cases."""

    def run(name, rows, *flags, code=0, out="out"):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        ended, printed, errors = command(
            name, path, "--base-url", world.model.url, "--out", tmp_path / out, "--json", *flags
        )
        assert ended == code, errors
        results = json.loads(printed)
        return {next(iter(row.values())): row for row in results["table"]}, results["cases"]

    return run
