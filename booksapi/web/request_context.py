"""The site that a request came to, and who it is from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from flask import current_app, g, request

from booksapi.access import Grant
from booksapi.api.dispatch import Caller
from booksapi.api.registry import Door
from booksapi.settings import Settings
from booksapi.web.addresses import Addresses
from booksapi.web.gate import Gate


@dataclass(frozen=True)
class Site:
    """What all requests share. The library is reached only as a caller."""

    settings: Settings
    gate: Gate
    caller_for: Callable[[Grant, Door], Caller]


def site() -> Site:
    return cast(Site, current_app.extensions["booksapi"])


@dataclass(frozen=True)
class Visit:
    caller: Caller
    addresses: Addresses

    def check_same_site(self) -> None:
        site().gate.check_same_site(request)


def _admitted(to: Site) -> Visit:
    admission = to.gate.admit(request)
    base = to.settings.public_url or f"{request.scheme}://{request.host}"
    addresses = Addresses(base, admission.url_token)
    return Visit(to.caller_for(admission.grant, Door(addresses.spell_call, pages_url=base, is_remote=True)), addresses)


def visit() -> Visit:
    """Return this request's visit, admitting it on first use."""
    if "visit" not in g:
        g.visit = _admitted(site())
    return cast(Visit, g.visit)
