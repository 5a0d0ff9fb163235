"""Telling the log how far a long piece of work on books has come, so that it is not taken for a hang."""

import logging
import threading
import time
from typing import Self

_log = logging.getLogger("booksapi")

_REPORT_SECONDS = 5


class ProgressLog:
    """Logs every few seconds while its `with` block lasts, so quick work logs nothing.

    A thread does the logging, since one large book can take longer than many small ones.
    """

    def __init__(self, work: str, total_books: int) -> None:
        self._work = work
        self._total_books = total_books
        self._done_books = 0
        self._has_ended = threading.Event()
        self._reporter = threading.Thread(target=self._report, daemon=True)

    def __enter__(self) -> Self:
        self._reporter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()
        self._reporter.join()  # a server forks its workers next, which no thread may outlive

    def count_books(self, books: int = 1) -> None:
        """Count so many more books as done."""
        self._done_books += books

    def _report(self) -> None:
        started = time.monotonic()
        while not self._has_ended.wait(_REPORT_SECONDS):
            done = f"{self._done_books} of {self._total_books} books done"
            # As a warning, since that is the least that a command shows.
            _log.warning("%s: %s after %.0f s.", self._work, done, time.monotonic() - started)
