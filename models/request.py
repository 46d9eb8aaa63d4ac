"""What a node hands to `Models.ask`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from ..domain.notices import Notice
from ..domain.settings import Role
from ..domain.usage import Call

Reply = TypeVar("Reply", bound=BaseModel)


class Prompt(NamedTuple):
    system: str
    user: str


class Objection(NamedTuple):
    """Why a reply that fits the schema should be written again. It gets one repair."""

    message: str  # shown to the model
    fatal: bool  # if the repair fails too: stop, or take the reply as it is


@dataclass(frozen=True)
class Request(Generic[Reply]):
    role: Role
    round: int
    step: str  # unique within the run, such as "explore-02-1"
    schema: type[Reply]
    # Takes the share of its evidence to keep, from 0 to 1. What must never be trimmed ignores the share.
    prompt: Callable[[float], Prompt]
    review: Callable[[Reply], Objection | None] = lambda _: None


@dataclass
class Log:
    """What a node's calls leave behind, whether or not they succeed."""

    calls: list[Call] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
