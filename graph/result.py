"""What `think` and `resume` return."""

from dataclasses import dataclass, field

from ..domain.result import Approval, Cause, GradedCriterion, Outcome
from ..domain.state import Mode
from ..domain.usage import Usage


@dataclass(frozen=True)
class Result:
    """The graph's output as attributes."""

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
    cause: Cause | None
    language: str
    summary: str = field(repr=False)
    report: str | None = field(repr=False)
    report_html: str | None = field(repr=False)
    approval: Approval | None = field(repr=False)  # what the user gate asks, when paused
