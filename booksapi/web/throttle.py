"""The limits on an address that sends no token, and on one that sends wrong tokens."""

import threading
from collections.abc import Callable

from flask import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from booksapi.access import Grant
from booksapi.errors import TooManyCalls
from booksapi.settings import Settings

_MOST_WRONG_TOKENS = 20


class Throttle:
    """Counts each address's calls in the present minute. Each server process counts by itself."""

    def __init__(self, settings: Settings) -> None:
        self._calls = RateLimitItemPerMinute(settings.calls_per_minute, namespace="calls")
        self._guesses = RateLimitItemPerMinute(min(settings.calls_per_minute, _MOST_WRONG_TOKENS), namespace="guesses")
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._trying = threading.Lock()
        self._is_behind_proxy = settings.public_url is not None

    def _address(self, request: Request) -> str:
        """Find the caller's address. Behind a proxy it is the last one forwarded: a caller can forge the others."""
        if self._is_behind_proxy:
            forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
            if forwarded:
                return forwarded
        return request.remote_addr or ""

    def count(self, request: Request) -> None:
        """Count one call without a token, and refuse it if its address is over the limit."""
        if not self._limiter.hit(self._calls, self._address(request)):
            raise TooManyCalls(
                "too_many_calls",
                f"The limit without a token is {self._calls.amount} calls a minute.",
                "Wait a minute, or send a token as Authorization: Bearer.",
            )

    def try_token(self, request: Request, look_up: Callable[[], Grant | None]) -> Grant | None:
        """Look a token up, unless its address has sent too many wrong ones.

        The right token is then refused too, or its answer would tell it from the others.
        """
        address = self._address(request)
        with self._trying:
            if not self._limiter.test(self._guesses, address):
                raise TooManyCalls(
                    "too_many_calls",
                    f"This address has sent {self._guesses.amount} wrong tokens in a minute, so none is looked at.",
                    "Wait a minute, and send the server's own token.",
                )
            if (grant := look_up()) is None:
                self._limiter.hit(self._guesses, address)
                self._limiter.hit(self._calls, address)
        return grant
