"""The shape of a run. Everything here is plain JSON, so any checkpointer can hold it.

Prose written by a model cites passages inline, as `[E3]`; see `citations.py`.
"""

from typing import Any, Literal, get_args

from typing_extensions import TypedDict

from .evidence import Passage, SourceProblem
from .notices import Notice, Stop
from .settings import Role
from .usage import Call

FORMAT_VERSION = 1
MAX_ROUNDS = 4

Phase = Literal["frame", "explore", "aggregate", "approve", "revise", "deliberate", "synthesize", "gate", "report"]
Mode = Literal["panel", "solo"]
Confidence = Literal["high", "medium", "low"]
LookupKind = Literal["web", "local", "page", "read", "list", "grep", "open", "calculate"]
Certainty = Literal["primary", "corroborated", "secondary", "weak"]
Status = Literal["pending", "done", "failed"]


class Earlier(TypedDict):
    """The run that a follow-up builds on."""

    run_id: str
    question: str
    conclusion: str
    outcome: str
    passages: list[Passage]


class Attachment(TypedDict):
    """A document that came with the question; its bytes are in the vault."""

    name: str
    key: str


class RunInfo(TypedDict):
    format: int
    uid: str  # unique everywhere; `id` is unique only under one project root
    id: str
    question: str
    language: str  # a code; "und" stands for "as the question", where its script does not tell
    today: str
    attempt: int  # how often a verdict was set aside for a failed control
    attachments: list[Attachment]
    earlier: Earlier | None
    # Roles played by a model object of the user's, each with the name that the settings gave it meanwhile.
    own_models: dict[Role, str]
    retrievers: list[str]  # names of the user's retriever objects


class Criterion(TypedDict):
    id: str  # C1, C2, ...
    text: str
    check: str  # how to tell that it is met; may be empty in a user's own rubric


class Rubric(TypedDict):
    goal: str
    in_scope: list[str]
    out_of_scope: list[str]
    premises: list[str]
    criteria: list[Criterion]


class Claim(TypedDict):
    text: str
    passages: list[str]  # every id that it cites, inline or not
    unsourced: bool  # it cited an id that was not on offer, or as a fact it cites nothing


class Finding(Claim):
    certainty: Certainty


class Lookup(TypedDict):
    """Something that an explorer tried, so that "not found" means something."""

    kind: LookupKind
    text: str
    passages: int  # new passages that it brought


class Trail(TypedDict):
    """What an unfinished explorer needs for its next step."""

    steps: int
    shown: list[str]  # keys of the passages that it has read
    links: dict[str, str]  # id to address
    next: dict[str, Any] | None  # its last reply's lookups; None before the first step
    read_more: list[Passage]  # those that `next` names, which no finding need have cited


class Exploration(TypedDict):
    number: int
    round: int  # 0 before the loop; else the round whose gate asked for it
    question: str
    queries: list[str]  # the first ones
    status: Status
    findings: list[Finding]  # these cite the ids of this exploration's own `passages`
    gaps: list[str]
    passages: dict[str, Passage]
    tried: list[Lookup]
    sources: list[str]  # every source of which it was shown a passage
    problems: list[SourceProblem]
    withheld_terms: list[str]  # removed from web queries
    local_terms: list[str]  # terms of its notes that came from local files
    trail: Trail | None
    failure: Stop | None


class Flag(TypedDict):
    """Something in a model's prose that code could not trace to the evidence or the user's words."""

    kind: Literal["quotation", "url", "figure", "arithmetic"]
    text: str  # as it stands in the prose
    expected: str | None  # for arithmetic, what code computed


class BriefItem(Claim):
    id: str  # B1, B2, ... across all parts
    flags: list[Flag]


class BriefPart(TypedDict):
    """What one aggregation added. Earlier parts never change, so that provider caches keep hitting."""

    explorations: list[int]
    facts: list[BriefItem]  # most important first
    uncertain: list[BriefItem]
    conflicts: list[BriefItem]
    gaps: list[BriefItem]
    excerpts: list[str]  # passages first cited in this part
    closes: list[str]  # ids of earlier gaps
    supersedes: list[str]  # ids of earlier items


class Decision(TypedDict):
    action: Literal["approve", "adjust", "explore"]
    text: str  # the user's words, if any
    edited: bool  # the user supplied the rubric itself
    automatic: bool  # nobody could be asked


class Revision(TypedDict):
    """The user's words, not yet applied to the rubric."""

    text: str
    approve: bool


class Lens(TypedDict):
    key: Literal["mechanism", "refutation", "second_order", "custom", "gap"]
    focus: str  # empty for the three default lenses


class Thought(TypedDict):
    premises: list[str]
    reasoning: list[Claim]
    objection: str
    consequences: list[str]
    contributions: dict[str, str]  # by criterion id
    conclusion: str
    confidence: Confidence
    missing_facts: list[str]


class Deliberation(TypedDict):
    round: int
    number: int
    lenses: list[Lens]  # one on a panel, all of the round's in solo mode
    mode: Mode
    status: Status
    thought: Thought | None
    failure: Stop | None


# The first four hold one paragraph each and make up the report's overview.
Section = Literal[
    "conclusion", "confidence", "main_argument", "largest_uncertainty",
    "argument", "lenses", "conflict", "premise", "reversal",
]  # fmt: skip
SECTIONS: tuple[Section, ...] = get_args(Section)
OVERVIEW = SECTIONS[:4]


class Paragraph(Claim):
    id: str  # P1, P2, ...; kept from round to round
    section: Section
    title: str  # empty in the overview
    flags: list[Flag]


class Position(TypedDict):
    round: int
    model: str
    confidence: Confidence
    paragraphs: list[Paragraph]  # in reading order


GradeName = Literal["met", "partial", "unmet"]
Need = Literal["needs-thinking", "needs-exploration"]
DefectKind = Literal["broken-logic", "unsupported-claim", "unanswered-objection", "overclaiming"]
Severity = Literal["critical", "high", "medium", "low"]


class Grade(TypedDict):
    criterion: str
    reason: str
    paragraphs: list[str]
    grade: GradeName


class Defect(TypedDict):
    kind: DefectKind
    severity: Severity
    criterion: str | None
    paragraphs: list[str]
    problem: str


class Gap(TypedDict):
    criterion: str | None
    need: Need
    next_step: str
    queries: list[str]


class Judgement(TypedDict):
    """One round's gate report, with the control already taken out."""

    round: int
    model: str
    verdict: Literal["PASS", "FAIL", "UNVERIFIED"]  # the last: a PASS from a gate that failed its control
    grades: list[Grade]  # in the rubric's order
    defects: list[Defect]
    gaps: list[Gap]


class RunState(TypedDict):
    run: RunInfo
    settings: dict[str, Any]  # never a key
    mode: Mode  # "panel" once solo has fallen back
    background: str  # why the question matters
    rubric: Rubric | None
    lenses: list[Lens]  # those of round 1
    local_files: int  # how many could be searched
    skipped: list[SourceProblem]  # local files that could not be read
    explorations: list[Exploration]
    passages: dict[str, Passage]  # those that the brief cites, by id: E1, E2, ...
    brief: list[BriefPart]
    decisions: list[Decision]
    approved: bool
    revision: Revision | None
    reply: Any  # an answer to the user gate that came as input, such as a chat message
    refusal: Notice | None  # why the last answer at the user gate was not taken
    deliberations: list[Deliberation]
    positions: list[Position]
    judgements: list[Judgement]
    calls: list[Call]
    notices: list[Notice]  # warnings for the user
    stop: Stop | None
