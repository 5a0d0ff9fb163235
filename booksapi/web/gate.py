"""Who a request is from. This is the only place that grants access."""

import hashlib
import hmac
import ipaddress
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from flask import Request
from pydantic import SecretStr

from booksapi.errors import BadRequest, Forbidden, Unauthorized
from booksapi.model import Access
from booksapi.settings import MAKE_A_TOKEN, Settings

SESSION_COOKIE = "booksapi_session"
_FORWARDING = (
    "HTTP_FORWARDED",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_FORWARDED_PROTO",
    "HTTP_X_REAL_IP",
    "HTTP_VIA",
    "HTTP_CF_CONNECTING_IP",
)


class Caller(NamedTuple):
    access: Access
    url_token: str | None = None  # which links must carry on


@lru_cache(maxsize=100)
def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host.strip("[]"))
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host.lower().rstrip(".") == "localhost"


def check_listening(host: str, settings: Settings) -> None:
    if not settings.token and not is_loopback(host):
        raise BadRequest(
            "token_needed",
            f"Listening on {host} would open the library to the network, and BOOKSAPI_TOKEN is not set.",
            f"Make one with: {MAKE_A_TOKEN}",
        )


def _equal(sent: str, secret: str) -> bool:
    return hmac.compare_digest(*(hashlib.sha256(text.encode(errors="replace")).digest() for text in (sent, secret)))


@lru_cache(maxsize=100)
def _hostname(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{address}").hostname or ""
    return ""


class Gate:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._secrets: list[tuple[Access, str]] = [
            (access, secret.get_secret_value())
            for access, secret in [(Access.FULL, settings.token), (Access.AGENT, settings.agent_token)]
            if isinstance(secret, SecretStr)
        ]

    def access_of(self, token: str) -> Access:
        return max((access for access, secret in self._secrets if _equal(token, secret)), default=Access.NONE)

    def session_for(self, token: str) -> str:
        """What a signed-in browser holds: not the token, but void once that changes."""
        return hmac.new(token.encode(errors="replace"), b"booksapi session", "sha256").hexdigest()

    def _local(self, request: Request) -> Caller:
        environ = request.environ
        # A page that has pointed its own name at 127.0.0.1 still sends that name.
        is_local = is_loopback(environ.get("REMOTE_ADDR", "")) and is_loopback(
            _hostname(environ.get("HTTP_HOST", "localhost"))
        )
        if not is_local or any(header in environ for header in _FORWARDING):
            raise Forbidden(
                "not_local",
                "Without a token, only callers on this machine are served, and this request came by another name "
                "or through a proxy.",
                "Use 127.0.0.1 or localhost; or set BOOKSAPI_TOKEN on the server and send it as Authorization: Bearer.",
            )
        return Caller(Access.FULL)

    def caller(self, request: Request) -> Caller:
        if not self._secrets:
            return self._local(request)
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if access := self.access_of(bearer.strip()):
                return Caller(access)
            raise Unauthorized(
                "bad_token", "The token is wrong.", "Send the server's own, as Authorization: Bearer YOUR_TOKEN."
            )
        if in_url := request.args.get("token"):
            if self.access_of(in_url) is Access.AGENT:
                return Caller(Access.AGENT, in_url)
            raise Unauthorized(
                "bad_token",
                "The token in the URL is not the agent token, and no other may stand there.",
                "Send it as Authorization: Bearer YOUR_TOKEN.",
            )
        session = request.cookies.get(SESSION_COOKIE, "")
        signed_in = [
            access for access, secret in self._secrets if session and _equal(session, self.session_for(secret))
        ]
        return Caller(max(signed_in, default=Access.PUBLIC if self._settings.public_read else Access.NONE))

    def allows_origin(self, origin: str) -> bool:
        return origin in [each.strip().rstrip("/") for each in self._settings.cors_origins.split(",") if each.strip()]

    def check_same_site(self, request: Request) -> None:
        """For a write. A browser says which page sent it; other clients say nothing, and are no page."""
        origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
        own = [request.headers.get("Host", ""), urlsplit(self._settings.public_url or "").netloc]
        is_own = origin is None or origin.partition("://")[2].lower() in [host.lower() for host in own if host]
        if (not is_own or site not in (None, "same-origin", "none")) and not self.allows_origin(origin or ""):
            raise Forbidden(
                "cross_site",
                "A page on another site cannot write here.",
                "Call from a program, or list that site in BOOKSAPI_CORS_ORIGINS.",
            )
