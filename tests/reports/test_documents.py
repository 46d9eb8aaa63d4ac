"""What the run files, the report, the summary and the user gate say."""

import json
import re

import pytest

from deepthink.graph import think
from deepthink.reports import formats
from deepthink.reports.approval import approval
from deepthink.reports.html import html_report
from deepthink.reports.markdown import markdown_report
from deepthink.reports.run_files import run_files
from deepthink.reports.summary import output
from support.states import OUTAGE, PLACES, finished_state, paused_state, said

CAPPED = ("mpuu", "mmmp", "mmpp", "mmpu")
RESUME = "deepthink resume 20260301-090000-queue"
ONE_ROUND, ALL_ROUNDS = {"tokens": 90_000, "cost_usd": 1.2}, {"tokens": 400_000, "cost_usd": None}


def report(state):
    return markdown_report(state, PLACES)


def opening(state):
    return report(state).partition("\n## ")[0]


def unverified(language="en"):
    state = finished_state(language, ["mmmm"])
    state["judgements"][0]["verdict"] = "UNVERIFIED"
    return state


def ungraded(language="en"):
    state = finished_state(language, ["mpuu", "mmmm"])
    return {**state, "judgements": state["judgements"][:1], "stop": OUTAGE}


def test_the_run_files_are_those_of_the_finished_steps():
    state = finished_state(grades=["mmmm"])
    state["explorations"][1]["status"] = "pending"
    files = run_files(state)
    assert list(files) == [
        *["rubric.md", "exploration-01.md", "context.md", "user-decisions.md"],
        *["deliberation-1-01.md", "deliberation-1-02.md", "deliberation-1-03.md", "position-1.md", "gate-1.md"],
    ]
    assert "chosen automatically for an unattended run" in files["user-decisions.md"]
    assert state["passages"]["E3"]["text"] in files["context.md"]
    assert "Web search: `queue load`" in files["exploration-01.md"]


def test_only_a_verified_pass_reads_as_one():
    files = run_files(finished_state())
    assert [files[f"gate-{round}.md"].split("\n")[0] for round in (2, 3)] == ["VERDICT: FAIL", "VERDICT: PASS"]
    doubted = run_files(unverified())["gate-1.md"]
    assert doubted.startswith("VERDICT: FAIL\n\nThe gate failed its control")
    assert "PASS" not in doubted + report(unverified())


@pytest.mark.parametrize(
    ("state", "outcome", "reasons"),
    [
        (finished_state(grades=CAPPED), "capped", ["All 4 rounds", "C3, C4"]),
        (unverified(), "unverified", ["failed its control", f"{RESUME} --gate-model"]),
        (ungraded(), "incomplete", ["could not connect to models.example", RESUME, '{"resume": true}']),
    ],
)
def test_a_provisional_report_says_so_and_why_in_its_first_lines(state, outcome, reasons):
    assert all(reason in opening(state) for reason in ["Provisional", *reasons])
    result = output(state, PLACES)
    assert result["outcome"] == outcome
    assert "Provisional conclusion" in result["summary"]
    assert "gate passed" not in report(state) + result["summary"] + html_report(state, PLACES)


def test_an_ungraded_position_does_not_borrow_earlier_grades():
    result = output(ungraded(), PLACES)
    assert {criterion["grade"] for criterion in result["criteria"]} == {None}
    assert result["cause"] == {"kind": "provider", "message": "could not connect to models.example"}
    assert "The gate has not graded this position." in report(ungraded())


def test_a_report_without_evidence_says_so_first():
    state = {**finished_state(), "passages": {}}
    assert "rests on no evidence" in opening(state)
    assert "rests on no evidence" in output(state, PLACES)["warnings"][0]
    assert not re.search("Provisional|no evidence", opening(finished_state()))


def test_a_capped_run_names_what_is_unmet_and_what_was_lost():
    state = finished_state(grades=CAPPED)
    assert "C3, last met in round 2" in report(state)
    summary = output(state, PLACES)["summary"]
    assert "2 met, 1 partial, 1 unmet" in summary
    assert "C4 · unmet: Quantifies the cost of moving" in summary


def test_untraced_text_is_marked_at_its_claim_and_in_the_overview():
    state = finished_state()
    state["positions"][-1]["paragraphs"][0]["flags"] = [{"kind": "arithmetic", "text": "2 + 2 = 5", "expected": "4"}]
    text = report(state)
    assert "45 seconds.\n\n**⚠ The figure “45” was not found" in text
    assert "half of it [E?].\n\n**⚠ Unsourced" in text
    assert "Something in [P1] [P6] [P8] could not be traced" in text.partition("## 1.")[0]
    assert "“2 + 2 = 5” is wrong: it comes to 4" in output(state, PLACES)["summary"]


def test_lost_work_is_in_the_report_and_the_warnings():
    state = finished_state()
    state["explorations"][1].update(status="failed", failure=OUTAGE)
    state["deliberations"][1].update(status="failed", failure=OUTAGE, thought=None)
    result = output(state, PLACES)
    explorer, deliberator = result["warnings"]
    assert explorer.startswith("Explorer 02") and "“Refutation” failed: could not connect" in deliberator
    assert all(each in text for each in result["warnings"] for text in (report(state), html_report(state, PLACES)))
    assert result["deliberators"] == 8


