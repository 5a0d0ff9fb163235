"""What every page needs: its operations, its addresses and its language."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, g, redirect, render_template, request
from jinja2 import FileSystemLoader, StrictUndefined
from markupsafe import Markup
from werkzeug import Response as BaseResponse

from booksapi.access import Permission
from booksapi.api.render.highlights import Pattern, highlighted
from booksapi.errors import BooksApiError
from booksapi.model import LARGEST_LIMIT
from booksapi.web.request_context import site, visit

HERE = Path(__file__).parent
_CHINESE: dict[str, str] = json.loads((HERE / "zh.json").read_bytes())


def ask(operation: str, /, **arguments: Any) -> dict[str, Any]:
    """Run an operation as the visitor."""
    current = visit()
    if request.method == "POST":
        current.check_same_site()
    return current.caller.ask(operation, **arguments)


def ask_all(operation: str, field: str, /, **arguments: Any) -> list[Any]:
    """Gather a list from every page of an operation's reply."""
    return list(visit().caller.ask_all(operation, field, limit=LARGEST_LIMIT, **arguments)[field])


def address(*parts: object, **query: object) -> str:
    """Write a page's path, under the prefix that a proxy serves the site at."""
    prefix = urlsplit(site().settings.public_url or "").path
    path = f"{prefix}/{'/'.join(quote(str(part), safe='/:') for part in parts)}"
    given = {name: value for name, value in query.items() if value not in (None, "", False)}
    return f"{path}?{urlencode(given)}" if given else path


def go_to(*parts: object, **query: object) -> BaseResponse:
    return redirect(address(*parts, **query), 303)


def language() -> str:
    if "language" not in g:
        wanted = (tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality)
        g.language = next((tag for tag in wanted if tag in ("en", "zh")), "en")
    return str(g.language)


def say(text: str, **values: object) -> str:
    """Put English text in the page's language. Where `n` decides its form, it is "one form|other form"."""
    one, _, other = (_CHINESE[text] if language() == "zh" else text).partition("|")
    form = other if other and values.get("n") != 1 else one
    return form.format_map({name: f"{value:,}" if isinstance(value, int) else value for name, value in values.items()})


def marked(text: str, patterns: Iterable[Pattern], book_language: str) -> Markup:
    parts = highlighted(text, patterns, book_language) if patterns else [(text, False)]
    return Markup("").join(Markup("<mark>{}</mark>").format(part) if is_match else part for part, is_match in parts)


def page(template: str, status: int = 200, /, **values: Any) -> Response:
    return Response(render_template(f"{template}.html", **values), status, mimetype="text/html")


def error_page(error: BooksApiError) -> BaseResponse:
    if error.status == 401 and request.method == "GET":
        return go_to("sign-in", then=request.full_path.rstrip("?") if "token" not in request.args else None)
    return page("error", error.status, error=error)


def json_page(text: str, base: str) -> Response:
    """Show a reply in a browser's own window, with its links made links."""
    pieces = re.split(rf'(?<=: ")({re.escape(base)}/api[^"\\]*)(?=")', text)
    link = Markup('<a href="{0}">{0}</a>')
    return page(
        "json", text=Markup("").join(link.format(piece) if at % 2 else piece for at, piece in enumerate(pieces))
    )


def _may(permission: str) -> bool:
    return "visit" in g and g.visit.caller.grant.allows(Permission[permission])


def _has_sign_in() -> bool:
    return bool(site().settings.token)


def install(app: Flask) -> None:
    app.jinja_loader = FileSystemLoader(HERE / "templates")
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        address=address, say=say, language=language, marked=marked, may=_may, has_sign_in=_has_sign_in
    )
