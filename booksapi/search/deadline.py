"""The time limit of a call. A thread cannot be interrupted, so long work checks the time itself."""

import time

from booksapi.errors import BadRequest

SEARCH_SECONDS = 10


class Deadline:
    """The moment by which a call must have finished, counted from when this is made."""

    def __init__(self, seconds: float = SEARCH_SECONDS) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def share_spent(self) -> float:
        return 1 - (self._end - time.monotonic()) / self._seconds

    def check(self) -> None:
        """Refuse the call if its time is up."""
        if time.monotonic() >= self._end:
            raise BadRequest(
                "search_too_slow",
                f"The search passed its limit of {self._seconds:g} s.",
                "Use fewer or rarer terms, or narrow it with book, from_chapter and to_chapter.",
            )
