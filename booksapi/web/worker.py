"""gunicorn's threaded worker, changed so that a slow or idle client holds up no other.

For each change, tests/web/test_worker.py shows what gunicorn's own worker fails at.
"""

import json
import os
import re
import selectors
import socket
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any

from gunicorn.http.errors import LimitRequestLine
from gunicorn.workers.gthread import TConn, ThreadWorker

from booksapi.api.dispatch import envelope

# How long a client may take to send a short request, or to close its end after the reply.
PATIENCE_SECONDS = 20
# A request up to this size has arrived whole before it is given a thread.
_SHORT_REQUEST_BYTES = 48_000
_DISCARDED_AT_ONCE_BYTES = 1 << 20
_STREAMING_HEADER = re.compile(rb"\r\n(?:expect|transfer-encoding):", re.IGNORECASE)
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d{1,12})\r\n", re.IGNORECASE)


class _Progress(Enum):
    """How much of a request has arrived."""

    NOTHING = auto()
    PART = auto()
    WHOLE = auto()
    STREAM = auto()  # it cannot be waited for: it is long or malformed, or its body is sent only when asked for
    CLOSED = auto()  # the client has gone


def _classify(received: bytes) -> _Progress:
    """Tell from a request's first bytes whether it has all arrived."""
    head, blank_line, body = received.partition(b"\r\n\r\n")
    if not blank_line:
        is_malformed = b"\n\n" in received or not received[:1].isalpha()
        return _Progress.STREAM if is_malformed or len(received) >= _SHORT_REQUEST_BYTES else _Progress.PART
    length_header = _CONTENT_LENGTH.search(head + b"\r\n")
    body_length = int(length_header[1]) if length_header else 0
    if _STREAMING_HEADER.search(head) or len(head) + len(blank_line) + body_length > _SHORT_REQUEST_BYTES:
        return _Progress.STREAM
    return _Progress.WHOLE if len(body) >= body_length else _Progress.PART


def _peek(client: socket.socket, expected_bytes: int = 1) -> _Progress:
    """Look at what a client has sent, and leave it for gunicorn to read.

    After part of a request, the socket is set to count as readable only once it has more. So if it is readable and
    has fewer than `expected_bytes`, the client has gone.
    """
    try:
        received = client.recv(_SHORT_REQUEST_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        return _Progress.NOTHING
    except OSError:
        return _Progress.CLOSED
    if len(received) < expected_bytes:
        return _Progress.CLOSED
    arrival = _classify(received)
    if arrival is _Progress.PART:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, len(received) + 1)
    elif expected_bytes > 1:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, 1)
    return arrival


class PatientWorker(ThreadWorker):  # type: ignore[misc]
    """Waits for clients in its event loop, where gunicorn's worker would block a thread or the loop itself."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._running_streams: set[TConn] = set()
        self._waiting_streams: deque[TConn] = deque()

    def enqueue_req(self, conn: TConn) -> None:
        """Give a connection a thread once its request has arrived."""
        is_pipelined = conn.parser and conn.parser.unreader.buf.getvalue()  # read along with the last request
        self._dispatch(conn, _Progress.WHOLE if is_pipelined else _peek(conn.sock))

    def _dispatch(self, conn: TConn, arrival: _Progress) -> None:
        match arrival:
            case _Progress.NOTHING:
                self._wait(conn, self.on_pending_socket_readable)
            case _Progress.PART:
                self._wait(conn, self._on_more_of_request)
            case _Progress.WHOLE:
                self._give_thread(conn)
            case _Progress.STREAM:
                self._waiting_streams.append(conn)
                self._start_streams()
            case _Progress.CLOSED:
                self._close(conn)

    def _on_more_of_request(self, conn: TConn, client: socket.socket) -> None:
        arrival = _peek(client, expected_bytes=client.getsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT))
        if arrival is not _Progress.PART:
            self._stop_waiting(conn)
            self._dispatch(conn, arrival)

    def _give_thread(self, conn: TConn) -> None:
        conn.data_ready = True
        super().enqueue_req(conn)

    def _start_streams(self) -> None:
        """Give threads to waiting streams, but keep half of the threads for short requests."""
        while self._waiting_streams and len(self._running_streams) < self.cfg.threads // 2:
            conn = self._waiting_streams.popleft()
            self._running_streams.add(conn)
            self._give_thread(conn)

    def finish_request(self, conn: TConn, fs: Future[Any]) -> None:
        """Keep the connection for another request, or start to close it.

        gunicorn would block the event loop here until the client closed its end.
        """
        self._running_streams.discard(conn)
        self._start_streams()
        is_kept_alive = not fs.cancelled() and not fs.exception() and fs.result()
        if is_kept_alive:
            super().finish_request(conn, fs)
            return
        try:
            conn.sock.shutdown(socket.SHUT_WR)
        except OSError:
            self._close(conn)
        else:
            self._wait(conn, self._discard_until_closed)

    def _discard_until_closed(self, conn: TConn, client: socket.socket) -> None:
        """Read what the client still sends. Closing with bytes unread would reset the connection and lose the reply."""
        with suppress(OSError):
            if client.recv(_DISCARDED_AT_ONCE_BYTES, socket.MSG_DONTWAIT):
                return
        self._stop_waiting(conn)
        self._close(conn)

    def _wait(self, conn: TConn, on_readable: Callable[[TConn, socket.socket], None]) -> None:
        """Call `on_readable` whenever the client sends more, until `murder_pending` finds that its time is up."""
        conn.timeout = time.monotonic() + PATIENCE_SECONDS
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(on_readable, conn))

    def _stop_waiting(self, conn: TConn) -> None:
        self.poller.unregister(conn.sock)
        self.pending_conns.remove(conn)

    def _close(self, conn: TConn) -> None:
        self.nr_conns -= 1
        conn.close()

    def murder_pending(self) -> None:
        """Close the connections that have been waited for too long, or all of them if the worker is stopping."""
        if not self.alive:
            for conn in self.pending_conns:
                conn.timeout = 0
        super().murder_pending()

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """Refuse a URL that is too long in the form of every other error, where gunicorn would send a page of HTML."""
        if not isinstance(exc, LimitRequestLine):
            super().handle_error(req, client, addr, exc)
            return
        problem = {
            "status": 414,
            "title": "URI Too Long",
            "code": "url_too_long",
            "detail": f"The URL is over {self.cfg.limit_request_line:,} bytes.",
            "hint": "Send the parameters by POST, as JSON.",
        }
        body = json.dumps(envelope() | problem)
        head = f"HTTP/1.1 414 URI Too Long\r\nContent-Type: application/problem+json\r\nContent-Length: {len(body)}"
        with suppress(OSError):
            client.sendall(f"{head}\r\nConnection: close\r\n\r\n{body}".encode())

    def handle_quit(self, sig: int, frame: object) -> None:
        """Exit at once on Ctrl-C. Python would wait for the threads, and nothing that they do has to be finished."""
        os._exit(0)
