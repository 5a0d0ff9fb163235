import json

import pytest

from booksapi.api.registry import operations
from booksapi.errors import BadRequest
from booksapi.settings import load_settings
from tests.support.api import Api
from tests.support.exports import claude

# Stated here and not taken from the code, so that a new operation fails until someone has decided on it.
PUBLIC = {
    "describe",
    "list_books",
    "get_book",
    "get_toc",
    "search",
    "trace",
    "check_quote",
    "read_chapter",
    "read_context",
    "list_memory",
    "read_memory",
    "recall",
}
AGENT = PUBLIC | {"memory_history", "check_memory", "write_memory", "edit_memory", "delete_memory"}
FULL = AGENT | {"list_todos", "add_todo", "update_todo", "import_book", "remove_book"}
TOKENS = {"token": "owner-key", "agent_token": "agent-key"}
SOUND = {
    "q": "frost",
    "text": "frost",
    "path": "a.md",
    "ref": "1:1",
    "chapter": 1,
    "content": "x",
    "id": "x",
    "filename": "x",
}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def arguments(name, book):
    fields = operations()[name].parameters.model_fields
    return {
        key: value
        for key, value in (SOUND | {"book": book}).items()
        if key in fields and (key == "book" or fields[key].is_required())
    }


def over_mcp(api, method, query="", **parameters):
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    return api.call("POST", f"/mcp{query}", {"Accept": "application/json, text/event-stream"}, json=body)


@pytest.mark.parametrize(
    ("settings", "headers", "query", "allowed"),
    [
        ({}, {}, "", FULL),
        ({}, {"Host": "books.example.org"}, "", set()),
        ({}, {"Host": "127.0.0.1.example.org"}, "", set()),
        ({}, {"X-Forwarded-For": "127.0.0.1"}, "", set()),
        (TOKENS, {}, "", set()),
        (TOKENS, bearer("owner-key") | {"Host": "books.example.org"}, "", FULL),
        (TOKENS, bearer("agent-key"), "", AGENT),
        (TOKENS, bearer(""), "", set()),
        (TOKENS, {}, "?token=agent-key", AGENT),
        (TOKENS, {}, "?token=owner-key", set()),
        (TOKENS | {"public_read": True}, {}, "", PUBLIC),
        (TOKENS | {"public_read": True}, bearer("wrong"), "", set()),
    ],
)
def test_every_operation_under_every_kind_of_caller(open_library, tmp_path, settings, headers, query, allowed):
    api = Api(open_library(**settings), tmp_path, headers)
    book = api.add()
    assert operations().keys() == FULL
    pages = [
        "/",
        f"/book/{book}",
        f"/book/{book}/1",
        "/search?q=frost",
        "/operations",
        "/llms.txt",
        "/openapi.json",
        f"/book/{book}/notes",
    ]
    assert {
        api.call("GET", page + query.replace("?", "&" if "?" in page else "?")).status_code == 200 for page in pages
    } == {bool(allowed)}
    assert (api.call("GET", f"/todos{query}").status_code == 200) == (allowed == FULL)
    listed = over_mcp(api, "tools/list", query)
    tools = {tool["name"] for tool in listed.json["result"]["tools"]} if allowed else set()
    assert tools == allowed - {"describe", "import_book", "remove_book"} and (listed.status_code == 200) == bool(
        allowed
    )
    for name, operation in operations().items():
        given = arguments(name, book)
        routed = api.call(
            operation.method, operation.path.format_map(given) + query, json={} if operation.takes_upload else given
        )
        by_name = api.call("POST", f"/api/books_api{query}", json=given | {"action": name})
        assert [each.status_code in (401, 403) for each in (routed, by_name)] == [name not in allowed] * 2, name
        if allowed and name not in tools:
            assert over_mcp(api, "tools/call", query, name=name, arguments=given).json["result"]["isError"]
    assert api.call("GET", "/healthz").status_code == 200


@pytest.mark.parametrize("headers", [bearer("agent-key"), {}], ids=["agent", "public"])
def test_what_is_private_shows_nowhere(open_library, tmp_path, headers):
    library = open_library(**TOKENS, public_read=True)
    owner, other = Api(library, tmp_path, bearer("owner-key")), Api(library, tmp_path, headers)
    book = owner.add()
    owner.import_file("a.json", json.dumps([claude("Zebra frost", [("user", "Zebra frost, zebra.")])]))
    owner.note(book, "a.md", "[[hush]] “a frost” [@chats-claude/1:1]")
    for private in ("_personal", "chats-claude"):
        owner.note(private, "hush.md", "---\naliases: [frost]\n---\nZebra frost [[a]]")
    owner.send("POST", "/api/todos", text="Zebra frost")
    owner.search("chats-claude", "frost")
    calls = [
        (name, arguments(name, asked))
        for name in sorted(AGENT - {"delete_memory"})
        for asked in (book, "chats-claude", "chats", "_personal")
    ]
    calls += [(name, {"q": q}) for name in ("search", "recall") for q in ("frost", "zebro", "@hush", "frost bite")]
    for name, given in calls:
        said = other.call("POST", "/api/books_api", json=given | {"action": name}).text.replace("chats-claude/1:1", "")
        hidden = [
            "Zebra",
            "zebra",
            "hush.md",
            'conversations"',
            *(["chats-claude"] if "chats-claude" not in json.dumps(given) and name != "check_memory" else []),
        ]
        assert not any(word in said for word in hidden), (name, given, said)
    for page in [
        "/",
        "/search?q=frost",
        "/book/chats-claude/1",
        "/book/chats-claude/cover",
        f"/book/{book}/notes/a.md",
        f"/book/{book}/notes",
    ]:
        assert "Zebra" not in other.call("GET", page).text and "hush.md" not in other.call("GET", page).text.replace(
            "path=hush.md", ""
        )
    assert other.get("/api/search", q="frost")["total"] == other.get("/api/books")["total"] == 1


