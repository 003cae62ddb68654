"""threeq as an MCP server."""

from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from threeq.core import ThreeqError

from .actions import Action, error_line
from .settings import Settings
from .toolbox import Toolbox


async def serve(settings: Settings) -> None:
    """Until standard input ends. Meanwhile the SDK turns anything else that is printed to standard error."""
    server = mcp_server(settings)
    async with stdio_server() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


def mcp_server(settings: Settings) -> Server[Any]:
    actions = {action.name: action for action in Toolbox(settings).actions}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_listing, actions.values())])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in actions:
            raise MCPError(types.INVALID_PARAMS, f"no such tool; there are {', '.join(actions)}")
        return await _answer(actions[call.name], call.arguments or {})

    return Server(
        "threeq",
        version=version("threeq"),
        instructions="Reads the sentiment and opinions that English and Chinese texts state or imply.",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _listing(action: Action) -> types.Tool:
    return types.Tool(
        name=action.name,
        description=action.description,
        input_schema=action.arguments.model_json_schema(),
        output_schema=action.answer.model_json_schema(),
        annotations=types.ToolAnnotations(read_only_hint=True),
    )


async def _answer(action: Action, arguments: dict[str, Any]) -> types.CallToolResult:
    try:
        answer = await action.run(**dict(action.arguments.model_validate(arguments)))
    except (ValidationError, ThreeqError) as error:
        return types.CallToolResult(content=[types.TextContent(text=error_line(error))], is_error=True)
    return types.CallToolResult(
        content=[types.TextContent(text=answer.model_dump_json())],
        structured_content=answer.model_dump(mode="json"),
    )
