"""What a run hands back, and what it shows at the user gate."""

from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from .evidence import SourceProblem
from .notices import StopKind
from .state import GradeName, Mode, Rubric
from .usage import Estimate, Usage

Outcome = Literal["passed", "capped", "unverified", "incomplete", "paused"]


class GradedCriterion(TypedDict):
    id: str
    text: str
    grade: GradeName | None  # None until the gate has graded the reported position


class Cause(TypedDict):
    kind: StopKind
    message: str


class Output(TypedDict):
    outcome: Outcome
    run_id: str
    run_dir: str
    report_path: str | None
    html_path: str | None
    conclusion: str | None
    rounds: int
    mode: Mode
    deliberators: int
    extra_explorations: int
    criteria: list[GradedCriterion]
    warnings: list[str]
    usage: Usage
    cause: Cause | None  # why an incomplete run stopped
    summary: str  # Markdown, in the run's language
    language: str
    report: str | None
    report_html: str | None


class Places(NamedTuple):
    """Where this machine keeps a run's files."""

    run_dir: str
    report_path: str | None
    html_path: str | None


class Approval(TypedDict):
    """The interrupt's value. Agent Inbox reads `action_request`, `config` and `description`."""

    description: str  # all of the below as Markdown, with the choices
    run_id: str
    language: str
    question: str
    rubric: Rubric
    rubric_markdown: str  # as in rubric.md, for editing
    main_points: list[str]
    sources: list[str]  # cited by the brief
    problems: list[SourceProblem]
    withheld_terms: list[str]
    warnings: list[str]
    spent: Usage
    one_round: Estimate
    all_rounds: Estimate
    refusal: str | None  # why the last answer was not taken
    action_request: dict[str, object]
    config: dict[str, bool]
