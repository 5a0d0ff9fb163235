"""Streamable HTTP as a WSGI application. It keeps no sessions, so any worker can answer any request."""

import io
from functools import cache
from typing import Any

from a2wsgi import ASGIMiddleware
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from werkzeug import Response

from booksapi.api.dispatch import Caller
from booksapi.mcp.server import server_for


async def _answer(scope: Any, receive: Any, send: Any) -> None:
    environ = scope["wsgi_environ"]
    # One for each request, because WSGI has no lifespan to run it in.
    manager = StreamableHTTPSessionManager(
        server_for(environ["booksapi.caller"]),
        json_response=True,
        stateless=True,
        max_request_body_size=1 + int(environ["CONTENT_LENGTH"]),
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


@cache
def _application() -> Any:
    return ASGIMiddleware(_answer)


def answer(caller: Caller, environ: dict[str, Any], body: bytes) -> Response:
    """Answer one request. The body is passed whole, since the adapter cannot read a chunked one."""
    passed_on = environ | {"booksapi.caller": caller, "wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    passed_on.pop("HTTP_TRANSFER_ENCODING", None)
    return Response.from_app(_application(), passed_on, buffered=True)
