"""The shelf: books as covers, with each series as one."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from flask import Response, abort, request

from booksapi.library.listing import telling_marks
from booksapi.text.labels import distinct, name_key
from booksapi.web.pages.calls import ask_all, unguarded
from booksapi.web.pages.layout import new_pages, one_page_of, page
from booksapi.web.replies import image_response
from booksapi.web.request_context import visit

pages = new_pages(__name__)

_BOOKS_A_PAGE, _MOST_TAGS, _COLOURS = 120, 200, 6
_KEPT_WHILE_SIGNED_IN = {"Cache-Control": "private, max-age=604800", "Vary": "Cookie"}  # for a week at most

Books = list[dict[str, Any]]


def with_covers(books: Sequence[dict[str, Any]]) -> Books:
    """Add to each book the version of its cover, and a colour for one that has none."""
    with unguarded().view() as view:
        covers = view.cover_versions(book["id"] for book in books)
    return [
        book | {"cover": covers.get(book["id"]), "colour": zlib.crc32(book["id"].encode()) % _COLOURS} for book in books
    ]


def namesake_marks() -> dict[str, str]:
    """For each book whose title another has too, say by its id what tells it apart."""
    with unguarded().view() as view:
        return {book_id: " · ".join(marks) for book_id, marks in telling_marks(view.books()).items()}


def tags_of(books: Books) -> list[str]:
    """List the books' commonest tags, in the order of the alphabet."""
    tags = [tag for book in books for tag in book.get("tags", [])]
    counts = Counter(map(name_key, tags))
    commonest = sorted(distinct(tags), key=lambda tag: -counts[name_key(tag)])[:_MOST_TAGS]
    return sorted(commonest, key=name_key)


def _with_series_stacked(books: Books) -> Books:
    """Put each series where its first book in the list is, as its earliest volume with a count of `volumes`."""
    stacks: dict[tuple[str, str], Books] = {}
    for book in books:
        key = ("series", name_key(book["series"])) if "series" in book else ("book", book["id"])
        stacks.setdefault(key, []).append(book)
    return [
        min(stack, key=lambda book: book.get("series_index", float("inf"))) | {"volumes": len(stack)}
        for stack in stacks.values()
    ]


def shelf_page(results: Sequence[object] = ()) -> Response:
    """Show the shelf, under the results of any uploads."""
    state = {name: request.args.get(name, "").strip() for name in ("q", "series", "tag", "order")}
    books = ask_all("list_books", "books", **state | {"order": state["order"] or "series"})
    shown, later = one_page_of(books if state["q"] or state["series"] else _with_series_stacked(books), _BOOKS_A_PAGE)
    return page(
        "shelf",
        state=state,
        books=with_covers(shown),
        later=later,
        tags=tags_of(ask_all("list_books", "books") if state["tag"] else books),
        marks=namesake_marks(),
        results=results,
        api_url=f"{visit().addresses.base}/api",
    )


@pages.get("/")
def shelf() -> Response:
    return shelf_page()


@pages.get("/book/<book>/cover")
def cover(book: str) -> Response:
    with unguarded().view() as view:
        response = image_response(*view.cover(book) or abort(404))
    response.headers.update(_KEPT_WHILE_SIGNED_IN)
    return response
