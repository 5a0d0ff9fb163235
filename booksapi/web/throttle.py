"""The limit on calls from an address that sends no token."""

from flask import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from booksapi.errors import TooManyCalls
from booksapi.settings import Settings


class Throttle:
    """Each server process counts by itself."""

    def __init__(self, settings: Settings) -> None:
        self._limit = RateLimitItemPerMinute(settings.calls_per_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._is_behind_proxy = settings.public_url is not None

    def count(self, request: Request) -> None:
        # The last address in the header is the one that our own proxy saw; a caller can forge the others.
        forwarded = (
            request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip() if self._is_behind_proxy else ""
        )
        if not self._limiter.hit(self._limit, forwarded or request.remote_addr or ""):
            raise TooManyCalls(
                "too_many_calls",
                f"The limit without a token is {self._limit.amount} calls a minute.",
                "Wait a minute, or send a token as Authorization: Bearer.",
            )
