"""threeq as an MCP server."""

import functools
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from threeq.core import ThreeqError
from threeq.memory import CaseRecord

from .settings import Settings
from .toolbox import Action, Toolbox, describe


def mcp_server(settings: Settings) -> MCPServer[Any]:
    """While it runs over stdio, the SDK turns anything else that is printed to standard error."""
    toolbox = Toolbox(settings)
    if settings.memory is not None:
        # A mistyped folder is for the user to mend, not the agent.
        CaseRecord(settings.memory, read_only=True)
    server: MCPServer[Any] = MCPServer(
        "threeq",
        instructions="Reads the sentiment and opinions that English and Chinese texts state or imply.",
        version=version("threeq"),
        log_level="WARNING",
    )
    for action in toolbox.actions:
        hints = ToolAnnotations(read_only_hint=True)
        server.add_tool(_with_tool_errors(action), description=describe(action), annotations=hints)
    return server


def _with_tool_errors(action: Action) -> Action:
    """Only a ToolError's message reaches the client."""

    @functools.wraps(action)
    async def answer(**arguments: Any) -> BaseModel:
        try:
            return await action(**arguments)
        except ThreeqError as error:
            raise ToolError(str(error)) from error

    return answer
