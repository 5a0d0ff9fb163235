"""The ways in which a request may carry its arguments."""

import pytest

FORM, TEXT = "application/x-www-form-urlencoded", "text/plain"


@pytest.fixture(scope="module")
def orchard(shared_api):
    shared_api.add()
    return shared_api


@pytest.mark.parametrize(
    ("method", "url", "body", "kind"),
    [
        ("GET", "/api/books/orchard/search/?keyword=frost&maxChars=500", None, None),
        ("GET", "/api/books_api?action=search&book_id=The+Orchard&query=frost&within=", None, None),
        ("POST", "/api/search", '{"bookId": "the-orchard", "q": "frost", "order": null}', "application/json"),
        ("POST", "/api/search?q=frost", '{"book": "the-orchard", "q": "frost"}', FORM),
        ("POST", "/api/search", "book=the-orchard&q=frost", FORM),
        ("POST", "/api/books_api", '{"action": "search", "book": "the-orchard", "q": "frost"}', TEXT),
    ],
)
def test_a_first_guess_at_a_call_works(orchard, method, url, body, kind):
    assert orchard.call(method, url, data=body, content_type=kind).json["first"] == "1:2"


@pytest.mark.parametrize(
    ("body", "kind", "content"),
    [
        ("a=b & 梨", TEXT, "a=b & 梨"),
        ('{"content": "梨"}', TEXT, "梨"),
        ('{"pears": 40}', "text/json", '{"pears": 40}'),
        ("content=%E6%A2%A8", FORM, "梨"),
        ("梨".encode("gbk"), "text/plain; charset=gbk", "梨"),
    ],
)
def test_a_note_is_written_at_the_first_try(api, body, kind, content):
    assert api.call("POST", "/api/books/_personal/memory/a.md", data=body, content_type=kind).status_code == 201
    assert api.get("/api/books/_personal/memory/a.md")["content"] == content