def test_skipped_files_are_bounded_in_the_report_and_complete_in_a_run_file():
    state = finished_state()
    state["skipped"] = [{"source": f"scan-{n}.pdf", "reason": OUTAGE["cause"]} for n in range(500)]
    assert report(state).count("scan-") == 20
    assert "480 more in `skipped-sources.md`" in report(state)
    assert run_files(state)["skipped-sources.md"].count("scan-") == 500


def test_a_superseded_fact_no_longer_stands_as_established():
    state = finished_state()
    later = {"facts": [said("Now 900 [E1].", id="B4", flags=[])], "uncertain": [], "conflicts": [], "gaps": []}
    state["brief"].append({**later, "explorations": [], "excerpts": [], "closes": ["B3"], "supersedes": ["B1"]})
    text = report(state)
    assert "### Established facts\n\n- Now 900 [E1].\n\n" in text
    assert "**Superseded**: The load test" in text and "**Gap closed**: Bloat" in text


def test_the_report_names_the_judge_and_whether_it_wrote_the_position():
    state = finished_state()
    assert "`gpt-5.5`, the same model that also wrote the position" in report(state)
    state["judgements"][-1]["model"] = "other"
    assert "`other`, which did not write the position" in report(state)


def test_usage_is_by_role_and_round_and_an_unknown_price_is_not_zero():
    state = finished_state()
    state["calls"][-1].update(cost_usd=None, ok=False)
    text = report(state)
    assert "| Deliberate | 2 | 3 | 27,000 | 12,000 | 6,000 | 2,400 | $0.30 | 1m 15s |" in text
    assert "| 19 (1 failed) | 171,000 | 76,000 | 38,000 | 15,200 | unknown |" in text
    for call in state["calls"]:
        call["cost_usd"] = None
    assert "$" not in report(state) + html_report(state, PLACES) + output(state, PLACES)["summary"]


def test_the_output_is_json_with_a_plain_conclusion():
    result = json.loads(json.dumps(output(finished_state(), PLACES)))
    assert result["conclusion"].startswith("Keep the queue in PostgreSQL for now. It carries four times today's peak, ")
    assert (result["outcome"], result["rounds"], result["deliberators"], result["cause"]) == ("passed", 3, 9, None)
    assert PLACES.report_path in result["summary"] and PLACES.run_dir in result["summary"]


def test_a_run_that_stopped_before_its_rubric_still_has_a_summary():
    state = {**paused_state(), "rubric": None, "explorations": [], "brief": [], "passages": {}, "stop": OUTAGE}
    result = output(state, PLACES._replace(report_path=None))
    assert (result["conclusion"], result["criteria"], result["warnings"]) == (None, [], [])
    assert RESUME in result["summary"]
    assert run_files(state) == {}


def test_the_user_gate_shows_the_rubric_the_spend_and_the_choices():
    state = paused_state()
    state["explorations"][0]["withheld_terms"] = ["bluebird"]
    shown = approval(state, ONE_ROUND, ALL_ROUNDS)
    expected = [
        "| C4 | Quantifies",
        "1,200 jobs",
        "`bluebird`",
        "$0.40",
        "$1.20",
        "400,000 tokens, cost unknown",
        "`C: ",
    ]
    assert all(each in shown["description"] for each in expected)
    assert shown["action_request"] == {"action": "approve_rubric", "args": {"rubric": run_files(state)["rubric.md"]}}
    assert shown["warnings"] == []
    assert f"{RESUME} --approve" in output(state, PLACES)["summary"]


def test_the_user_gate_says_when_there_is_no_evidence_or_no_folder():
    state = {**paused_state(), "passages": {}, "local_files": 0}
    description = approval(state, ONE_ROUND, ALL_ROUNDS)["description"]
    assert description.startswith("> **No evidence**") and "--docs PATH" in description
    state["settings"]["no_local"] = True
    assert "--docs" not in approval(state, ONE_ROUND, ALL_ROUNDS)["description"]


@pytest.mark.parametrize(
    "state", [finished_state("ja"), finished_state("ja", CAPPED), unverified("ja"), ungraded("ja")]
)
def test_japanese_documents_hold_no_english_but_sources_and_fixed_headings(state):
    documents = [report(state), output(state, PLACES)["summary"], approval(state, ONE_ROUND, ALL_ROUNDS)["description"]]
    text = re.sub(r"(?s)```.*?```|`.*?`|<http.*?>", "", "\n".join([*documents, *run_files(state).values()]))
    sources = "PostgreSQL Redis Load test Queue benchmarks Plan claim models example"
    fixed = "Overview context position rubric gate Deepthink VERDICT PASS FAIL UTC Python"
    assert set(re.findall("[A-Za-z]{2,}", text)) <= {*sources.split(), *fixed.split()}


def test_other_languages_get_english_headings():
    assert "## 5. Rubric assessment" in report(finished_state("fr"))


def test_figures_are_worded_for_the_language():
    assert [formats.cost(usd, "en") for usd in (None, 0, 0.001, 1234.5)] == ["unknown", "$0.00", "<$0.01", "$1,234.50"]
    assert [formats.duration(seconds, "ja") for seconds in (9, 59.7, 3725)] == ["9秒", "1分00秒", "1時間02分"]
    assert formats.location({"unit": "slide", "first": 2, "last": 2, "name": "計画"}, "ja") == "スライド 2（計画）"


def test_code_in_the_question_is_code_in_the_title(world):
    result = think("Should `open()` take `<b>` or *this*?", **world.settings)

    assert result.report.startswith("# Should `open()` take `<b>` or ")
    assert "<h1>Should <code>open()</code> take <code>&lt;b&gt;</code> or " in result.report_html
