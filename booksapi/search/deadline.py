"""The time limit of a call. A thread cannot be interrupted, so long work checks the time itself."""

import time
from collections.abc import Callable

from booksapi.errors import BadRequest

SEARCH_SECONDS = 10


class Deadline:
    """The moment by which a call must have finished, counted from when this is made."""

    def __init__(self, seconds: float = SEARCH_SECONDS, between_steps: Callable[[], None] = lambda: None) -> None:
        """`between_steps` is called at each check, since those are the only pauses in long work."""
        self._seconds, self._between_steps = seconds, between_steps
        self._end = time.monotonic() + seconds

    @property
    def share_spent(self) -> float:
        return 1 - (self._end - time.monotonic()) / self._seconds

    def check(self) -> None:
        """Refuse the call if its time is up."""
        self._between_steps()
        if time.monotonic() >= self._end:
            raise BadRequest(
                "search_too_slow",
                f"The search passed its limit of {self._seconds:g} s.",
                "Use fewer or rarer terms, or narrow it with book, from_chapter and to_chapter.",
            )
