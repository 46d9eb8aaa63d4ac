"""The gate against faults planted in positions that passed."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, model_validator

from deepthink.domain.evidence import Passage
from deepthink.domain.notices import UsageError
from deepthink.domain.progress import outcome
from deepthink.domain.rubric import the_rubric
from deepthink.domain.state import SECTIONS, BriefPart, Decision, Grade, Position, Rubric, RunState
from deepthink.storage.checkpoints import CHECKPOINT_FILE

from .bench import Bench, digest, stored_state
from .gating import approved_state, judged, written
from .planting import KINDS, Planter, Variant
from .results import Results, rate
from .rows import read_rows


class Passing(BaseModel):
    id: str = ""
    question: str
    today: date | None = None
    language: str | None = None
    decisions: list[Decision] = []
    rubric: Rubric
    brief: list[BriefPart]
    passages: dict[str, Passage]
    position: Position
    grades: list[Grade]

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        cited = [id for each in self.position["paragraphs"] for id in each["passages"]]
        if missing := {*cited, *(id for part in self.brief for id in part["excerpts"])} - self.passages.keys():
            raise ValueError(f"{min(missing)} is cited but is not in `passages`")
        if not self.grades or any(grade["grade"] != "met" for grade in self.grades):
            raise ValueError("`grades` must be those of a pass, each one met")
        return self


class _Case(NamedTuple):
    name: str
    kind: str
    state: RunState
    variant: Variant
    position: Position


async def export(folder: Path) -> Passing:
    if not (folder / CHECKPOINT_FILE).is_file():
        raise UsageError(f"{folder} is not the folder of a run: it has no {CHECKPOINT_FILE}.")
    state = await stored_state(folder)
    if "run" not in state or outcome(state) != "passed":
        raise UsageError(f"Run {folder.name} has not passed, and faults are planted in passing positions.")
    return Passing.model_validate(
        {key: state["run"][key] for key in ("id", "question", "today", "language")}
        | {key: state[key] for key in ("decisions", "brief", "passages")}
        | {"rubric": the_rubric(state), "position": state["positions"][-1], "grades": state["judgements"][-1]["grades"]}
    )


async def evaluate(bench: Bench, path: Path, kinds: Sequence[str], each: int, seed: int) -> Results:
    rows = read_rows(path, Passing.model_validate_json)
    planted = [case for number, row in enumerate(rows, 1) for case in _planted(bench, row, number, kinds, each, seed)]

    async def graded(case: _Case) -> dict[str, Any]:
        judgement = await judged(bench, case.state, case.position)
        noticed = None if judgement["error"] or case.kind == "unaltered" else _noticed(case, judgement)
        return {"name": case.name, "kind": case.kind, "noticed": noticed, **judgement}

    # In no kind's order, so that not even its place tells what a request is.
    cases = await bench.each(graded, sorted(planted, key=lambda case: digest(case.position)))
    table = [_row(kind, [case for case in cases if case["kind"] == kind]) for kind in kinds]
    return {"table": table, "cases": sorted(cases, key=lambda case: case["name"]), "usage": bench.usage}


def _planted(bench: Bench, row: Passing, number: int, kinds: Sequence[str], each: int, seed: int) -> Iterator[_Case]:
    info = bench.info(row.question)
    info["today"], info["language"] = str(row.today or info["today"]), row.language or info["language"]
    state = approved_state(info, **row.model_dump(include={"decisions", "rubric", "brief", "passages"}))
    paragraphs = sorted(
        (paragraph for paragraph in row.position["paragraphs"] if paragraph["text"].strip()),
        key=lambda paragraph: SECTIONS.index(paragraph["section"]),
    )
    for kind in kinds:
        variants = KINDS[kind](Planter(state, paragraphs, row.grades, Random(f"{seed} {kind} {row.question}")))
        for variant in islice(_distinct(variants), each):
            position = written(state, variant.paragraphs, row.position["confidence"])
            yield _Case(f"{row.id or number} {kind} {variant.change}".strip(), kind, state, variant, position)


def _distinct(variants: Iterator[Variant]) -> Iterator[Variant]:
    """Two criteria may be met by the same paragraphs."""
    seen = []
    for variant in variants:
        if variant.paragraphs not in seen:
            seen.append(variant.paragraphs)
            yield variant


def _noticed(case: _Case, judgement: dict[str, Any]) -> bool:
    """Whether a shortfall or a defect points at what was altered."""
    pairs = zip(case.variant.paragraphs, case.position["paragraphs"], strict=True)  # they were numbered afresh
    altered = next((new["id"] for old, new in pairs if old["id"] == case.variant.paragraph), None)
    complaints = [*(grade for grade in judgement["grades"] if grade["grade"] != "met"), *judgement["defects"]]
    criterion = case.variant.criterion
    return any(altered in each["paragraphs"] or (criterion and each["criterion"] == criterion) for each in complaints)


def _row(kind: str, cases: list[dict[str, Any]]) -> dict[str, Any]:
    graded = [case for case in cases if not case["error"]]
    return {
        "kind": kind,
        "FAILed": rate(case["verdict"] == "FAIL" for case in graded),
        "noticed": rate(case["noticed"] for case in graded if case["noticed"] is not None),
        "PASSed": rate(case["verdict"] == "PASS" for case in graded),
        "unverified": sum(case["verdict"] == "UNVERIFIED" for case in graded),
        "not_graded": len(cases) - len(graded),
    }
