"""The statements that read and remove books, once each, so that every version of PostgreSQL is asked them."""

import json

from tests.support.epubs import ORCHARD
from tests.support.exports import claude


def test_a_book_is_read_searched_and_removed(api):
    book = api.add()
    assert api.chapters(book) == ORCHARD and api.get("/healthz")["status"] == "ok"
    around = api.get(f"/api/books/{book}/context", ref="2:1", before=1, after=1)
    assert [each["ref"] for each in around["paragraphs"]] == ["1:2", "2:1", "3:1"]
    assert api.get("/api/search", q="frost")["total"] == 1 and api.refs(book, "frost") == ["1:2"]
    api.send("DELETE", f"/api/books/{book}")
    assert api.book_ids() == []


def test_a_chat_keeps_its_speakers(api):
    api.import_file("a.json", json.dumps([claude("Pears", [("user", "Ripe pears?"), ("assistant", "Ripe by May.")])]))
    assert api.refs("chats-claude", "ripe", speaker="assistant") == ["1:2"]
