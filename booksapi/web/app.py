"""The Flask application."""

import logging
import random
import time
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, g, request
from werkzeug import Response as BaseResponse

from booksapi.errors import BooksApiError
from booksapi.library.core import Library
from booksapi.web.access import Gate
from booksapi.web.agents import add_agent_routes
from booksapi.web.api import add_api
from booksapi.web.arguments import MAX_BODY_BYTES
from booksapi.web.pages import add_pages
from booksapi.web.pages.rendering import error_page
from booksapi.web.replies import as_ours, is_navigation, json_response, problem_response
from booksapi.web.throttle import Throttle
from booksapi.web.visit import Site, site

_log = logging.getLogger("booksapi.requests")
_OF_EVERY_REPLY = [
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
]


def _health() -> Response:
    """Open to anyone, so it names the fault and leaves the particulars to the log."""
    try:
        site().library.check_health()
    except BooksApiError as error:
        logging.getLogger("booksapi").warning("Not healthy: %s", error)
        detail = error.detail if not site().library.settings.token else f"The fault is {error.code.replace('_', ' ')}."
        fault = BooksApiError(
            error.code, detail, error.hint if not site().library.settings.token else "The server's log has more."
        )
        fault.status = 503
        return problem_response(fault)
    return json_response({"status": "ok"})


def _begin() -> None:
    g.started, g.request_id = time.perf_counter(), f"{random.getrandbits(32):08x}"


def _finish(response: Response) -> Response:
    headers = response.headers
    headers.extend([*_OF_EVERY_REPLY, ("X-Request-Id", g.request_id)])
    headers.setdefault("Cache-Control", "private, no-cache")
    if "token" in g.get("common", ()) or b"token=" in request.query_string:
        headers["Referrer-Policy"] = "no-referrer"
    if (origin := request.environ.get("HTTP_ORIGIN")) and site().gate.allows_origin(origin):
        headers.extend(
            {
                "Access-Control-Allow-Origin": origin,
                "Access-Control-Allow-Headers": "Authorization, Content-Type, Mcp-Protocol-Version, Mcp-Method, "
                "Mcp-Name",
                "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
                "Vary": "Origin",
            }
        )
    # Without the query, which may hold a token and says what someone is looking for.
    elapsed = 1000 * (time.perf_counter() - g.started)
    facts = (g.request_id, request.method, request.path[:200], response.status_code, elapsed)
    response.call_on_close(lambda: _log.info("%s %s %r %d %.1f ms", *facts))
    return response


def _failed(error: Exception) -> BaseResponse:
    is_lost_browser = request.url_rule is None and not request.path.startswith("/api") and is_navigation()
    return error_page(as_ours(error)) if request.blueprint or is_lost_browser else problem_response(error)


def _without_prefix(app: WSGIApplication, prefix: str) -> WSGIApplication:
    """Some proxies take the path prefix off, and some leave it on."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return app(environ, start_response)

    return answer if prefix and prefix not in ("/api", "/book") else app


def create_app(library: Library) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.extensions["booksapi"] = Site(library, Gate(library.settings), Throttle(library.settings))
    app.before_request(_begin)
    app.after_request(_finish)
    app.register_error_handler(Exception, _failed)
    app.add_url_rule("/healthz", view_func=_health)
    add_api(app)
    add_agent_routes(app)
    add_pages(app)
    app.wsgi_app = _without_prefix(app.wsgi_app, urlsplit(library.settings.public_url or "").path)  # type: ignore[assignment]
    return app
