"""What the gate judged."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from ..domain.state import Criterion, Defect, Gap, Grade, GradeName, Judgement, RunState, Severity
from ..domain.verdict import BLOCKING
from . import markup
from .formats import grade_name
from .markup import blocks, bullets, code, section
from .prose import inline, prose
from .words import Words

SIGNS: dict[GradeName | None, str] = {"met": "✓", "partial": "△", "unmet": "✗", None: "–"}


class Assessed(NamedTuple):
    criterion: Criterion
    given: Grade | None

    @property
    def grade(self) -> GradeName | None:
        return self.given["grade"] if self.given else None


def assessed(state: RunState, judgement: Judgement | None) -> list[Assessed]:
    grades = {grade["criterion"]: grade for grade in judgement["grades"]} if judgement else {}
    return [Assessed(each, grades.get(each["id"])) for each in (state["rubric"]["criteria"] if state["rubric"] else [])]


def by_round(state: RunState) -> list[tuple[Assessed, ...]]:
    """A row for each criterion, with a column for each round that was graded."""
    return list(zip(*(assessed(state, each) for each in state["judgements"]), strict=True))


def signed(grade: GradeName | None, words: Words) -> str:
    return f"{SIGNS[grade]} {grade_name(grade, words.language)}"


def tally(judgement: Judgement, words: Words) -> str:
    grades = [grade["grade"] for grade in judgement["grades"]]
    return words("tally", **{name: grades.count(name) for name in ("met", "partial", "unmet")})


def blocking_defects(judgement: Judgement) -> list[Defect]:
    return [defect for defect in judgement["defects"] if defect["severity"] in BLOCKING]


def reservations(judgement: Judgement, words: Words) -> str:
    """A PASS allows lesser defects, which the reader should still hear of before acting."""
    defects = [defect for defect in judgement["defects"] if defect["severity"] != "low"]
    paragraphs = sorted({id for defect in defects for id in defect["paragraphs"]}, key=lambda id: int(id[1:]))
    return f"{words('warning.reservations')} {_references(paragraphs)}".strip() if defects else ""


def shortfall_list(state: RunState, judgement: Judgement, words: Words) -> str:
    """Each criterion that is not met."""
    return bullets(
        f"{each.criterion['id']} · {grade_name(each.grade, words.language)}: {inline(each.criterion['text'])}"
        for each in assessed(state, judgement)
        if each.grade != "met"
    )


def grade_table(state: RunState, judgement: Judgement, words: Words) -> str:
    return markup.table(
        ["#", words("criterion"), words("gate.grade"), words("gate.where"), words("gate.reason")],
        (
            [
                each.criterion["id"],
                inline(each.criterion["text"]),
                signed(each.grade, words),
                _references(each.given["paragraphs"]) if each.given else "",
                inline(each.given["reason"]) if each.given else "",
            ]
            for each in assessed(state, judgement)
        ),
    )


def findings(judgement: Judgement, words: Words, level: int) -> str:
    """The defects, worst first, and what would close each gap."""
    defects = sorted(judgement["defects"], key=lambda defect: get_args(Severity).index(defect["severity"]))
    return blocks(
        section(level, words("gate.defects"), bullets(_defect(each, words) for each in defects)),
        section(level, words("gate.gaps"), bullets(_gap(each, words) for each in judgement["gaps"])),
    )


def lost_list(state: RunState, judgement: Judgement, words: Words) -> str:
    """Criteria that an earlier round met and this one does not."""
    last_met = {
        grade["criterion"]: earlier["round"]
        for earlier in state["judgements"]
        for grade in earlier["grades"]
        if grade["grade"] == "met"
    }
    return bullets(
        words("gate.lost_item", id=criterion["id"], text=inline(criterion["text"]), round=last_met[criterion["id"]])
        for criterion, given in assessed(state, judgement)
        if criterion["id"] in last_met and not (given and given["grade"] == "met")
    )


def judge(state: RunState, judgement: Judgement, words: Words) -> str:
    """Which model judged, and whether it also wrote the position."""
    writer = next(each["model"] for each in state["positions"] if each["round"] == judgement["round"])
    key = "gate.same_model" if writer == judgement["model"] else "gate.other_model"
    return words(key, judge=code(judgement["model"]), writer=code(writer))


def gate_file(state: RunState, judgement: Judgement, words: Words) -> str:
    return blocks(
        "VERDICT: PASS" if judgement["verdict"] == "PASS" else "VERDICT: FAIL",
        words("gate.failed_control") if judgement["verdict"] == "UNVERIFIED" else "",
        markup.heading(1, words("gate", round=judgement["round"])),
        words.sentences(tally(judgement, words), judge(state, judgement, words)),
        grade_table(state, judgement, words),
        findings(judgement, words, 2),
    )


def _references(paragraphs: Iterable[str]) -> str:
    return " ".join(f"[{id}]" for id in paragraphs)


def _defect(defect: Defect, words: Words) -> str:
    name = f"**{words('defect.' + defect['kind'])}**"
    about = [name, words(f"severity.{defect['severity']}"), defect["criterion"], _references(defect["paragraphs"])]
    return markup.labelled(" · ".join(filter(None, about)) + " —", prose(defect["problem"]))


def _gap(gap: Gap, words: Words) -> str:
    about = [f"**{words('gap.' + gap['need'])}**", gap["criterion"]]
    return markup.labelled(" · ".join(filter(None, about)) + " —", prose(gap["next_step"]))
