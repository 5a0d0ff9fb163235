"""The limit on calls from an address that sends no token."""

from flask import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from booksapi.errors import TooManyCalls
from booksapi.settings import Settings


class Throttle:
    """Counts each address's calls in the present minute. Each server process counts by itself."""

    def __init__(self, settings: Settings) -> None:
        self._limit = RateLimitItemPerMinute(settings.calls_per_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._is_behind_proxy = settings.public_url is not None

    def _address(self, request: Request) -> str:
        """Find the caller's address. Behind a proxy it is the last one forwarded: a caller can forge the others."""
        if self._is_behind_proxy:
            forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
            if forwarded:
                return forwarded
        return request.remote_addr or ""

    def count(self, request: Request) -> None:
        """Count one call, and refuse it if its address is over the limit."""
        if not self._limiter.hit(self._limit, self._address(request)):
            raise TooManyCalls(
                "too_many_calls",
                f"The limit without a token is {self._limit.amount} calls a minute.",
                "Wait a minute, or send a token as Authorization: Bearer.",
            )
