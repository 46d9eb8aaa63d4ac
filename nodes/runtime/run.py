"""What a node is handed besides the state."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ...domain.citations import cited_ids
from ...domain.events import Event
from ...domain.replies import Cited, ParagraphReply
from ...domain.settings import Role, Settings
from ...domain.state import RunInfo
from ...domain.usage import Call
from ...models.request import Log, Objection, Prompt, Reply, Request
from ...prompts import render
from .session import Session


@dataclass
class Run:
    info: RunInfo
    settings: Settings
    session: Session
    spent: Sequence[Call]
    emit: Callable[[Event], None]
    can_pause: bool  # the graph has a checkpointer
    log: Log = field(default_factory=Log)

    async def ask(
        self,
        role: Role,
        schema: type[Reply],
        view: Callable[[float], dict[str, Any]],
        *,
        round: int = 0,
        step: str = "",
        review: Callable[[Reply], Objection | None] = lambda _: None,
    ) -> Reply:
        """`view` gives the template's values for a share of the evidence."""
        template = "deliberate" if role == "solo" else role
        name = f"{role}-{round}-{step}-{self.info['attempt']}"
        prompt = cache(lambda share: Prompt(*render(template, **view(share))))
        request = Request(role, round, name, schema, prompt, review)
        return await self.session.models.ask(request, self.settings, self.session.keys, self.spent, self.log)

    async def window(self, *roles: Role) -> int:
        """The smallest among these roles' models."""
        return min([await self.session.models.window(role, self.settings, self.session.keys) for role in roles])

    @property
    def answered_by(self) -> str:
        """The model behind the last reply, which may have been kept from before a resume replaced that model."""
        return next(call["model"] for call in reversed(self.log.calls) if call["ok"])


def unknown_citations(entries: Iterable[Cited | ParagraphReply], offered: Iterable[str]) -> Objection | None:
    """Gets one repair; if that fails too, the claim is marked as unsourced."""
    unknown = {id for entry in entries for id in (*entry.passages, *cited_ids(entry.text))}.difference(offered)
    if not unknown:
        return None
    return Objection(
        f"You cited {', '.join(sorted(unknown))}, but no such passage was shown. "
        "Cite a passage that was shown and supports the claim, or drop the citation.",
        fatal=False,
    )
