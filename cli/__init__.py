"""Commands, the terminal display and the MCP server."""
