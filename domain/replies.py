"""The reply that each role must give. The prompts say what the fields mean."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from .calculation import Calculation
from .state import Certainty, Confidence, DefectKind, GradeName, Need, Severity
from .text import storable

Text = Annotated[str, AfterValidator(storable)]
PassageId = Annotated[str, Field(pattern=r"^E[0-9]+$")]
LinkId = Annotated[str, Field(pattern=r"^L[0-9]+$")]
BriefId = Annotated[str, Field(pattern=r"^B[0-9]+$")]
CriterionId = Annotated[str, Field(pattern=r"^C[0-9]+$")]
ParagraphId = Annotated[str, Field(pattern=r"^P[0-9]+$")]

MAX_CRITERIA = 30
MAX_EXPLORERS = 4


class Strict(BaseModel):
    model_config = ConfigDict(extra="ignore", str_strip_whitespace=True)


class CriterionReply(Strict):
    text: Text
    check: Text


class RubricReply(Strict):
    goal: Text
    in_scope: list[Text] = Field(max_length=10)
    out_of_scope: list[Text] = Field(max_length=10)
    premises: list[Text] = Field(max_length=10)
    criteria: list[CriterionReply] = Field(min_length=1, max_length=MAX_CRITERIA)


class SubQuestion(Strict):
    question: Text
    queries: list[Text] = Field(min_length=1, max_length=3)


class FrameReply(Strict):
    background: Text
    rubric: RubricReply
    sub_questions: list[SubQuestion] = Field(min_length=1, max_length=MAX_EXPLORERS)
    extra_lenses: list[Text] = Field(max_length=2)


class Cited(Strict):
    text: Text
    passages: list[PassageId] = Field(max_length=12)


class FindingReply(Cited):
    certainty: Certainty


class Query(Strict):
    text: Text
    where: Literal["both", "web", "local"]


class FileLookup(Strict):
    action: Literal["list", "grep", "open"]
    path: Text
    pattern: Text | None
    line: int | None


class Lookups(Strict):
    queries: list[Query] = Field(max_length=4)
    read_more: list[PassageId] = Field(max_length=4)
    links: list[LinkId] = Field(max_length=4)
    files: list[FileLookup] = Field(max_length=4)
    calculations: list[Calculation] = Field(max_length=4)


class ExploreReply(Strict):
    findings: list[FindingReply] = Field(max_length=15)
    gaps: list[Text] = Field(max_length=6)
    next: Lookups | None


class AggregateReply(Strict):
    facts: list[Cited] = Field(max_length=60)
    uncertain: list[Cited] = Field(max_length=20)
    conflicts: list[Cited] = Field(max_length=12)
    gaps: list[Text] = Field(max_length=12)
    closes: list[BriefId] = Field(max_length=30)
    supersedes: list[BriefId] = Field(max_length=30)
    revised_rubric: RubricReply | None


class Contribution(Strict):
    criterion: CriterionId
    text: Text


class DeliberateReply(Strict):
    premises: list[Text] = Field(max_length=8)
    reasoning: list[Cited] = Field(min_length=1, max_length=16)
    objection: Text
    consequences: list[Text] = Field(max_length=8)
    contributions: list[Contribution] = Field(max_length=MAX_CRITERIA)
    conclusion: Text
    confidence: Confidence
    missing_facts: list[Text] = Field(max_length=6)


class ParagraphReply(Strict):
    replaces: ParagraphId | None
    section: Literal["argument", "lenses", "conflict", "premise", "reversal"]
    title: Text
    text: Text
    passages: list[PassageId] = Field(max_length=12)


class SynthesizeReply(Strict):
    recommendation_changed: bool
    drop: list[ParagraphId] = Field(max_length=40)
    paragraphs: list[ParagraphReply] = Field(max_length=30)
    conclusion: Cited
    main_argument: Cited
    largest_uncertainty: Cited
    confidence_reason: Cited
    confidence: Confidence


class GradeReply(Strict):
    criterion: CriterionId
    reason: Text
    paragraphs: list[ParagraphId] = Field(max_length=20)
    grade: GradeName


class DefectReply(Strict):
    problem: Text
    kind: DefectKind
    criterion: CriterionId | None
    paragraphs: list[ParagraphId] = Field(max_length=20)
    severity: Severity


class GapReply(Strict):
    criterion: CriterionId | None
    need: Need
    next_step: Text
    queries: list[Text] = Field(max_length=3)


class GateReply(Strict):
    grades: list[GradeReply] = Field(min_length=1, max_length=MAX_CRITERIA + 1)
    defects: list[DefectReply] = Field(max_length=20)
    gaps: list[GapReply] = Field(max_length=40)
