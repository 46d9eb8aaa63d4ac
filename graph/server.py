"""The graph that a LangGraph server serves. It is loaded by path, so it imports absolutely."""

from deepthink.graph.policy import OperatorFirst
from deepthink.graph.wiring import wire
from deepthink.nodes.runtime.host import Host

graph = wire(Host(policy=OperatorFirst())).compile(name="deepthink")
