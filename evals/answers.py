"""Whole answers from the same evidence, graded blind against rubrics that the product never saw."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from pydantic import BaseModel, Field, field_validator

from deepthink.domain.notices import Stopped, UsageError
from deepthink.domain.question import read_question, slug
from deepthink.domain.replies import CriterionId, Strict, Text
from deepthink.domain.settings import Role
from deepthink.domain.state import GradeName
from deepthink.domain.usage import Call, total
from deepthink.models.request import Objection
from deepthink.sources.local import check_paths
from deepthink.storage.environment import checked_settings

from .arms import Answer, deliberated, explore, plain
from .bench import Bench, cause_of, digest
from .results import Results
from .rows import read_rows

SOURCES = ("docs", "no_web", "url", "databases", "allow_domains", "deny_domains")
_POINTS = {"met": 1, "partial": 0.5, "unmet": 0}


class Hidden(Strict):
    criterion: str = Field(min_length=1)
    weight: float = Field(default=1, gt=0, allow_inf_nan=False)


class Question(Strict):
    id: str | int = ""
    question: str = Field(min_length=1)
    criteria: list[Hidden] = Field(min_length=1)
    sources: dict[str, Any] = Field(default={})
    needs_docs: bool = False

    @field_validator("criteria", mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return [{"criterion": each} if isinstance(each, str) else each for each in given]

    @field_validator("sources")
    @classmethod
    def _only_sources(cls, given: dict[str, Any]) -> dict[str, Any]:
        if unknown := given.keys() - SOURCES:
            raise ValueError(f"{min(unknown)} is not one of {', '.join(SOURCES)}")
        return checked_settings(given).model_dump(exclude_unset=True)


class HiddenGrade(Strict):
    criterion: CriterionId
    reason: Text
    grade: GradeName


class GradeReply(BaseModel):
    grades: list[HiddenGrade]


async def evaluate(bench: Bench, path: Path, arms: Sequence[str], judge: str, limit: int | None) -> Results:
    # A question that has several rubrics is answered once.
    by_folder: dict[Path, list[Question]] = {}
    models = [bench.settings.model_for(role) for role in get_args(Role)]
    for row in read_rows(path, Question.model_validate_json)[:limit]:
        read_question(row.question)
        row.sources = _sources(bench, row, path)
        key = digest(row.question, row.sources, models, bench.settings.effort, bench.settings.context_window)
        by_folder.setdefault(bench.out / "answers" / f"{slug(row.question)}-{key}", []).append(row)

    spent: dict[str, list[Call]] = {name: [] for name in (*arms, "exploration", "judge")}

    async def answered(folder: Path) -> list[list[dict[str, Any]]]:
        rows, root = by_folder[folder], folder / "exploration"
        state, explored = await explore(bench, root, rows[0].question, rows[0].sources)
        answers = [Answer(error=explored.error) for _ in arms]
        if not explored.error:
            work = (plain(bench, state) if arm == "plain" else deliberated(bench, root, state, arm) for arm in arms)
            answers = await asyncio.gather(*work)
        for name, answer in zip((*arms, "exploration"), (*answers, explored), strict=True):
            spent[name] += answer.calls
        # Only now, and in no arm's order, so that not even its timing tells which arm a request is for.
        mixed = sorted(zip(arms, answers, strict=True), key=lambda pair: digest(pair[1].text))
        return [
            await asyncio.gather(*(_graded(bench, judge, row, *pair, spent["judge"]) for pair in mixed)) for row in rows
        ]

    questions = [cases for rows in await bench.each(answered, by_folder) for cases in rows]
    compared = [case for cases in questions if not any(each["error"] for each in cases) for case in cases]
    cases = [case for cases in questions for case in sorted(cases, key=lambda each: arms.index(each["arm"]))]
    table = [_row(name, calls, compared, cases) for name, calls in spent.items()]
    return {"table": table, "cases": cases, "usage": bench.usage}


def _sources(bench: Bench, row: Question, path: Path) -> dict[str, Any]:
    """The row's over the command's, but that `docs` add up and either can turn the web off."""
    docs = [
        *bench.settings.docs,
        *((path.parent / each.expanduser()).resolve() for each in row.sources.get("docs", [])),
    ]
    if row.needs_docs and not docs:
        raise UsageError(f"Question {row.id} of {path} is asked of documents: name their folder with --docs.")
    check_paths(docs)
    sources = bench.settings.model_dump(include=set(SOURCES)) | row.sources
    return sources | {"docs": docs, "no_web": sources["no_web"] or bench.settings.no_web}


async def _graded(
    bench: Bench, judge: str, row: Question, arm: str, answer: Answer, spent: list[Call]
) -> dict[str, Any]:
    case = {"name": f"{row.id or slug(row.question)} {arm}", "arm": arm, "error": answer.error, **answer.run}
    case |= {"words": len(answer.text.split()), "usage": total(answer.calls), "answer": answer.text}
    if answer.error:
        return case
    hidden = {f"C{number}": each for number, each in enumerate(row.criteria, 1)}
    view = {"criteria": {id: each.criterion for id, each in hidden.items()}, "answer": answer.text}

    def review(reply: GradeReply) -> Objection | None:
        whole = sorted(grade.criterion for grade in reply.grades) == sorted(hidden)
        return None if whole else Objection(f"Grade each of {', '.join(hidden)} exactly once.", fatal=True)

    try:
        reply, calls = await bench.ask("grade", judge, bench.info(row.question), GradeReply, lambda _: view, review)
    except Stopped as stopped:
        return case | {"error": cause_of(stopped)}
    spent += calls
    points = sum(_POINTS[grade.grade] * hidden[grade.criterion].weight for grade in reply.grades)
    return case | {"score": points / sum(each.weight for each in row.criteria), **reply.model_dump()}


def _row(name: str, calls: list[Call], compared: list[dict[str, Any]], cases: list[dict[str, Any]]) -> dict[str, Any]:
    scored, own = ([case for case in each if case["arm"] == name] for each in (compared, cases))
    usage = total(list({call["id"]: call for call in calls}.values()))
    return {
        "arm": name,
        "score": fmean(case["score"] for case in scored) if scored else None,
        "compared": len(scored) if own else None,
        "not_graded": sum(bool(case["error"]) for case in own) if own else None,
        "words": round(fmean(case["words"] for case in scored)) if scored else None,
        "extra_explorations": sum(case.get("extra_explorations", 0) for case in own) if own else None,
        "calls": usage["calls"],
        "tokens": usage["input_tokens"] + usage["output_tokens"],
        "cost_usd": None if usage["cost_usd"] is None else float(usage["cost_usd"]),
    }
