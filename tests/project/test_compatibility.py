"""Library folders that other releases wrote."""

import shutil
from pathlib import Path

import pytest

from booksapi.errors import Conflict
from tests.support.api import Api
from tests.support.epubs import write


def test_a_library_of_the_first_format_opens_whole(open_library, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "library")
    api = Api(open_library(), tmp_path)
    assert [book["id"] for book in api.get("/api/books")["books"]] == ["chats-claude", "guo-yuan", "the-orchard"]
    assert api.refs("the-orchard", "frost") == ["1:2"] and api.refs("guo-yuan", "梨花") == ["1:1"]
    assert api.search("chats-claude", "september")["hits"][0]["speaker"] == "assistant"
    assert api.get("/api/books/the-orchard/toc", q="harvest")["chapters"][0]["digest"]["model"] == "example"
    assert all(book["added"] and book["source_name"] for book in api.get("/api/books")["books"])
    first = api.get("/api/books/the-orchard/memory-history", path="人物/Ida.md")["changes"][-1]["revision"]
    assert api.get("/api/books/the-orchard/memory/人物/Ida.md", revision=first)["content"] == "A grower."
    assert api.get("/api/todos")["todos"][0]["due"] == "2027-01-05" and api.add(title="Gone") == "gone"


def test_a_library_from_a_newer_release_is_refused_untouched(open_library, tmp_path):
    marker = write(tmp_path / "library/library.json", '{"format": 999, "id": "x"}')
    with pytest.raises(Conflict, match="Upgrade"):
        open_library(take_over=True)
    assert list(marker.parent.iterdir()) == [marker]
