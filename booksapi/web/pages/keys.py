"""The page of keys, and the form in which the owner ticks what one shares."""

from typing import Any

from flask import Response, request
from werkzeug import Response as BaseResponse
from werkzeug.datastructures import MultiDict

from booksapi.access import EVERY_FOLDER, Permission
from booksapi.errors import BadRequest, BooksApiError, Conflict, NotFound
from booksapi.library.keys.keyring import NewKey
from booksapi.library.keys.manager import LONGEST_NAME, MOST_DAYS, KeyRequest
from booksapi.library.listing import in_order
from booksapi.model import PERSONAL
from booksapi.text.labels import distinct, name_key
from booksapi.web.pages.calls import unguarded
from booksapi.web.pages.layout import go_to, new_pages, page
from booksapi.web.pages.shelf import namesake_marks
from booksapi.web.request_context import site, visit

pages = new_pages(__name__)

REFUSALS_OF_A_KEY = (BadRequest, Conflict, NotFound)


def _blank_form(name: str = "") -> MultiDict[str, str]:
    return MultiDict({"name": name, "writes": "on"})


def form_values(name: str = "") -> dict[str, Any]:
    """Give what the form offers to tick, and what was ticked if it is being shown again."""
    with unguarded().view() as view:
        books = in_order(view.books(), "title")
        folders = {note.path.rpartition("/")[0] for note in view.notes.listed(PERSONAL) if not note.is_todo}
    parents = {"/".join(folder.split("/")[:depth]) for folder in folders for depth in range(1, folder.count("/") + 1)}
    return {
        "books": books,
        "marks": namesake_marks(),
        "labels": {
            kind: sorted(distinct(label for book in books for label in book.details.labels(kind)), key=name_key)
            for kind in ("series", "tag")
        },
        "folders": [EVERY_FOLDER, *sorted(filter(None, folders | parents))],
        "typed": request.form if request.method == "POST" else _blank_form(name),
        "longest_name": LONGEST_NAME,
        "most_days": MOST_DAYS,
    }


def requested_key() -> KeyRequest:
    """Read the form. A ticked book limits the key, even if the choice above it still says all."""
    form = request.form
    ticked, days = form.getlist("books"), form.get("days", "").strip()
    if days and not (days.isdecimal() and len(days) <= len(str(MOST_DAYS))):
        raise BadRequest(
            "bad_days", f"The days are not a number up to {MOST_DAYS}.", "Give a whole number, or none for no end."
        )
    return KeyRequest(
        name=form.get("name", ""),
        books=ticked if ticked or form.get("which") == "ticked" else None,
        read_only="writes" not in form,
        personal=form.getlist("personal"),
        todos="todos" in form,
        chats="chats" in form,
        days=int(days) if days else None,
    )


def _keys_page(made: NewKey | None = None, error: BooksApiError | None = None) -> Response:
    with unguarded().view() as view:
        keys = [(key, last_use, len(view.keys.books_of(key))) for key, last_use in view.keys.listed()]
    values = form_values() | ({"typed": _blank_form()} if made else {})
    response = page(
        "keys",
        error.status if error else 200,
        keys=keys,
        made=made,
        error=error,
        settings=site().settings,
        base=visit().addresses.base,
        **values,
    )
    response.headers["Cache-Control"] = "no-store"
    return response


@pages.before_request
def _refuse_all_but_the_owner() -> None:
    unguarded().grant.require(Permission.MANAGE_KEYS, "Managing keys")


@pages.get("/keys")
def key_list() -> Response:
    return _keys_page()


@pages.post("/keys")
def add() -> Response:
    try:
        with unguarded().view() as view:
            made = view.keys.add(requested_key())
    except REFUSALS_OF_A_KEY as error:
        return _keys_page(error=error)
    return _keys_page(made)


@pages.post("/keys/revoke")
def revoke() -> BaseResponse:
    with unguarded().view() as view:
        return go_to("keys", revoked=view.keys.revoke(request.form.get("name", "")).name)
