"""Other sites, signing in, and the limit on calls."""

import pytest

from booksapi.settings import Settings
from booksapi.web.gate import token_warnings
from booksapi.web.sessions import SESSION_COOKIE
from tests.support.api import Api
from tests.support.callers import TOKENS, bearer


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
    read = api.call("GET", "/api/books", headers)
    assert read.status_code == 200 and "Access-Control-Allow-Origin" not in read.headers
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


def test_calls_without_a_token_are_limited(open_library, tmp_path):
    api = Api(open_library(**TOKENS, public_read=True, calls_per_minute=3), tmp_path)
    assert [
        api.call("GET", "/api/books", headers).status_code
        for headers in [{}, {}, bearer("guess"), {}, bearer("agent-key")]
    ] == [200, 200, 401, 429, 200]
    assert api.call("GET", "/api/books").headers["Retry-After"]


def test_signing_out_ends_that_session_alone_in_every_server(open_library, tmp_path):
    laptop, phone = (Api(open_library(**TOKENS), tmp_path) for _ in range(2))
    for browser in (laptop, phone):
        browser.call("POST", "/sign-in", data={"token": "owner-key"})
    assert laptop.call("GET", "/todos").headers["Cache-Control"] == "no-store"
    cookie = laptop.client.get_cookie(SESSION_COOKIE).value

    def status_of_a_copy():
        other_server = Api(laptop.library, tmp_path)
        other_server.client.set_cookie(SESSION_COOKIE, cookie)
        return other_server.call("GET", "/api/todos").status_code

    assert status_of_a_copy() == 200
    laptop.call("POST", "/sign-out")
    assert status_of_a_copy() == 401 and phone.call("GET", "/api/todos").status_code == 200
    phone.client.set_cookie(SESSION_COOKIE, cookie)
    phone.library.folder.rename(tmp_path / "unmounted")
    assert str(tmp_path) not in str(phone.problem(503, "GET", "/api/books"))
    assert phone.call("POST", "/sign-out").status_code == 503 and not phone.client.get_cookie(SESSION_COOKIE)


def test_after_too_many_wrong_tokens_the_right_one_gets_the_same_answer(open_library, tmp_path):
    api = Api(open_library(**TOKENS, calls_per_minute=3), tmp_path)

    def statuses(token, address="192.0.2.1"):
        sender = {"environ_base": {"REMOTE_ADDR": address}}
        return [
            api.call("GET", "/api/books", bearer(token), **sender).status_code,
            api.call("GET", f"/api/books?token={token}", **sender).status_code,
            api.call("POST", "/sign-in", data={"token": token}, **sender).status_code,
        ]

    assert statuses("guess") == [401, 401, 401]
    assert statuses("guess") == statuses("agent-key") == [429, 429, 429]
    assert statuses("agent-key", address="192.0.2.2") == [200, 200, 303]


def test_a_short_token_is_warned_of_without_being_shown():
    (warning,) = token_warnings(Settings(token="a-long-enough-token", agent_token="pear"))
    assert "BOOKSAPI_AGENT_TOKEN" in warning and "pear" not in warning
