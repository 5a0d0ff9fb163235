"""The package as a Python library."""

import json
import re

import pytest

import booksapi
from tests.support.mcp_client import with_client

ASKED = {"book": "the-orchard", "q": "frost|plums", "limit": 1}


def test_every_door_gives_the_same_answer(api, cli, product, database_url):
    def answer(reply):
        return {key: reply[key] for key in ("total", "first", "last", "terms", "hits")}

    api.add()
    http = product.serve().get("/api/search", **ASKED)
    command = json.loads(cli.run("search", ASKED["q"], "--book", ASKED["book"], "--limit", 1, "--json").stdout)
    with booksapi.Library(product.library, database_url=database_url) as library:
        python = library.search(**ASKED)
        assert (
            library.call(python["next"]["operation"], **python["next"]["arguments"])["hits"]
            == product.get(http["next"])["hits"]
        )
        with pytest.raises(booksapi.BooksApiError) as raised:
            library.call("get_book", book="nothing")
    assert answer(http) == answer(command) == answer(python) and raised.value.code == "book_not_found"
    text = with_client(f"{product.base}/mcp", lambda client: client.call_tool("search", ASKED)).content[0].text
    assert "\n".join(re.findall(r"^\[\d+:\d+\] (.*)", text, re.M)) == http["hits"][0]["text"]
