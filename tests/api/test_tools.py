"""Replies as the text of a tool."""

from booksapi.api.dispatch import Caller
from booksapi.api.registry import operations
from booksapi.api.render.tools import run_tool, tokens_in


def test_a_tool_s_reply_fits_the_limit_on_tokens(api):
    book = api.add([("一", ["梨花开了又落。" * 100] * 100)], language="zh")
    _, text = run_tool(
        Caller(api.library), operations()["read_chapter"], {"book": book, "chapter": 1, "max_chars": 40_000}
    )
    assert 10_000 < tokens_in(text) < 25_000 and "next: read_chapter(" in text
