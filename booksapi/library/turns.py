"""Calls that read much text take turns, so that a process's memory does not grow with its callers."""

import threading

from booksapi.errors import Unavailable
from booksapi.search.deadline import Deadline

_LITTLE_CHARS = 500_000
_SHARE_OF_TIME_TO_WAIT = 0.8
_reading_much = threading.RLock()


class ReadingTurn:
    """One call's turn at reading uncached text. Waiting costs little, since the calls share one interpreter."""

    def __init__(self) -> None:
        self._chars = 0
        self._is_held = False

    def before_reading(self, chars: int, deadline: Deadline) -> None:
        """Wait for the turn, once the call has read more than a little."""
        deadline.check()
        self._chars += chars
        if self._chars > _LITTLE_CHARS and not self._is_held:
            self._is_held = _reading_much.acquire(timeout=deadline.remaining * _SHARE_OF_TIME_TO_WAIT)
            if not self._is_held:
                raise Unavailable("busy", "The server is busy with other large searches.", "Try again shortly.")

    def end(self) -> None:
        if self._is_held:
            self._is_held = False
            _reading_much.release()
