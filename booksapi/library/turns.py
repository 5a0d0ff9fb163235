"""Calls that read much text take turns, so that a process's memory does not grow with its callers."""

import threading

from booksapi.errors import Unavailable
from booksapi.search.deadline import Deadline

_LITTLE_CHARS = 500_000
_reading_much = threading.RLock()


class Turn:
    """Of one snapshot. Such calls compete for one interpreter anyway, so waiting costs them little."""

    def __init__(self) -> None:
        self._chars, self._is_held = 0, False

    def before_reading(self, chars: int, deadline: Deadline) -> None:
        deadline.check()
        self._chars += chars
        if self._chars > _LITTLE_CHARS and not self._is_held:
            self._is_held = _reading_much.acquire(timeout=deadline.remaining * 0.8)
            if not self._is_held:
                raise Unavailable("busy", "The server is busy with other large searches.", "Try again shortly.")

    def close(self) -> None:
        if self._is_held:
            _reading_much.release()
