"""What langgraph.json serves: the graph for Studio on one's own machine. Loaded by path, so it imports absolutely."""
# pyright: reportMissingImports=false

from deepthink.graph.served import served_graph

graph = served_graph(shows_paths=True)
