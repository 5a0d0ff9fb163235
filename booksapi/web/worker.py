"""gunicorn's threaded worker, changed so that a slow or idle client holds no thread."""

import os
import re
import selectors
import socket
import struct
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

# A request no longer than this is wholly here before a thread is given to it.
AWAITED_BYTES = 48_000
_PATIENCE_SECONDS = 20
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d{1,12})\r\n", re.IGNORECASE)


def _is_ready(received: bytes) -> bool:
    head, end, body = received.partition(b"\r\n\r\n")
    if not end:
        return len(received) >= AWAITED_BYTES or b"\n\n" in received or not received[:1].isalpha()
    length = _CONTENT_LENGTH.search(head + b"\r\n")
    waits_to_be_asked = b"\r\nexpect:" in head.lower()
    return not length or waits_to_be_asked or len(body) >= int(length[1]) or len(head) + int(length[1]) > AWAITED_BYTES


class PatientWorker(ThreadWorker):  # type: ignore[misc]
    _next_sweep = 0.0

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
            received = conn.sock.recv(AWAITED_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            if len(received) < max(awaited, 1):  # woken with nothing new: the client has gone
                raise ConnectionResetError
        except BlockingIOError:
            received = b""
        except OSError:
            self._drop(conn)
            return
        is_ready = bool(received) and _is_ready(received)
        if awaited or (received and not is_ready):
            # The poller would otherwise report the same bytes again and again.
            conn.awaited_bytes = 0 if is_ready else len(received) + 1
            conn.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, conn.awaited_bytes or 1)
        if is_ready:
            conn.data_ready = True
            super().enqueue_req(conn)
        else:
            self._wait(conn, self._on_more, keep_deadline=bool(awaited))

    def _on_more(self, conn: Any, _: object) -> None:
        self._wake(conn)
        self.enqueue_req(conn)

    def finish_request(self, conn: Any, fs: Future[Any]) -> None:
        """gunicorn would wait here, with every other connection behind it, for a client to close its end."""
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

    def handle_quit(self, sig: int, frame: object) -> None:
        """Ctrl-C. Python would wait for its threads, and nothing that they do needs finishing."""
        os._exit(0)


def limit_stalls(listener: socket.socket) -> None:
    """A long body or reply that stops moving is given up. Connections inherit this from the listener."""
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _PATIENCE_SECONDS, 0))
    if hasattr(socket, "TCP_DEFER_ACCEPT"):  # saves waking a worker once to accept and again to read
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, 1)
