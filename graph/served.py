"""The graph as a server runs it. Every route of every server ends in these methods, so the guards are here."""

import gc
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateUpdate

from ..domain.notices import UsageError
from ..nodes.runtime.host import Host
from .policy import OperatorFirst
from .state import GraphOutput, Input, State
from .wiring import wire

_READ_ONLY = "A run's state cannot be edited on a server; send a question, an answer to the user gate or `resume`."
_FORK = "__copy__"  # Studio's "re-run from here"
_CHATTY_LIBRARIES = ("httpx", "httpx2", "primp", "ddgs", "arxiv", "trafilatura")  # they log addresses and queries


class ServedGraph(CompiledStateGraph[State, Any, Input, GraphOutput]):
    async def astream(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        if isinstance(input, Command) and (input.update or input.goto):
            raise UsageError(_READ_ONLY)
        configurable = (config or {}).get("configurable", {})
        checkpointer = configurable.get("__pregel_checkpointer", self.checkpointer)
        if config and isinstance(checkpointer, BaseCheckpointSaver):
            options["durability"] = "sync"  # so that no paid step is lost with an instance
            if await _has_begun(checkpointer, configurable):
                # A server that takes a run over sends its input again: the question would be asked anew,
                # and an answer would be taken for the next time that the user gate asks.
                latest = {key: value for key, value in configurable.items() if not key.startswith("checkpoint")}
                input, config = None, {**config, "configurable": latest}
        async with aclosing(super().astream(input, config, **options)) as chunks:  # pyright: ignore[reportArgumentType]
            async for chunk in chunks:
                yield chunk

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        """A thread may be forked, or closed as Agent Inbox does, but given no values."""
        if any(update[0] or update[1] not in (_FORK, END) for updates in supersteps for update in updates):
            raise UsageError(_READ_ONLY)
        return await super().abulk_update_state(config, supersteps)


def served_graph(*, shows_paths: bool) -> ServedGraph:
    for name in _CHATTY_LIBRARIES:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    compiled = wire(Host(policy=OperatorFirst(shows_paths=shows_paths))).compile(name="deepthink")
    gc.freeze()  # or each full collection walks the server's libraries again, while every run waits
    return ServedGraph(**{name: value for name, value in vars(compiled).items() if name != "__orig_class__"})


async def _has_begun(checkpointer: BaseCheckpointSaver[Any], configurable: dict[str, Any]) -> bool:
    """Whether the thread's latest checkpoint was written by this very run of the server's."""
    if not (run_id := configurable.get("run_id")):
        return False
    latest = await checkpointer.aget_tuple(
        {"configurable": {"thread_id": configurable["thread_id"], "checkpoint_ns": ""}}
    )
    return latest is not None and str(latest.metadata.get("run_id")) == str(run_id)
