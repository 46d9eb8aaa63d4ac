"""The gate against people's labels."""

import random
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag, TypeAdapter

from deepthink.domain.evidence import Passage
from deepthink.domain.replies import Strict
from deepthink.domain.state import RunState

from .bench import Bench
from .gating import approved_state, judged, written
from .results import Results, rate
from .rows import read_rows

Filled = Annotated[str, Field(min_length=1)]


class _Labelled(Strict):
    id: str | int = ""
    dataset: str = ""


class CriterionRow(_Labelled):
    question: Filled
    response: Filled
    criterion: Filled
    good: bool = Field(alias="met")

    def posed(self, bench: Bench) -> tuple[RunState, str]:
        return approved_state(bench.info(self.question), rubric=_rubric(self.criterion)), self.response


class ClaimRow(_Labelled):
    claim: Filled
    source_text: Filled
    context: str | None = None
    good: bool = Field(alias="supported")

    def posed(self, bench: Bench) -> tuple[RunState, str]:
        question = "State one thing that the source establishes."
        passage: Passage = {
            "source": "source.txt",
            "title": "",
            "kind": "local",
            "location": {"unit": "lines", "first": 1, "last": self.source_text.count("\n") + 1, "name": ""},
            "text": self.source_text,
            "digest": "",
            "file_hash": None,
            "published": None,
            "retrieved": None,
            "snippet_only": False,
            "computed": False,
        }
        empty = ("explorations", "facts", "uncertain", "conflicts", "gaps", "closes", "supersedes")
        state = approved_state(
            bench.info(f"{question}\nIt follows on from this: {self.context}" if self.context else question),
            rubric=_rubric("The cited passage supports all that the answer claims."),
            passages={"E1": passage},
            brief=[{"excerpts": ["E1"]} | {key: [] for key in empty}],
        )
        return state, f"{self.claim} [E1]"


Row = CriterionRow | ClaimRow
_ROW: TypeAdapter[Row] = TypeAdapter(
    Annotated[
        Annotated[CriterionRow, Tag("criterion row")] | Annotated[ClaimRow, Tag("claim row")],
        Discriminator(lambda row: "claim row" if isinstance(row, dict) and "claim" in row else "criterion row"),
    ]
)


async def evaluate(bench: Bench, paths: Sequence[Path], limit: int | None, seed: int) -> Results:
    rows = [
        row.model_copy(update={"dataset": row.dataset or path.stem, "id": row.id or f"{path.stem}-{number}"})
        for path in paths
        for number, row in enumerate(read_rows(path, _ROW.validate_json), 1)
    ]

    async def graded(row: Row) -> dict[str, Any]:
        state, text = row.posed(bench)
        judgement = await judged(bench, state, written(state, [{"section": "conclusion", "text": text}], "medium"))
        return {"name": str(row.id), "dataset": row.dataset, "good": row.good, **judgement}

    cases = await bench.each(graded, _sample(rows, limit, seed))
    datasets = sorted({case["dataset"] for case in cases})
    table = [_row(name, [case for case in cases if case["dataset"] == name]) for name in datasets]
    return {"table": table, "cases": cases, "usage": bench.usage}


def _sample(rows: list[Row], limit: int | None, seed: int) -> list[Row]:
    """Takes from each data set and label in turn, so a larger sample holds the smaller. Its order tells no label."""
    groups: dict[tuple[str, bool], list[Row]] = {}
    chance = random.Random(seed)
    for row in chance.sample(rows, len(rows)):
        groups.setdefault((row.dataset, row.good), []).append(row)
    taken = [row for row in chain(*zip_longest(*(groups[key] for key in sorted(groups)))) if row][:limit]
    return chance.sample(taken, len(taken))


def _rubric(criterion: str) -> dict[str, Any]:
    criteria = [{"id": "C1", "text": criterion, "check": ""}]
    return {"goal": "Answer the question.", "in_scope": [], "out_of_scope": [], "premises": [], "criteria": criteria}


def _row(dataset: str, cases: list[dict[str, Any]]) -> dict[str, Any]:
    graded = [case for case in cases if not case["error"]]
    good, bad = ([case for case in graded if case["good"] is label] for label in (True, False))
    return {
        "data_set": dataset,
        "false_PASS": rate(case["verdict"] == "PASS" for case in bad),
        "false_FAIL": rate(case["verdict"] == "FAIL" for case in good),
        "falsely_met": rate(case["grades"][0]["grade"] == "met" for case in bad),
        "falsely_not_met": rate(case["grades"][0]["grade"] != "met" for case in good),
        "unverified": sum(case["verdict"] == "UNVERIFIED" for case in graded),
        "not_graded": len(cases) - len(graded),
    }
