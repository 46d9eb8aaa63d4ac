"""The one list of settings behind the flags, DEEPTHINK_* variables, .env and Studio's form."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr

Role = Literal["frame", "explore", "aggregate", "revise", "deliberate", "solo", "synthesize", "gate"]

DEFAULT_MODEL = "gpt-5.5"
SMALLEST_WINDOW = 8192
MAX_LENSES = 5
DEFAULT_TOKEN_BUDGET = 3_000_000


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _http_url(value: str) -> str:
    if not value.lower().startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return value


Name = Annotated[str, Field(min_length=1, max_length=500)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]
HttpUrl = Annotated[str, Field(max_length=4000), AfterValidator(_http_url)]


class Settings(BaseModel):
    """What is not given here is read from DEEPTHINK_* variables and .env when a run starts."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True, defer_build=True
    )

    model: Name = Field(default=DEFAULT_MODEL, description="Model for every role: a name, provider:name or local:REPO.")
    frame_model: Name | None = Field(default=None, description="Model that drafts and revises the rubric.")
    explore_model: Name | None = Field(default=None, description="Model for the explorers.")
    aggregate_model: Name | None = Field(default=None, description="Model that writes the brief.")
    deliberate_model: Name | None = Field(default=None, description="Model for the panel's deliberators.")
    solo_model: Name | None = Field(default=None, description="Model for the one deliberator of solo mode.")
    synthesize_model: Name | None = Field(default=None, description="Model that writes the position.")
    gate_model: Name | None = Field(default=None, description="Model that grades the position.")
    base_url: HttpUrl | None = Field(default=None, description="An OpenAI-compatible server; else OPENAI_BASE_URL.")
    api_key: SecretStr | None = Field(default=None, description="Key for that server; else OPENAI_API_KEY.")
    context_window: int | None = Field(
        default=None, ge=SMALLEST_WINDOW, description="The models' window in tokens, where it cannot be learned."
    )
    max_concurrency: int | None = Field(
        default=None, ge=1, description="Model calls at once to one server. Others wait their turn, untimed."
    )
    timeout: float = Field(default=900, gt=0, description="Seconds that one model call may take.")

    max_cost: float = Field(default=25, gt=0, allow_inf_nan=False, description="Budget for the run in US dollars.")
    max_tokens: int | None = Field(
        default=None,
        gt=0,
        description=f"Budget for the run in tokens. Unset, it is {DEFAULT_TOKEN_BUDGET:,} where a price is unknown.",
    )

    effort: Literal["quick", "standard", "deep"] = Field(
        default="standard", description="Scales the explorers' steps, the evidence and the reasoning effort."
    )
    solo: bool = Field(default=False, description="One deliberator works through every lens.")
    lenses: Names = Field(default=[], max_length=MAX_LENSES, description="Your own lenses, in place of the defaults.")
    language: Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$")] | None = Field(
        default=None, description="Output language as a code such as en or ja. Unset, it is the question's."
    )
    rubric: Path | None = Field(default=None, description="File of your own criteria: a rubric.md or a plain list.")
    rubric_text: str | None = Field(default=None, description="Your own criteria as text, in place of a file.")
    unattended: bool = Field(default=False, description="Approve the rubric without asking.")

    root: Path | None = Field(default=None, description="Project root. Unset, it is the working directory.")
    docs: Annotated[list[Path], BeforeValidator(_as_list)] = Field(
        default=[], description="Files and folders to search besides the project."
    )
    no_local: bool = Field(default=False, description="Leave out the project's files; those in docs are still read.")
    no_web: bool = Field(default=False, description="Send no search query and fetch no page.")
    url: Annotated[list[HttpUrl], BeforeValidator(_as_list)] = Field(
        default=[], max_length=50, description="Pages to read besides those that searches find."
    )
    search: Literal["ddgs", "searxng", "tavily"] = Field(default="ddgs", description="Web search back end.")
    search_url: HttpUrl | None = Field(default=None, description="Address of the search back end; SearXNG needs it.")
    tavily_api_key: SecretStr | None = Field(default=None, description="Key for Tavily; else TAVILY_API_KEY.")
    databases: Annotated[list[Literal["arxiv", "pubmed"]], BeforeValidator(_as_list)] = Field(
        default=[], description="Literature databases to search as well. Needs the community extra."
    )
    allow_domains: Names = Field(default=[], description="Read pages from these domains only.")
    deny_domains: Names = Field(default=[], description="Never read pages from these domains.")
    allow_hosts: Names = Field(default=[], description="Private hosts that may be fetched.")
    cache_dir: Path | None = Field(default=None, description="Where the file index is kept. Unset, the user's cache.")

    def model_for(self, role: Role) -> str:
        own = getattr(self, "frame_model" if role == "revise" else f"{role}_model")
        return own or self.model

    def stored(self) -> dict[str, Any]:
        """As the state holds them: JSON, and no key."""
        return self.model_dump(mode="json", exclude=set(SECRETS))

    @property
    def scale(self) -> "Scale":
        return SCALES[self.effort]


SECRETS = frozenset({"api_key", "tavily_api_key"})

# What may be replaced when a run is resumed; the rest would change what the user approved.
REPLACEABLE = SECRETS | {
    *(name for name in Settings.model_fields if name.endswith("model")),
    *("base_url", "context_window", "max_concurrency", "timeout", "max_cost", "max_tokens"),
    *("search", "search_url", "allow_hosts", "root", "cache_dir"),
}

Reasoning = Literal["low", "medium", "high", "xhigh"]


@dataclass(frozen=True)
class Scale:
    steps: int  # model calls an explorer may make
    step_tokens: int  # new passages that it reads in each
    pages_per_search: int
    brief_tokens: int
    gathering: Reasoning  # frame, explore, aggregate, revise
    thinking: Reasoning  # deliberate, synthesize, gate


SCALES = {
    "quick": Scale(2, 3_000, 3, 12_000, "low", "medium"),
    "standard": Scale(5, 4_500, 5, 30_000, "medium", "high"),
    "deep": Scale(10, 9_000, 8, 60_000, "high", "xhigh"),
}
