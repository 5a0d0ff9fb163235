"""What every operation does with a wrong call."""

import json
import random

import pytest

from booksapi.api import registry


@pytest.fixture(scope="module")
def two_books(shared_api):
    shared_api.add()
    shared_api.add(title="The Other")
    return shared_api


@pytest.mark.parametrize(
    ("status", "method", "url", "words"),
    [
        (400, "GET", "/api/search?q=a&contxt=5", "Did you mean context?"),
        (400, "GET", "/api/search?q=a&query=b", "both"),
        (400, "GET", "/api/books/the-orchard/toc?book=other", "both"),
        (400, "GET", "/api/search", "needs q"),
        (400, "GET", "/api/search?q=a&limit=101", "100"),
        (400, "GET", "/api/search?q=a&order=best", "relevance"),
        (400, "GET", "/api/search?q=%C0%E6", "UTF-8"),
        (400, "GET", "/api/search?q=a&to_chapter=1", "book"),
        (400, "GET", "/api/books/the/toc", "the-other (The Other)"),
        (400, "GET", "/api/books/the-orchard/chapters/i", "2 (Windfall), 3 (Cider)"),
        (400, "GET", "/api/books/the-orchard/context?ref=x", "197:12"),
        (400, "GET", "/api/books/the-orchard/chapters/3?to_chapter=2", "to_chapter"),
        (404, "GET", "/api/books/orchid/toc", "the-orchard"),
        (404, "GET", "/api/books/the-orchard/chapters/9", "1 to 3"),
        (404, "GET", "/api/books/the-orchard/context?ref=1:3", "2 paragraphs"),
        (404, "GET", "/api/books_api?action=serch", "Did you mean search?"),
        (404, "GET", "/api/nothing", "/api"),
        (405, "GET", "/api/books_api?action=write_memory", "POST"),
        (405, "DELETE", "/api/search", "GET"),
    ],
)
def test_an_error_says_what_to_send(two_books, status, method, url, words):
    problem = two_books.problem(status, method, url)
    assert words in f"{problem['detail']} {problem['hint']}"


@pytest.mark.slow
def test_no_input_is_a_server_error(api):
    book, rng = api.add(), random.Random(1)
    api.note(book, "a.md", "Pears.")
    odd = [
        "",
        " ",
        "\0",
        "\ud800",
        "'; --",
        "%",
        "\\",
        '"',
        "*",
        "a & !(b:*)",
        "😀",
        "长" * 3000,
        "9" * 5000,
        "-1",
        "1:1",
        "²",
        "..",
        "a.md",
        "x/" * 300,
    ]
    odd += [
        0,
        1,
        -1,
        10**30,
        1.5,
        float("nan"),
        True,
        None,
        [],
        ["a"],
        {"a": {"b": 1}},
        {"": None},
        "2026-13",
        "0001",
        "9999",
    ]
    sound = {
        "book": book,
        "q": "frost",
        "text": "frost",
        "path": "a.md",
        "ref": "1:1",
        "chapter": 1,
        "content": "x",
        "id": "a",
    }
    for operation in registry.operations().values():
        fields = operation.parameters.model_fields
        for name in [] if operation.name == "remove_book" else fields:
            for value in rng.sample(odd, 14):
                body = {
                    key: sound[key] for key in sound if key in fields and (fields[key].is_required() or key == "book")
                }
                data = json.dumps(body | {name: value, "action": operation.name})
                response = api.call("POST", "/api/books_api", data=data)
                assert response.status_code < 500 and response.json["api_version"], (operation.name, name, value)
    for data in ["{", "[1]", "{" * 9999, b"\xff", '{"action": {}}']:
        assert api.call("POST", "/api/books_api", data=data).status_code in (200, 400, 404)


def test_a_stale_api_version_gets_a_notice_and_the_call_still_runs(api):
    assert "notice" not in api.get("/api/books", apiVersion=api.get("/api")["api_version"])
    assert "/api" in api.get("/api/books", api_version="0-old")["notice"]


def test_api_version_changes_by_itself(monkeypatch):
    before = registry.api_version()
    fewer = {name: each for name, each in registry.operations().items() if name != "trace"}
    monkeypatch.setattr(registry, "operations", lambda: fewer)
    assert registry.api_version.__wrapped__() != before
