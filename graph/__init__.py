"""deepthink from Python: `think` for the short way, `graph` and `build_graph` for LangGraph's."""

from ..domain.events import Event
from ..domain.notices import UsageError
from ..domain.result import Approval
from ..domain.settings import Settings
from .api import aresume, athink, resume, think
from .result import Result
from .wiring import build_graph, graph

__all__ = [
    "Approval",
    "Event",
    "Result",
    "Settings",
    "UsageError",
    "aresume",
    "athink",
    "build_graph",
    "graph",
    "resume",
    "think",
]
