"""What asking a source brings back."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from ...domain.evidence import SourceProblem
from ...domain.notices import Notice
from ...domain.text import storable
from ..document import Document


@dataclass(frozen=True)
class Haul:
    documents: list[Document] = field(default_factory=list)
    problems: list[SourceProblem] = field(default_factory=list)


def problem(source: str, reason: Notice) -> SourceProblem:
    return {"source": storable(source), "reason": reason}


def retrieval_time() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
