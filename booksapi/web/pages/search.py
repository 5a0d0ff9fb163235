"""The search page."""

from typing import Any, NamedTuple

from flask import Blueprint, Response, request

from booksapi.api.operations.hits import patterns_of
from booksapi.errors import BadRequest, NotFound
from booksapi.web.pages.layout import address, ask, ask_all, page

pages = Blueprint("searching", __name__)

# `to_chapter` is the spoiler guard; `first` and `last` are the range that was clicked in the chart.
_STATE = (
    "q",
    "book",
    "order",
    "within",
    "exact",
    "to_chapter",
    "first",
    "last",
    "speaker",
    "since",
    "until",
    "offset",
    "skip_books",
)
_WIDTH, _HEIGHT = 1000, 100


class Bar(NamedTuple):
    x: float
    width: float
    height: float
    first: int
    last: int
    total: int


def _bars(timeline: list[dict[str, int]], chapters: int) -> list[Bar]:
    most, unit = max(part["total"] for part in timeline), _WIDTH / chapters
    return [
        Bar(
            round((part["from_chapter"] - 1) * unit, 1),
            round(max((part["to_chapter"] - part["from_chapter"] + 1) * unit - 2, 3), 1),
            round(max(_HEIGHT * part["total"] / most, 4), 1),
            *(part[key] for key in ("from_chapter", "to_chapter", "total")),
        )
        for part in timeline
    ]


def _results(state: dict[str, str], book: dict[str, Any] | None) -> dict[str, Any]:
    asked = {name: value for name, value in state.items() if name not in ("first", "last")}
    guard = state.get("to_chapter", "")
    last = state.get("last", "")
    if not last.isdecimal() or (guard and not (guard.isdecimal() and int(last[:9]) <= int(guard[:9]))):
        last = guard
    reach = 80 if not book or book["language"][:2] in ("zh", "ja", "ko") else 200
    found = ask(
        "search",
        **asked
        | {"from_chapter": state.get("first"), "to_chapter": last, "limit": 20, "context": reach, "max_chars": 20_000},
    )
    terms = [term["term"] for term in found["terms"]]
    results: dict[str, Any] = {
        "found": found,
        "patterns": patterns_of(terms, "exact" in state),
        "highlight": " ".join(terms),
    }
    if book:
        shape = ask(
            "trace", **{name: value for name, value in asked.items() if name not in ("order", "offset", "skip_books")}
        )
        end = min(int(guard[:9]), book["chapters"]) if guard.isdecimal() else book["chapters"]
        results |= {
            "leads": shape["leads"],
            "bars": _bars(shape["timeline"], end) if shape["total"] else [],
            "end": end,
        }
    return results


@pages.get("/search")
def search() -> Response:
    state = {name: value for name in _STATE if (value := request.args.get(name, "").strip())}
    books = ask_all("books", "list_books")
    values: dict[str, Any] = {"found": None, "error": None, "book": None, "leads": [], "bars": []}
    try:
        if "book" in state:
            values["book"] = ask("get_book", book=state["book"])
            state["book"] = values["book"]["id"]
        else:
            state = {name: value for name, value in state.items() if name not in ("to_chapter", "first", "last")}
        if "q" in state:
            values |= _results(state, values["book"])
    except (BadRequest, NotFound) as error:
        values["error"] = error

    def changed(**changes: object) -> str:
        return address("search", **{**state, "offset": None, "skip_books": None, **changes})

    status = values["error"].status if values["error"] else 200
    return page("search", status, state=state, books={book["id"]: book for book in books}, changed=changed, **values)
