"""The graph's channels, and its narrow input and output."""

from collections.abc import Sequence
from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.graph import add_messages
from typing_extensions import TypedDict

from ..domain.attachments import SentDocument
from ..domain.notices import Notice, Stop
from ..domain.result import Output
from ..domain.state import Deliberation, Exploration, RunInfo, RunState
from ..domain.text import storable
from ..domain.updates import merge_calls, merge_deliberations, merge_explorations, merge_notices
from ..domain.usage import Call
from ..nodes.explore import Assignment

Explorations = Annotated[list[Exploration], merge_explorations]
Calls = Annotated[list[Call], merge_calls]
Notices = Annotated[list[Notice], merge_notices]


class _EphemeralText(EphemeralValue[Any]):
    """The input is checkpointed before any node can clean it, and PostgreSQL refuses text with a NUL."""

    def update(self, values: Sequence[Any]) -> bool:
        return super().update([storable(value) if isinstance(value, str) else value for value in values])


class Input(TypedDict, total=False):
    """A question, as such or as the last chat message; or `resume`, to go on with a run that ended early."""

    question: str
    messages: list[AnyMessage]
    documents: list[SentDocument]
    resume: bool | dict[str, Any]  # {"answer": ...} also answers the user gate


class GraphOutput(Output):
    messages: Annotated[list[AnyMessage], add_messages]


class State(RunState, GraphOutput):
    # The input is gone after one step, so that a later input on the thread never finds it.
    question: Annotated[str, _EphemeralText]
    documents: Annotated[list[SentDocument], EphemeralValue]
    resume: Annotated[bool | dict[str, Any], EphemeralValue]

    # Parallel steps write these.
    explorations: Explorations
    deliberations: Annotated[list[Deliberation], merge_deliberations]
    calls: Calls
    notices: Notices
    stop: Annotated[Stop | None, lambda _, new: new]


class ExplorerOutput(TypedDict):
    explorations: Explorations
    calls: Calls
    notices: Notices
    stop: Stop | None


class Explorer(ExplorerOutput):
    run: RunInfo
    settings: dict[str, Any]
    assignment: Assignment
