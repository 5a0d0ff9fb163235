"""Other sites, signing in, and the limit on calls."""

import pytest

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
