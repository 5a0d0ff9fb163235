"""The Flask application."""

import logging
import secrets
import time

from flask import Flask, Response, g, request

from booksapi.errors import BooksApiError
from booksapi.library.core import Library
from booksapi.web.access import Gate
from booksapi.web.agents import add_agent_routes
from booksapi.web.api import add_api
from booksapi.web.arguments import MAX_BODY_BYTES
from booksapi.web.replies import json_response, problem_response
from booksapi.web.throttle import Throttle
from booksapi.web.visit import Site, site

_log = logging.getLogger("booksapi.requests")
_OF_EVERY_REPLY = [
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    ("Cache-Control", "no-store"),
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
    g.started, g.request_id = time.perf_counter(), secrets.token_hex(4)


def _finish(response: Response) -> Response:
    headers = response.headers
    headers.extend([*(pair for pair in _OF_EVERY_REPLY if pair[0] not in headers), ("X-Request-Id", g.request_id)])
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


def create_app(library: Library) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.extensions["booksapi"] = Site(library, Gate(library.settings), Throttle(library.settings))
    app.before_request(_begin)
    app.after_request(_finish)
    app.register_error_handler(Exception, problem_response)
    app.add_url_rule("/healthz", view_func=_health)
    add_api(app)
    add_agent_routes(app)
    return app
