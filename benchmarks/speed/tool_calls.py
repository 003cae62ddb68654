"""The time of one warm call to each tool, in process and over MCP."""

import asyncio
import os
import time
from collections.abc import Iterator, Sequence
from statistics import median

from langchain_core.tools import BaseTool
from mcp import Client, StdioServerParameters

from threeq.core import ThreeqError

from .clocks import Timing, seconds
from .commands import THREEQ


def tool_calls(tools: Sequence[BaseTool], texts: list[str]) -> Iterator[Timing]:
    for index, tool in enumerate(tools):
        # The tools share a cache of encodings, so each gets texts of its own.
        calls = [{"text": text} for text in texts[index :: len(tools)]]
        yield Timing(f"LangChain tool {tool.name}", "ms", 1000 * seconds(tool.invoke, calls))
        yield Timing(f"MCP tool {tool.name}", "ms", 1000 * asyncio.run(_over_mcp(tool.name, calls)))


async def _over_mcp(name: str, calls: list[dict[str, str]]) -> float:
    times = []
    async with Client(
        StdioServerParameters(command=THREEQ[0], args=[*THREEQ[1:], "mcp"], env=dict(os.environ))
    ) as client:
        for arguments in calls:
            started = time.perf_counter()
            if (await client.call_tool(name, arguments)).is_error:
                raise ThreeqError(f"the MCP tool {name} failed, so it cannot be timed.")
            times.append(time.perf_counter() - started)
    return median(times)
