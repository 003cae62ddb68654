"""threeq as LangChain tools."""

import asyncio
import inspect
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from threeq.chains import Workers
from threeq.core import ThreeqError

from .analyzing.checks import settings_from
from .toolbox import Action, Toolbox, describe


def tools(**options: Any) -> list[BaseTool]:
    """`analyze_sentiment`, `extract_quads` and, given a `memory`, `recall_cases`. None writes anything.

    The options are those of `Analyzer`. They are checked at once, and each model loads on its first use.

        create_agent(model, tools=threeq.tools())
    """
    return [_as_tool(action) for action in Toolbox(settings_from(options)).actions]


def _as_tool(action: Action) -> BaseTool:
    async def answer(*args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            return (await action(*args, **kwargs)).model_dump(mode="json")
        except ThreeqError as error:
            raise ToolException(f"Error: {error}") from error

    def answer_blocking(*args: Any, **kwargs: Any) -> dict[str, Any]:
        # In a thread, since the caller's own may be running an event loop, as a notebook's does.
        return Workers(1).submit(lambda: asyncio.run(answer(*args, **kwargs))).result()

    return StructuredTool(
        name=action.__name__,
        description=describe(action),
        args_schema=_arguments(action),
        func=answer_blocking,
        coroutine=answer,
        handle_tool_error=True,
        handle_validation_error=_explain,
    )


def _arguments(action: Action) -> type[BaseModel]:
    """LangChain's own inferred schema would drop a misspelt argument in silence."""
    parameters: dict[str, Any] = {
        name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(action).parameters.items()
    }
    return create_model(action.__name__, __config__=ConfigDict(extra="forbid"), **parameters)


def _explain(error: Exception) -> str:
    assert isinstance(error, ValidationError)
    faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return f"Error: wrong arguments ({faults}). Mend them and call again."
