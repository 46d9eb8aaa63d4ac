"""The graph."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore

from ..domain.notices import UsageError
from ..domain.settings import Role
from ..nodes.aggregate import aggregate
from ..nodes.approve import approve
from ..nodes.deliberate import deliberate
from ..nodes.explore import explore
from ..nodes.frame import frame
from ..nodes.gate import gate
from ..nodes.report import report
from ..nodes.revise import revise
from ..nodes.runtime.host import Host
from ..nodes.synthesize import synthesize
from .intake import intake
from .routes import after_deliberation, after_explorer_step, onward
from .state import Explorer, ExplorerOutput, GraphOutput, Input, State
from .steps import phase, reporting_upward, sync_and_async, worker

Graph = CompiledStateGraph[State, Any, Input, GraphOutput]
ChatModels = BaseChatModel | Mapping[Role, BaseChatModel]

_PHASES = ["frame", "explore", "aggregate", "approve", "revise", "deliberate", "synthesize", "gate", "report"]


def wire(host: Host) -> StateGraph[State, Any, Input, GraphOutput]:
    explorer = StateGraph(Explorer, output_schema=ExplorerOutput)
    explorer.add_node("explore", worker(explore, host))
    explorer.add_edge(START, "explore")
    explorer.add_conditional_edges("explore", after_explorer_step)

    graph = StateGraph(State, host.policy.context_schema, input_schema=Input, output_schema=GraphOutput)
    graph.add_node("start", sync_and_async(partial(intake, default=host), "start"))
    graph.add_node("explore", reporting_upward(explorer.compile(), "explore"))
    graph.add_node("deliberate", worker(deliberate, host))
    for node in (frame, aggregate, approve, revise, synthesize, gate, report):
        graph.add_node(node.__name__, phase(node, host))

    # Any phase can stop the run, which then goes to the report. A resumed run starts at any phase.
    graph.add_edge(START, "start")
    graph.add_conditional_edges("start", onward, [*_PHASES])
    graph.add_conditional_edges("frame", onward, ["explore", "aggregate", "report"])
    graph.add_edge("explore", "aggregate")
    graph.add_conditional_edges("aggregate", onward, ["approve", "deliberate", "report"])
    graph.add_conditional_edges("approve", onward, ["deliberate", "revise", "explore", "approve", "report"])
    graph.add_conditional_edges("revise", onward, ["approve", "deliberate", "report"])
    graph.add_conditional_edges("deliberate", after_deliberation, ["synthesize", "deliberate"])
    graph.add_conditional_edges("synthesize", onward, ["gate", "report"])
    graph.add_conditional_edges("gate", onward, ["report", "deliberate", "explore"])
    graph.add_edge("report", END)
    return graph


def build_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    store: BaseStore | None = None,
    models: ChatModels | None = None,
    retrievers: Sequence[BaseRetriever] = (),
) -> Graph:
    """With a checkpointer the graph pauses at the user gate; without one it runs unattended.

    `models` is one chat model for every role, or one for each of some roles. `retrievers` are further sources.
    """
    return wire(make_host(models, retrievers)).compile(checkpointer, store=store, name="deepthink")


def make_host(models: ChatModels | None, retrievers: Sequence[BaseRetriever]) -> Host:
    roles: tuple[Role, ...] = get_args(Role)
    by_role = dict.fromkeys(roles, models) if isinstance(models, BaseChatModel) else dict(models or {})
    if unknown := by_role.keys() - roles:
        raise UsageError(f"models: no role {', '.join(sorted(unknown))}; the roles are {', '.join(roles)}.")
    if "frame" in by_role:
        by_role.setdefault("revise", by_role["frame"])
    return Host(by_role, retrievers)


graph = build_graph()
