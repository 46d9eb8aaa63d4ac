"""From the gate's reply to a verdict. The model grades; only this module says PASS."""

from collections import Counter

from .control import Control
from .replies import GateReply
from .state import Defect, Gap, Grade, Judgement, Position, Rubric

BLOCKING = ("critical", "high")


def why_unreadable(reply: GateReply, rubric: Rubric, control: Control, position: Position) -> str | None:
    """What keeps the reply from being a grade of each criterion. Such a reply is neither a PASS nor a FAIL."""
    expected = [criterion["id"] for criterion in (*rubric["criteria"], control.criterion)]
    counts = Counter(grade.criterion for grade in reply.grades)
    existing = {paragraph["id"] for paragraph in position["paragraphs"]}
    problems = [
        *(f"{id} is graded {counts[id]} times, not once" for id in expected if counts[id] != 1),
        *(f"{id} is not in the rubric" for id in counts if id not in expected),
        *(
            f"{grade.criterion} is met but points at no paragraph of the position"
            for grade in reply.grades
            if grade.grade == "met" and grade.criterion != control.id and existing.isdisjoint(grade.paragraphs)
        ),
    ]
    return "; ".join(problems) or None


def judge(reply: GateReply, rubric: Rubric, control: Control, position: Position, model: str) -> Judgement:
    if problem := why_unreadable(reply, rubric, control, position):
        raise ValueError(problem)
    criteria = {criterion["id"]: criterion["text"] for criterion in rubric["criteria"]}
    existing = {paragraph["id"] for paragraph in position["paragraphs"]}
    given = {grade.criterion: grade for grade in reply.grades}

    def is_controls(criterion: str | None, text: str) -> bool:
        return criterion == control.id or (criterion not in criteria and control.is_all_about(text))

    grades: list[Grade] = [
        {
            "criterion": id,
            "reason": control.erase_from(given[id].reason),
            "paragraphs": [each for each in dict.fromkeys(given[id].paragraphs) if each in existing],
            "grade": given[id].grade,
        }
        for id in criteria
    ]
    defects: list[Defect] = [
        {
            "kind": defect.kind,
            "severity": defect.severity,
            "criterion": defect.criterion if defect.criterion in criteria else None,
            "paragraphs": [each for each in dict.fromkeys(defect.paragraphs) if each in existing],
            "problem": control.erase_from(defect.problem),
        }
        for defect in reply.defects
        if not is_controls(defect.criterion, defect.problem)
    ]
    gaps: list[Gap] = [
        {
            "criterion": gap.criterion if gap.criterion in criteria else None,
            "need": gap.need,
            "next_step": next_step,
            "queries": [query for query in gap.queries if control.erase_from(query)],
        }
        for gap in reply.gaps
        if gap.criterion != control.id and (next_step := control.erase_from(gap.next_step))
    ]
    blocking = [defect for defect in defects if defect["severity"] in BLOCKING]
    if blocking or any(grade["grade"] != "met" for grade in grades):
        verdict, gaps = "FAIL", gaps + _missing_gaps(gaps, grades, blocking, criteria)
    else:
        verdict = "UNVERIFIED" if given[control.id].grade == "met" else "PASS"
    return {
        "round": position["round"],
        "model": model,
        "verdict": verdict,
        "grades": grades,
        "defects": defects,
        "gaps": gaps,
    }


def _missing_gaps(gaps: list[Gap], grades: list[Grade], blocking: list[Defect], criteria: dict[str, str]) -> list[Gap]:
    """A next step for each shortfall that the gate left without one."""
    shortfalls: list[tuple[str | None, str]] = [
        *((g["criterion"], f"{criteria[g['criterion']]} — {g['reason']}") for g in grades if g["grade"] != "met"),
        *((defect["criterion"], defect["problem"] or defect["kind"]) for defect in blocking),
    ]
    covered = {gap["criterion"] for gap in gaps}
    return [
        {"criterion": criterion, "need": "needs-thinking", "next_step": text, "queries": []}
        for criterion, text in shortfalls
        if criterion not in covered
    ]
