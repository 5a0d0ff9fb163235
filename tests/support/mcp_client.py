"""The SDK's MCP client."""

import anyio
from mcp import Client


def with_client(server, work, **options):
    """Connect to a URL or start a stdio server, and return what `work(client)` gives."""

    async def connect():
        async with Client(server, **options) as client:
            return await work(client)

    return anyio.run(connect)
