import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.notices import UsageError
from deepthink.domain.rubric_text import parse_rubric
from deepthink.reports.rubric import rubric_markdown

ENGLISH = """# Rubric

## Goal

Pick a database.

## Scope and constraints

- In: Postgres
- Out: Oracle
- Premise: Two engineers

## Criteria

| # | Criterion | How to tell that it is met |
|---|---|---|
| C1 | Compares a \\| b | Two&#10;lines |
| C2 | States the cost | |
"""
JAPANESE = (
    ENGLISH.replace("Goal", "この熟考のゴール")
    .replace("Scope and constraints", "スコープ / 制約")
    .replace("Criteria", "充足基準")
    .replace("Criterion | How to tell that it is met", "基準 | 充足の判定方法")
    .replace("In:", "対象:")
    .replace("Out:", "対象外：")
    .replace("Premise:", "前提:")
)
RUBRIC = {
    "goal": "Pick a database.",
    "in_scope": ["Postgres"],
    "out_of_scope": ["Oracle"],
    "premises": ["Two engineers"],
    "criteria": [
        {"id": "C1", "text": "Compares a | b", "check": "Two\nlines"},
        {"id": "C2", "text": "States the cost", "check": ""},
    ],
}


def pairs(text):
    return [(each["text"], each["check"]) for each in parse_rubric(text)["criteria"]]


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        JAPANESE,
        "\ufeff" + ENGLISH.replace("\n", "\r\n"),
        ENGLISH.replace(" |\n", "\n"),
        ENGLISH.replace("|---|---|---|\n", ""),
        ENGLISH.replace("C1", "9").replace("C2", ""),
        ENGLISH.replace("\n", "  \n\n"),
        re.sub(r"(?<!\\)\|", "｜", JAPANESE).replace("#" * 2, "＃＃").replace("- ", "・"),
        "<!-- Save and close\nto go on. -->\n" + ENGLISH,
        f"```markdown\n{ENGLISH}```",
        json.dumps(RUBRIC),
    ],
)
def test_our_own_form_as_people_save_it(text):
    assert parse_rubric(text) == RUBRIC


@pytest.mark.parametrize(
    ("added", "criterion"),
    [
        ("| | New | How |", ("New", "How")),
        ("| New | How |", ("New", "How")),
        ("| New | How | |", ("New", "How")),
        ("| New", ("New", "")),
        ("New | How", ("New", "How")),
        ("3 | New | How", ("New", "How")),
        ("3. | New | How", ("New", "How")),
        ("| 3 ｜ New ｜ How |", ("New", "How")),
        ("| 3 | New | a | b |", ("New", "a | b")),
        ("| 3 | | How |", ("How", "")),
        ("| 3 | 99.9% | How |", ("99.9%", "How")),
        ("| | Criteria | How |", ("Criteria", "How")),
        ("- New | old", ("New | old", "")),
        ("New", ("New", "")),
        ("\n## More\n\n* New", ("New", "")),
    ],
)
def test_what_is_added_under_the_table_is_a_criterion(added, criterion):
    assert pairs(ENGLISH + added)[2:] == [criterion]


def test_columns_may_change_places():
    assert pairs("| Check | Criterion |\n|-|-|\n| How | New |") == [("New", "How")]


@pytest.mark.parametrize(
    "text",
    [
        "States the cost\nNames a risk",
        "- States the cost\n* Names a risk\n-",
        "1. States the cost\n\n2) Names a risk",
        "１．States the cost\n②Names a risk",
        "- [ ] States the cost\n- [x] Names a risk",
        "# Our team\n- States the\n  cost\n- Names a\nrisk",
        "Our team\n===\nStates the cost\nNames a risk",
        "A good answer:\n• States the cost\n• Names a risk",
        "Team criteria\n\nC1: States the cost\nC2: Names a risk",
        "## Money\n- States the cost\n## Safety\n- Names a risk",
        "States the cost\n- Names a risk",
        "- States the cost\n  - Names a risk",
        "- States the cost\nNames a risk",
        "# States the cost\n# Names a risk",
        "1\tStates the cost\n2\tNames a risk",
        '["States the cost", "Names a risk"]',
    ],
)
def test_a_plain_list(text):
    assert pairs(text) == [("States the cost", ""), ("Names a risk", "")]
    assert parse_rubric(text)["goal"] == ""


@pytest.mark.parametrize(
    "line",
    ["3.5% growth is explained", "Covers C:\\*.txt &amp; a|b", "-5% is tested", "**Cost** is stated", "2025: why"],
)
def test_a_criterion_is_taken_exactly(line):
    assert pairs(f"{line}\n- {line}") == [(line, "")] * 2


def test_what_is_indented_under_a_criterion_stays_with_it():
    text = "- Compares:\n  - a\n  - b\n- 費用を\n  示す\n  - Check: a total"
    assert pairs(text) == [("Compares:\n- a\n- b", ""), ("費用を示す", "a total")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no criteria"), (ENGLISH.split("| C1")[0], "no criteria"), ("- a\n" * 31, "31"), ("a" * 100_001, "100,000")],
    ids=["empty", "header only", "too many", "too long"],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_rubric(text)


pieces = st.sampled_from([*"ab1 |｜\\&#;<>!-*`\n\t:.・＃①", "基準", "Goal", "In: ", "&amp;"])
cell = st.lists(pieces, min_size=1).map("".join).map(str.strip).filter(bool)


@pytest.mark.parametrize("opening", ["①", "#1"])
@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(cell, cell | st.just("")), min_size=1, max_size=4), cell, st.sampled_from(["en", "ja"]))
def test_the_file_that_a_run_writes_comes_back_exactly(opening, criteria, other, language):
    rows = [{"id": f"C{n}", "text": text, "check": check} for n, (text, check) in enumerate(criteria, 1)]
    rubric = {
        "goal": f"{opening}{other}",
        "in_scope": [other],
        "out_of_scope": [],
        "premises": [other, other],
        "criteria": rows,
    }
    assert parse_rubric(rubric_markdown(rubric, language)) == rubric
