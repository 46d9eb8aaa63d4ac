"""Progress events, sent on LangGraph's custom stream."""

from typing import Literal

from typing_extensions import TypedDict

from .state import Grade, Lookup, Mode, Phase
from .usage import Usage


class RunStarted(TypedDict):
    """Also sent when a run is taken up again."""

    type: Literal["run"]
    run_id: str
    run_dir: str
    language: str


class PhaseStarted(TypedDict):
    type: Literal["phase"]
    phase: Phase
    round: int  # 0 before the loop


class ExplorerStepped(TypedDict):
    type: Literal["explorer"]
    number: int
    question: str
    status: Literal["reading", "done", "failed"]
    lookups: list[Lookup]  # of this step
    sources: list[str]  # new in this step


class PanelAnnounced(TypedDict):
    type: Literal["panel"]
    round: int
    mode: Mode
    lenses: list[str]
    deliberators: int


class LensFinished(TypedDict):
    type: Literal["lens"]
    round: int
    number: int
    lens: str
    status: Literal["done", "failed"]


class GradeGiven(Grade):
    text: str  # the criterion's


class GateJudged(TypedDict):
    type: Literal["gate"]
    round: int
    verdict: Literal["PASS", "FAIL", "UNVERIFIED"]
    grades: list[GradeGiven]


class UsageGrew(TypedDict):
    type: Literal["usage"]
    usage: Usage  # of the whole run so far


class Warned(TypedDict):
    type: Literal["warning"]
    message: str


Event = RunStarted | PhaseStarted | ExplorerStepped | PanelAnnounced | LensFinished | GateJudged | UsageGrew | Warned
