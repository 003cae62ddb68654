"""A typed method as a tool for agents, in the terms that LangChain and MCP share."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model


class Action:
    """Either library could infer the arguments, but both would drop a misspelt one in silence."""

    def __init__(self, method: Callable[..., Awaitable[BaseModel]]) -> None:
        signature = inspect.signature(method)
        fields: dict[str, Any] = {
            name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in signature.parameters.items()
        }
        self.run = method
        self.name = method.__name__
        self.description = " ".join(str(method.__doc__).split())
        self.arguments = create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)
        self.answer: type[BaseModel] = signature.return_annotation


def error_line(error: Exception) -> str:
    """What the agent is told of a call that cannot be answered."""
    if not isinstance(error, ValidationError):
        return f"Error: {error}"
    faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return f"Error: wrong arguments ({faults}). Mend them and call again."
