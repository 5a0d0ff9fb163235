import json
import random
import socket
from urllib.parse import urlencode

import pytest

from booksapi.api import registry
from tests.support.api import Api
from tests.support.epubs import story, write

FORM, TEXT = "application/x-www-form-urlencoded", "text/plain"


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
def test_a_first_guess_at_a_call_works(api, method, url, body, kind):
    api.add()
    assert api.call(method, url, data=body, content_type=kind).json["first"] == "1:2"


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
def test_an_error_says_what_to_send(api, status, method, url, words):
    api.add()
    api.add(title="The Other")
    problem = api.problem(status, method, url)
    assert words in f"{problem['detail']} {problem['hint']}"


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


def test_replies_are_compact_utf8_and_indented_for_a_browser(api):
    api.add(title="果园")
    assert '"title":"果园"' in api.call("GET", "/api/books").text
    assert '"title": "果园"' in api.call("GET", "/api/books?pretty=true").text


def test_a_stale_api_version_gets_a_notice_and_the_call_still_runs(api):
    assert "notice" not in api.get("/api/books", apiVersion=api.get("/api")["api_version"])
    assert "/api" in api.get("/api/books", api_version="0-old")["notice"]


def test_api_version_changes_by_itself(monkeypatch):
    before = registry.api_version()
    monkeypatch.delitem(registry.operations(), "trace")
    assert registry.api_version.__wrapped__() != before


@pytest.mark.parametrize("filled", [False, True])
def test_describe_is_short_and_every_example_runs(open_library, tmp_path, filled):
    prefix = "https://a-rather-long-name-for-a-tunnel.example.org/my/books"
    api = Api(open_library(token="t", public_url=prefix), tmp_path, {"Authorization": "Bearer t"})
    if filled:
        book = api.add([("一", ["梨花开了。"])], title="A Title of " + "Very " * 12 + "Great Length")
        api.note(book, "人物/看园的人.md", "老吴。")
        api.send("POST", "/api/todos", text="重读第八回")
    described = api.call("GET", "/api")
    assert len(described.text) <= 12_000 and described.json == api.get("/api/books_api")
    assert [each["name"] for each in described.json["operations"]] == list(registry.operations())
    for each in described.json["operations"]:
        example = each["example"]
        body = json.dumps(example["body"]) if isinstance(example["body"], dict) else example["body"]
        assert api.call(example["method"], example["url"].removeprefix(prefix), data=body).status_code in (200, 201), (
            each
        )
        assert not filled or "instead" not in example
        assert api.get("/api", operation=each["name"])["operations"][0]["reply"]["properties"]
    assert api.get("/api/books")["total"] == filled and api.get("/api/todos")["total"] == filled


def test_reading_pages_and_crosses_chapters(api):
    book = api.add()
    first = api.get(f"/api/books/{book}/chapters/blossom", max_chars=1)
    assert [each["ref"] for each in first["paragraphs"]] == ["1:1"] and api.get(first["next"])["next"] is None
    assert api.get(first["links"]["next"])["chapter_title"] == "Windfall" and "previous" not in first["links"]
    around = api.get(f"/api/books/{book}/context", ref="2:1", before=1, after=0)
    assert [each["ref"] for each in around["paragraphs"]] == ["1:2", "2:1"]
    assert [each["title"] for each in around["chapters"]] == ["Blossom", "Windfall"]
    assert [[each["ref"] for each in api.get(around["links"][way])["paragraphs"]] for way in ("before", "after")] == [
        ["1:1"],
        ["3:1"],
    ]
    cut = api.every("paragraphs", f"/api/books/{book}/context", ref="1:1", after=2, max_chars=1)
    assert [each["ref"] for each in cut] == ["1:1", "1:2", "2:1"]


def test_a_chapter_that_is_a_mere_number_is_named_with_its_part(api):
    api.import_file("a.md", "# Spring\n## I\nRain.\n# Autumn\n## I\nFrost.")
    assert "2 (Spring, I), 4 (Autumn, I)" in api.problem(400, "GET", "/api/books/a/chapters/chapter 1")["detail"]
    assert api.search("a", "frost")["hits"][0]["part"] == "Autumn"


def test_lists_filter_and_page(api):
    api.add(
        [("第一回 梨", ["一"]), ("第二回 桃", ["二"]), ("第十二回 梨园", ["三"])],
        title="果園記",
        metadata="<dc:creator>Ida</dc:creator>",
    )
    api.add()
    assert [[book["id"] for book in api.get("/api/books", q=q)["books"]] for q in ("果园", "IDA")] == [
        ["guo-yuan-ji"]
    ] * 2
    assert len(api.every("books", "/api/books", limit=1)) == 2
    assert [
        [each["chapter"] for each in api.every("chapters", "/api/books/果园/toc", q=q, limit=1)]
        for q in ("梨", "第2回", "桃|园")
    ] == [[1, 3], [2], [2, 3]]


def test_unescaped_chinese_in_a_url_and_a_long_request_line(product, tmp_path):
    product.serve(write(tmp_path / "a.epub", story([("一", ["梨花开了。"])], title="果园")))
    for target in ["/api/books/果园/search?q=梨花", "/api/search?" + urlencode({"q": "梨花|" + "长" * 850})]:
        with socket.create_connection(("127.0.0.1", product.port), 10) as wire:
            wire.sendall(f"GET {target} HTTP/1.0\r\n\r\n".encode())
            assert "梨花开了" in wire.makefile("rb").read().decode()
