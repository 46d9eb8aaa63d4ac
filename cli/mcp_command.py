"""`mcp`: the server, if its extra is installed."""

from importlib.util import find_spec

from ..domain.notices import UsageError
from .arguments import Arguments
from .project import Project


def serve(arguments: Arguments) -> int:
    project = Project(arguments.settings)
    if find_spec("mcp") is None:
        raise UsageError('The MCP server needs the mcp extra: in deepthink\'s folder, run `pip install ".[mcp]"`.')
    from .mcp_server import build_server

    build_server(project).run("stdio")
    return 0
