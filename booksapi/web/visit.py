"""One request's caller, with the library as that caller may use it."""

from dataclasses import dataclass
from typing import cast

from flask import current_app, g, request

from booksapi.api.registry import Call
from booksapi.library.library import Library
from booksapi.model import Access
from booksapi.web.addresses import Addresses
from booksapi.web.gate import Gate
from booksapi.web.throttle import Throttle


@dataclass(frozen=True)
class Site:
    library: Library
    gate: Gate
    throttle: Throttle


def site() -> Site:
    return cast(Site, current_app.extensions["booksapi"])


@dataclass(frozen=True)
class Visit:
    call: Call
    addresses: Addresses

    def check_same_site(self) -> None:
        site().gate.check_same_site(request)


def _admitted() -> Visit:
    own = site()
    try:
        caller = own.gate.caller(request)
    except Exception:
        own.throttle.count(request)  # guessing at a token is calling without one
        raise
    if caller.access < Access.AGENT:
        own.throttle.count(request)
    base = own.library.settings.public_url or f"{request.scheme}://{request.host}"
    addresses = Addresses(base, caller.url_token)
    return Visit(Call(own.library, caller.access, spell_request=addresses.request, pages_url=base), addresses)


def visit() -> Visit:
    if "visit" not in g:
        g.visit = _admitted()
    return cast(Visit, g.visit)
