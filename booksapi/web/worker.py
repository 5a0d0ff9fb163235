"""gunicorn's threaded worker, changed so that a slow or idle client holds no thread."""

import json
import os
import re
import selectors
import socket
import struct
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any

from gunicorn.http.errors import LimitRequestLine
from gunicorn.workers.gthread import ThreadWorker

from booksapi.api.dispatch import envelope

# A request up to this size is wholly here before a thread is given to it.
_AWAITED_BYTES = 48_000
_PATIENCE_SECONDS = 20
_STREAMING = re.compile(rb"\r\n(?:expect|transfer-encoding):", re.IGNORECASE)
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d{1,12})\r\n", re.IGNORECASE)


class _Arrival(Enum):
    PARTIAL = auto()
    WHOLE = auto()
    STREAMED = auto()  # its body is too long to wait for here, or is sent only when asked for


def _arrival(received: bytes) -> _Arrival:
    head, end, body = received.partition(b"\r\n\r\n")
    if not end:
        is_hopeless = len(received) >= _AWAITED_BYTES or b"\n\n" in received or not received[:1].isalpha()
        return _Arrival.STREAMED if received and is_hopeless else _Arrival.PARTIAL
    length = int(found[1]) if (found := _CONTENT_LENGTH.search(head + b"\r\n")) else 0
    if _STREAMING.search(head) or len(head) + len(end) + length > _AWAITED_BYTES:
        return _Arrival.STREAMED
    return _Arrival.WHOLE if len(body) >= length else _Arrival.PARTIAL


class PatientWorker(ThreadWorker):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._next_sweep = 0.0
        # Streamed requests get half of the threads at most, and wait their turn beyond that.
        self._streaming: set[Any] = set()
        self._queued: deque[Any] = deque()

    def _start_streams(self) -> None:
        while self._queued and len(self._streaming) < self.cfg.threads // 2:
            self._streaming.add(conn := self._queued.popleft())
            super().enqueue_req(conn)

    def _wait(self, conn: Any, then: Callable[[Any, object], None], keep_deadline: bool) -> None:
        if not keep_deadline:
            conn.timeout = time.monotonic() + _PATIENCE_SECONDS
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(then, conn))

    def _wake(self, conn: Any) -> None:
        self.poller.unregister(conn.sock)
        self.pending_conns.remove(conn)

    def _drop(self, conn: Any) -> None:
        self.nr_conns -= 1
        conn.close()

    def enqueue_req(self, conn: Any) -> None:
        if conn.parser and conn.parser.unreader.buf.getvalue():  # a request that was sent behind the last
            super().enqueue_req(conn)
            return
        awaited = getattr(conn, "awaited_bytes", 0)
        try:
            received = conn.sock.recv(_AWAITED_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            if len(received) < max(awaited, 1):  # woken with nothing new: the client has gone
                raise ConnectionResetError
        except BlockingIOError:
            received = b""
        except OSError:
            self._drop(conn)
            return
        arrival = _arrival(received)
        is_ready = arrival is not _Arrival.PARTIAL
        if awaited or (received and not is_ready):
            # The poller would otherwise report the same bytes again and again.
            conn.awaited_bytes = 0 if is_ready else len(received) + 1
            conn.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, conn.awaited_bytes or 1)
        conn.data_ready = is_ready
        if arrival is _Arrival.WHOLE:
            super().enqueue_req(conn)
        elif arrival is _Arrival.STREAMED:
            self._queued.append(conn)
            self._start_streams()
        else:
            self._wait(conn, self._on_more, keep_deadline=bool(awaited))

    def _on_more(self, conn: Any, _: object) -> None:
        self._wake(conn)
        self.enqueue_req(conn)

    def finish_request(self, conn: Any, fs: Future[Any]) -> None:
        """gunicorn would wait here, with every other connection behind it, for a client to close its end."""
        self._streaming.discard(conn)
        self._start_streams()
        if not fs.cancelled() and not fs.exception() and fs.result():
            super().finish_request(conn, fs)
            return
        try:
            conn.sock.shutdown(socket.SHUT_WR)
        except OSError:
            self._drop(conn)
        else:
            self._wait(conn, self._on_leftovers, keep_deadline=False)

    def _on_leftovers(self, conn: Any, _: object) -> None:
        """Closing with bytes unread would reset the connection, and the client might lose the reply."""
        with suppress(OSError):
            if conn.sock.recv(1 << 20, socket.MSG_DONTWAIT):
                return
        self._wake(conn)
        self._drop(conn)

    def murder_pending(self) -> None:
        now = time.monotonic()
        if not self.alive or now >= self._next_sweep:
            self._next_sweep = now + 1
            for conn in [conn for conn in self.pending_conns if conn.timeout <= now or not self.alive]:
                self._wake(conn)
                self._drop(conn)

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        if not isinstance(exc, LimitRequestLine):
            super().handle_error(req, client, addr, exc)
            return
        problem = {
            "status": 414,
            "title": "URI Too Long",
            "code": "url_too_long",
            "detail": "The URL is over 8,190 bytes.",
        }
        body = json.dumps(envelope() | problem | {"hint": "Send the parameters by POST, as JSON."})
        head = f"HTTP/1.1 414 URI Too Long\r\nContent-Type: application/problem+json\r\nContent-Length: {len(body)}"
        with suppress(OSError):
            client.sendall(f"{head}\r\nConnection: close\r\n\r\n{body}".encode())

    def handle_quit(self, sig: int, frame: object) -> None:
        """Ctrl-C. Python would wait for its threads, and nothing that they do needs finishing."""
        os._exit(0)


def limit_stalls(listener: socket.socket) -> None:
    """A long body or reply that stops moving is given up. Connections inherit this from the listener."""
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _PATIENCE_SECONDS, 0))
    if hasattr(socket, "TCP_DEFER_ACCEPT"):  # saves waking a worker once to accept and again to read
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, 1)
