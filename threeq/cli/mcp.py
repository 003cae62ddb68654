"""`threeq mcp`: the agent tools over standard input and output."""

from ..settings import Settings
from .options import with_settings


@with_settings()
def mcp(settings: Settings) -> None:
    """Serve analyze_sentiment, extract_quads and, with --memory, recall_cases to an MCP client.

    Quads are always on offer, with or without --quads. Nothing is written to the memory.
    """
    import asyncio

    from ..mcp_server import serve

    asyncio.run(serve(settings))
