"""What every reply gets: its headers and a line in the log. It is middleware, since Flask's hooks cost more."""

import logging
import os
import random
import time
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator, get_path_info

REQUEST_ID = "booksapi.request_id"

_log = logging.getLogger("booksapi.requests")
_JSON = ("Content-Type", "application/json; charset=utf-8")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_FOR_AN_ALLOWED_ORIGIN = [
    ("Access-Control-Allow-Headers", "Authorization, Content-Type, Mcp-Protocol-Version, Mcp-Method, Mcp-Name"),
    ("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"),
    ("Vary", "Origin"),
]


def finishing(app: WSGIApplication, allows_origin: Callable[[str], bool]) -> WSGIApplication:
    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started, code = time.perf_counter(), ""
        request_id = environ[REQUEST_ID] = f"{random.getrandbits(32):08x}"

        def start(status: str, own: list[tuple[str, str]], exc_info: Any = None) -> Callable[[bytes], object]:
            nonlocal code
            code = status[:3]
            headers = [*own, ("X-Content-Type-Options", "nosniff"), ("X-Request-Id", request_id)]
            is_document = _JSON not in own  # JSON runs nothing and links to nothing
            if is_document:
                headers.append(("Content-Security-Policy", _POLICY))
            if "token=" in environ.get("QUERY_STRING", "").lower():
                headers.append(("Referrer-Policy", "no-referrer"))
            elif is_document:
                headers.append(("Referrer-Policy", "same-origin"))
            if all(name.lower() != "cache-control" for name, _ in own):
                headers.append(("Cache-Control", "private, no-cache"))
            if (origin := environ.get("HTTP_ORIGIN")) and allows_origin(origin):
                headers += [("Access-Control-Allow-Origin", origin), *_FOR_AN_ALLOWED_ORIGIN]
            return start_response(status, headers, exc_info)

        def log() -> None:
            """Without the query, which may hold a token and says what someone is looking for."""
            elapsed = 1000 * (time.perf_counter() - started)
            os.sched_yield()  # a caller on this machine has often been woken on this core
            path = get_path_info(environ)[:200]
            _log.info("%s %s %r %s %.1f ms", request_id, environ["REQUEST_METHOD"], path, code, elapsed)

        return ClosingIterator(app(environ, start), log)

    return answer
