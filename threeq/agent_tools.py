"""threeq as LangChain tools."""

import asyncio
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from threeq.chains import Workers
from threeq.core import ThreeqError

from .actions import Action, error_line
from .analyzing.checks import settings_from
from .toolbox import Toolbox


def tools(**options: Any) -> list[BaseTool]:
    """`analyze_sentiment`, `extract_quads` and, given a `memory`, `recall_cases`. None writes anything.

    The options are those of `Analyzer`. They are checked at once, and each model loads on its first use.

        create_agent(model, tools=threeq.tools())
    """
    return [_as_tool(action) for action in Toolbox(settings_from(options)).actions]


def _as_tool(action: Action) -> BaseTool:
    async def answer(*args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            return (await action.run(*args, **kwargs)).model_dump(mode="json")
        except ThreeqError as error:
            raise ToolException(error_line(error)) from error

    def answer_blocking(*args: Any, **kwargs: Any) -> dict[str, Any]:
        # In a thread, since the caller's own may be running an event loop, as a notebook's does.
        return Workers(1).submit(lambda: asyncio.run(answer(*args, **kwargs))).result()

    return StructuredTool(
        name=action.name,
        description=action.description,
        args_schema=action.arguments,
        func=answer_blocking,
        coroutine=answer,
        handle_tool_error=True,
        handle_validation_error=error_line,
    )
