from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.text import Text

from deepthink.cli.arguments import parse
from deepthink.cli.line_breaks import broken
from deepthink.domain.notices import UsageError
from deepthink.domain.settings import SECRETS, Settings

URLS = ["https://a.example/x", "https://b.example/y?z=1"]


@pytest.fixture(autouse=True)
def folders():
    Path("a").mkdir()
    Path("b").mkdir()


@pytest.mark.parametrize(
    ("argv", "text", "chosen"),
    [
        (["Is it so?"], "Is it so?", {}),
        (["Is", "it", "--solo", "so?"], "Is it so?", {"solo": True}),
        (["Is it so?", "--gpt-5.5"], "Is it so?", {"solo": True}),
        (["--solo Is it so?"], "--solo Is it so?", {}),
        (["Is it so?", "--docs", "a", "b"], "Is it so?", {"docs": ["a", "b"]}),
        (["--docs", "a", "Is it so?"], "Is it so?", {"docs": ["a"]}),
        (["--docs", "a", "--docs", "b", "Is it so?", "--no-web"], "Is it so?", {"docs": ["a", "b"], "no_web": True}),
        (["--docs", "a", "b", "Is", "it", "so?"], "Is it so?", {"docs": ["a", "b"]}),
        (["--docs", "a", "typo", "Is it so?"], "Is it so?", {"docs": ["a", "typo"]}),
        (["--docs", "a", "typo", "どちらがよい？"], "どちらがよい？", {"docs": ["a", "typo"]}),
        (["--docs", "a", "CI/CDは要る？"], "CI/CDは要る？", {"docs": ["a"]}),
        (["--docs", "a", "移行すべきはVue.js"], "移行すべきはVue.js", {"docs": ["a"]}),
        (["--docs", "a", "why " * 500], "why " * 500, {"docs": ["a"]}),
        (["--docs", "a", "-"], "-", {"docs": ["a"]}),
        (["--url", *URLS, "Is it so?"], "Is it so?", {"url": URLS}),
        (["--", "--force", "or", "not?"], "--force or not?", {}),
        (["run", "resum"], "resum", {}),
        (["Why?", "--deny-domains", "x.org,y.org"], "Why?", {"deny_domains": ["x.org", "y.org"]}),
        (["Why?", "--lenses", "cost, in yen", "--lenses", "law"], "Why?", {"lenses": ["cost, in yen", "law"]}),
        (["follow-up", "last", "--docs", "a", "And then?"], "And then?", {"docs": ["a"]}),
        (["search", "--docs", "a", "locking"], "locking", {"docs": ["a"]}),
        (["search", "--docs", "a", "write", "load"], "write load", {"docs": ["a"]}),
        (["search", "--docs", "a", "asyncio.run"], "asyncio.run", {"docs": ["a"]}),
        (["resume", "last", "--max-cost", "9"], "", {"max_cost": "9"}),
    ],
)
def test_the_question_and_only_the_given_settings_are_read(argv, text, chosen):
    _, arguments = parse(argv)
    assert (arguments.text, arguments.settings) == (text, chosen)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["resum"], "did you mean resume"),
        (["resum", "last"], "did you mean resume"),
        (["followup", "last", "And then?"], "did you mean follow-up"),
        (["list"], "no command 'list'"),
        (["status", "last"], "no command 'status'"),
        (["--json", "runs"], "The command comes first"),
        (["--docs", "a", "b"], "Give the QUESTION"),
        (["--docs", "a", "missing/x.md"], "Give the QUESTION"),
        (["Why?", "--no-webb"], "did you mean --no-web"),
        (["Why?", "--api-key=sk-secret"], "no flag --api-key here[^=]*$"),
        (["resume"], "Give the RUN"),
        (["resume", "last", "--docs", "a"], "no flag --docs"),
        (["show", "me", "the", "best"], "needs quotes"),
    ],
)
def test_a_slip_is_refused(argv, message):
    with pytest.raises(UsageError, match=message):
        parse(argv)


def test_every_setting_but_the_keys_is_a_flag(capsys):
    with pytest.raises(SystemExit):
        parse(["--help"])
    listed = capsys.readouterr().out
    missing = {name for name in Settings.model_fields if f"  --{name.replace('_', '-')} " not in listed}
    assert missing == {*SECRETS, "unattended"}


@settings(derandomize=True, max_examples=150)
@given(
    st.lists(st.sampled_from(["基準", "を、", "「問い」", "です。", " SQLite ", "\n"]), max_size=40),
    st.integers(10, 40),
)
def test_japanese_breaks_within_the_width_and_never_before_punctuation(pieces, width):
    whole = "熟考" + "".join(pieces)
    lines = broken(Text(whole), width).plain.split("\n")
    assert "".join("".join(lines).split()) == "".join(whole.split())
    assert all(cell_len(line.rstrip()) <= width and not line.startswith(("、", "。", "」")) for line in lines)
