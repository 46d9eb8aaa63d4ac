"""What a graph is built with and no state can hold: objects, and the say over settings."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from ...domain.notices import Notice
from ...domain.settings import REPLACEABLE, Role, Settings
from ...storage.environment import checked_settings, load_settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.retrievers import BaseRetriever

    from .session import Session

_MOST_SESSIONS = 512  # one that is dropped is made again when its run goes on


class Policy:
    """Whose settings count. Here it is the caller's; a server puts the operator's first."""

    context_schema: type[BaseModel] = Settings
    shows_paths = True  # the caller can open this machine's files

    def at_start(self, context: BaseModel | None) -> Settings:
        """Reads the environment, so it blocks."""
        return load_settings(checked_settings(context.model_dump(exclude_unset=True) if context else {}))

    def later(self, stored: dict[str, Any], context: BaseModel | None) -> Settings:
        """LangGraph does not keep the context, so a run goes on with the settings in its state."""
        given = context.model_dump(exclude_unset=True, include=set(REPLACEABLE)) if context else {}
        return checked_settings(stored | given)

    def stored(self, settings: Settings) -> dict[str, Any]:
        """What the state holds, and so what anyone who may read the thread sees."""
        return settings.stored()

    def overruled(self, context: BaseModel | None) -> list[Notice]:
        """A warning for each setting that the caller asked for and does not get."""
        return []


@dataclass
class Host:
    models: Mapping[Role, "BaseChatModel"] = field(default_factory=dict)
    retrievers: Sequence["BaseRetriever"] = ()
    policy: Policy = field(default_factory=Policy)
    sessions: OrderedDict[str, "Session"] = field(default_factory=OrderedDict)  # by the run's uid

    def hold(self, uid: str, session: "Session") -> "Session":
        """Parallel steps may each make a session; all of them get the first."""
        session = self.sessions.setdefault(uid, session)
        self.sessions.move_to_end(uid)
        if len(self.sessions) > _MOST_SESSIONS:
            self.sessions.popitem(last=False)
        return session
