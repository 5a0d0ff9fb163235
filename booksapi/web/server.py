"""Serving with gunicorn."""

import ctypes
import gc
import logging
import re
import socket
import threading
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.http import message

from booksapi.api.registry import api_version
from booksapi.errors import BadRequest, BooksApiError
from booksapi.library.ingest.processes import cores
from booksapi.library.library import Library, Processes
from booksapi.web.app import create_app
from booksapi.web.worker import PatientWorker, limit_stalls

_log = logging.getLogger("booksapi")
_INBOX_SECONDS = 2
_THREADS = 16
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def listen(host: str, port: int) -> socket.socket:
    """Done first, so that a port in use is reported before a long import and not after it."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise BadRequest(
            "cannot_listen",
            f"Cannot listen on {host}:{port}: {error}.",
            "Stop what uses that port, or choose another with --port.",
        ) from None


def _accept_unescaped_urls() -> None:
    """curl sends Chinese in a URL as it was typed, and gunicorn would answer with a 400."""
    message.RFC9112_TARGET_INVALID = re.compile(r"[^\x21-\x7e\x80-\xff]")


def _know_local_addresses() -> None:
    """gunicorn would parse the caller's address on every request, only to find it in its list as it stands."""
    is_listed = message._ip_in_allow_list
    message._ip_in_allow_list = lambda address, listed, networks: (
        address in listed or is_listed(address, listed, networks)
    )


def _return_large_arrays() -> None:
    """glibc would keep the memory of each dropped block for the thread that used it, and a worker would only grow."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        for option, value in {_M_ARENA_MAX: 1, _M_MMAP_THRESHOLD: 2 << 20, _M_TRIM_THRESHOLD: 16 << 20}.items():
            mallopt(option, value)


def _escape_path(_: Any, request: Any) -> None:
    """gunicorn would encode an unescaped path's bytes a second time."""
    if not request.path.isascii():
        request.path = quote(request.path, safe="/%", encoding="latin-1")


def _watch(library: Library) -> None:
    """Follow the folder and the inbox. This is also what refills a database that was deleted."""
    last_fault = ""
    while True:
        try:
            for outcome in library.look_at_inbox():
                said = [outcome.book.id if outcome.book else str(outcome.error), *outcome.warnings]
                _log.info("Inbox: %s %r: %s", outcome.status, outcome.source, " ".join(said))
            last_fault = ""
        except Exception as error:
            if str(error) != last_fault:
                _log.warning("%s", error, exc_info=not isinstance(error, BooksApiError | OSError))
            last_fault = str(error)
        time.sleep(_INBOX_SECONDS)


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, options: dict[str, Any]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def serve(library: Library, listener: socket.socket, when_ready: Callable[[], None]) -> None:
    """Runs until SIGTERM or SIGINT, and then raises SystemExit: in each worker too."""
    app = create_app(library)
    api_version()  # once, and not in each worker
    _return_large_arrays()
    library.processes = Processes.FOR_ANY
    library.database.disconnect()
    _accept_unescaped_urls()
    _know_local_addresses()
    limit_stalls(listener)
    gc.freeze()  # so that collections neither pause on all this nor copy it into each worker
    gc.set_threshold(10_000)  # more objects than a search makes
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": library.settings.workers or min(cores(), 4),
        "worker_class": PatientWorker,
        "threads": _THREADS,
        "http_parser": "python",
        "limit_request_line": 8190,
        "graceful_timeout": 10,
        "control_socket_disable": True,
        "loglevel": "warning",
        "proc_name": "booksapi",
        "pre_request": _escape_path,
        "when_ready": lambda _: when_ready(),
        "post_worker_init": lambda _: threading.Thread(target=_watch, args=[library], daemon=True).start(),
    }
    _Server(app, options).run()