def test_the_public_cannot_read_an_old_revision(open_library, tmp_path):
    library = open_library(**TOKENS, public_read=True)
    owner = Api(library, tmp_path, bearer("owner-key"))
    old = owner.note(book := owner.add(), "a.md", "First.")["revision"]
    owner.note(book, "a.md", "Second.", mode="replace")
    Api(library, tmp_path).problem(401, "GET", f"/api/books/{book}/memory/a.md?revision={old}")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_page_on_another_site_can_neither_write_nor_read(api, headers):
    body = {"action": "write_memory", "book": "_personal", "path": "a.md", "content": "x"}
    for url in ["/api/books_api", "/api/books/_personal/memory/a.md", "/book/_personal/notes", "/todos", "/", "/mcp"]:
        assert api.call("POST", url, headers, data=body).status_code == 403, url
    assert "Access-Control-Allow-Origin" not in api.call("GET", "/api/books", headers).headers
    assert api.call("POST", "/api/books_api", {"Origin": "http://localhost"}, data=body).status_code == 201


def test_a_configured_site_may_call(open_library, tmp_path):
    api = Api(open_library(**TOKENS, cors_origins="https://a.example"), tmp_path, {"Origin": "https://a.example"})
    assert api.call("OPTIONS", "/api/todos").headers["Access-Control-Allow-Origin"] == "https://a.example"
    assert api.call("POST", "/api/todos", bearer("owner-key"), json={"text": "x"}).status_code == 200


def test_signing_in(open_library, tmp_path):
    api = Api(open_library(**TOKENS), tmp_path)
    assert api.call("GET", "/todos").location == "/sign-in?then=%2Ftodos"
    assert api.call("POST", "/sign-in", data={"token": "wrong"}).status_code == 401
    signed = api.call("POST", "/sign-in?then=//other.example", data={"token": "owner-key"})
    assert (
        signed.location == "/"
        and "HttpOnly" in signed.headers["Set-Cookie"]
        and "owner-key" not in signed.headers["Set-Cookie"]
    )
    assert api.call("GET", "/todos").status_code == 200
    api.call("POST", "/sign-out")
    assert api.call("GET", "/api/todos").status_code == 401


def test_links_carry_a_token_from_the_url_and_the_log_never_does(product):
    product.settings |= TOKENS
    status, reply, headers = product.serve("--samples").call("GET", "/api/books?limit=1&token=agent-key")
    assert (status, headers["Referrer-Policy"]) == (200, "no-referrer") and product.get(reply["next"])["books"]
    product.stop()
    assert f"{headers['X-Request-Id']} GET '/api/books' 200" in product.log and "-key" not in product.log


def test_calls_without_a_token_are_limited(open_library, tmp_path):
    api = Api(open_library(**TOKENS, public_read=True, calls_per_minute=3), tmp_path)
    assert [
        api.call("GET", "/api/books", headers).status_code
        for headers in [{}, {}, bearer("guess"), {}, bearer("agent-key")]
    ] == [200, 200, 401, 429, 200]
    assert api.call("GET", "/api/books").headers["Retry-After"]


@pytest.mark.parametrize(
    ("name", "value"), [("AGENT_TOKEN", "a"), ("PUBLIC_READ", "true"), ("PUBLIC_URL", "https://a.example")]
)
def test_opening_up_needs_the_token(monkeypatch, name, value):
    monkeypatch.setenv(f"BOOKSAPI_{name}", value)
    with pytest.raises(BadRequest, match="needs BOOKSAPI_TOKEN"):
        load_settings()


def test_a_move_does_not_reveal_a_private_path(open_library, tmp_path):
    library = open_library(**TOKENS)
    owner, agent = (Api(library, tmp_path, bearer(key)) for key in TOKENS.values())
    owner.note("_personal", "health/diary.md", "Private.")
    agent.note(book := owner.add(), "a.md", "[[diary]]")
    agent.send("PATCH", f"/api/books/{book}/memory/a.md", new_path="diary.md")
    assert agent.get(f"/api/books/{book}/memory/diary.md")["content"] == "[[diary]]"
