"""MCP through the SDK's client, by both transports."""

import json
import re

import pytest
from mcp import StdioServerParameters

from booksapi.api.registry import operations
from tests.support.mcp_client import with_client

ASKED = {"book": "the-orchard", "q": "frost|plums", "limit": 1}


def stdio(cli):
    """As `booksapi connect` tells a client to start it."""
    return StdioServerParameters(**json.loads(cli.run("connect", "claude-desktop").stdout)["mcpServers"]["booksapi"])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_client_lists_searches_writes_and_gets_prompts(api, cli, product, transport, mode):
    api.add()

    async def work(client):
        tools = (await client.list_tools()).tools
        listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], ensure_ascii=False)
        hints = {tool.name: tool.annotations for tool in tools}
        assert len(listing) < 14_000 and operations().keys() - hints.keys() == {
            "describe",
            "import_book",
            "remove_book",
            "drop_conversation",
        }
        assert hints["search"].read_only_hint and hints["delete_memory"].destructive_hint
        assert "arc before paging" in client.instructions

        text = (await client.call_tool("search", ASKED)).content[0].text
        assert "total: 2" in text and "[1:2] The frost came on a Tuesday." in text
        rest = json.loads(re.search(r"^next: search\((.*)\)$", text, re.M)[1])
        assert "[2:1] Wasps" in (await client.call_tool("search", rest)).content[0].text

        await client.call_tool("write_memory", {"book": "orchard", "path": "梨.md", "content": "四十棵"})
        assert "> 四十棵" in (await client.call_tool("recall", {"q": "四十"})).content[0].text
        for name, arguments, hint in [
            ("search", {"q": "a", "contxt": 1}, "context"),
            ("remove_book", {}, "The tools are"),
        ]:
            failed = await client.call_tool(name, arguments)
            assert failed.is_error and hint in failed.content[0].text

        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == [
            "investigate",
            "profile",
            "compile",
            "tidy",
        ]
        prompt = await client.get_prompt("investigate", {"book": "the-orchard", "question": "Who {counted}?"})
        assert "Who {counted}?" in prompt.messages[0].content.text

    with_client(stdio(cli) if transport == "stdio" else f"{product.serve().base}/mcp", work, mode=mode)
