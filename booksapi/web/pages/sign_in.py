"""Signing in, the list of operations, and the pages' own files."""

import re

from flask import Blueprint, Response, redirect, request, send_from_directory
from werkzeug import Response as BaseResponse

from booksapi.errors import Unavailable
from booksapi.web.pages.layout import HERE, address, ask, error_page, go_to, page
from booksapi.web.request_context import site, visit
from booksapi.web.sessions import SESSION_COOKIE, SESSION_SECONDS

pages = Blueprint("sign_in", __name__)

_LONGEST_FORM_BYTES = 10_000


@pages.get("/static/<name>")
def static_file(name: str) -> Response:
    return send_from_directory(HERE / "static", name, max_age=0)


@pages.get("/operations")
def operations() -> Response:
    return page("operations", description=ask("describe"), base=visit().addresses.base)


@pages.get("/sign-in")
def sign_in_form() -> BaseResponse:
    return page("sign_in", failed=False) if site().settings.token else go_to("")


@pages.post("/sign-in")
def sign_in() -> BaseResponse:
    site().gate.check_same_site(request)
    request.max_content_length = _LONGEST_FORM_BYTES
    token, then = request.form.get("token", "").strip(), request.args.get("then", "")
    if not (cookie := site().gate.sign_in(request, token)):
        return page("sign_in", 401, failed=True)
    # Only a page of this site: a browser takes //host and /\host for another.
    response = redirect(address("") + (then[1:] if re.fullmatch(r"/\w[^\\\x00-\x1f]*", then) else ""), 303)
    is_secure = (site().settings.public_url or request.scheme).startswith("https")
    response.set_cookie(
        SESSION_COOKIE,
        cookie,
        SESSION_SECONDS,
        path=address(""),
        secure=is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@pages.post("/sign-out")
def sign_out() -> BaseResponse:
    site().gate.check_same_site(request)
    try:
        site().gate.sign_out(request)
        response = go_to("sign-in")
    except Unavailable as error:
        detail = (
            "This browser is signed out, but the library's folder cannot record it: a copy of its cookie would work."
        )
        response = error_page(Unavailable(error.code, detail, "To end every session, change the token."))
    response.headers["Clear-Site-Data"] = '"cache"'  # Chromium keeps even a no-store page in memory for Back
    response.delete_cookie(SESSION_COOKIE, path=address(""))
    return response
