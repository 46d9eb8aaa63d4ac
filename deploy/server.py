"""What langgraph.production.json serves. Loaded by path, so it imports absolutely."""
# pyright: reportMissingImports=false

from deepthink.graph.auth import key_auth
from deepthink.graph.served import served_graph

# One file for both: aegra serves everybody if its auth fails to load, but does not start without its graph.
auth = key_auth()
graph = served_graph(shows_paths=False)
