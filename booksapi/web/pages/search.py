"""The search page."""

from dataclasses import replace
from typing import Any, NamedTuple

from flask import Blueprint, Response, request

from booksapi.api.render.highlights import patterns_of, question_patterns
from booksapi.errors import BadRequest, NotFound
from booksapi.model import PAGING_PARAMETERS
from booksapi.text.labels import distinct
from booksapi.text.languages import is_cjk
from booksapi.web.pages.layout import address, ask, ask_all, page
from booksapi.web.pages.shelf import namesake_marks
from booksapi.web.request_context import visit

pages = Blueprint("search", __name__)

# `to_chapter` is the spoiler guard; `first` and `last` are the range that was clicked in the chart.
_STATE = (
    "q",
    "book",
    "order",
    "within",
    "exact",
    "ask",
    "to_chapter",
    "first",
    "last",
    "speaker",
    "since",
    "until",
    *PAGING_PARAMETERS,
)
_HITS_A_PAGE, _CHARS_A_PAGE = 20, 20_000
_PASSAGES_A_PAGE = 10
_CJK_CONTEXT, _SPACED_CONTEXT = 80, 200
# Of the chart, in the units of its viewBox.
_WIDTH, _HEIGHT = 1000, 100
_GAP, _NARROWEST_BAR, _LOWEST_BAR = 2, 3, 4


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
            round(max((part["to_chapter"] - part["from_chapter"] + 1) * unit - _GAP, _NARROWEST_BAR), 1),
            round(max(_HEIGHT * part["total"] / most, _LOWEST_BAR), 1),
            *(part[key] for key in ("from_chapter", "to_chapter", "total")),
        )
        for part in timeline
    ]


def _results(state: dict[str, str], book: dict[str, Any] | None) -> dict[str, Any]:
    """Search within the range that was clicked; and in one book, chart all that the spoiler guard leaves."""
    caller = visit().caller
    guarded = caller.with_grant(replace(caller.grant, to_chapter=state.get("to_chapter")))
    asked = {name: value for name, value in state.items() if name not in ("to_chapter", "first", "last")}
    found = guarded.ask(
        "search",
        **asked,
        from_chapter=state.get("first"),
        to_chapter=state.get("last"),
        context=_CJK_CONTEXT if not book or is_cjk(book["language"]) else _SPACED_CONTEXT,
        limit=_HITS_A_PAGE,
        max_chars=_CHARS_A_PAGE,
    )
    terms = [term["term"] for term in found["terms"]]
    results: dict[str, Any] = {
        "found": found,
        "patterns": patterns_of(terms, "exact" in state),
        "highlight": " ".join(terms),
    }
    results["closest"] = found if "passages" in found else None
    if not book:
        return results
    traced = {name: value for name, value in asked.items() if name not in ("order", *PAGING_PARAMETERS)}
    shape = guarded.ask("trace", **traced)
    with guarded.view() as view:
        end = view.book(book["id"]).chapters[-1]
    bars = _bars(shape["timeline"], end) if shape["total"] else []
    return results | {"leads": shape["leads"], "bars": bars, "end": end}


def _closest(state: dict[str, str]) -> dict[str, Any]:
    """Find the passages for a question, whatever syntax it may seem to have."""
    asked = {name: state.get(name) for name in ("q", "book", "to_chapter", "speaker", "since", "until")}
    return {"closest": ask("find_passages", **asked, limit=_PASSAGES_A_PAGE, max_chars=_CHARS_A_PAGE)}


@pages.get("/search")
def search() -> Response:
    state = {name: value for name in _STATE if (value := request.args.get(name, "").strip())}
    books = ask_all("list_books", "books")
    values: dict[str, Any] = dict.fromkeys(["found", "closest", "error", "book", "is_in_order", "leads", "bars"])
    try:
        if "book" in state:
            with visit().caller.view() as view:
                selection = view.select(state["book"])
            values["is_in_order"] = selection.is_in_order
            if selection.book_id:
                values["book"], state["book"] = ask("get_book", book=selection.book_id), selection.book_id
        else:
            state = {name: value for name, value in state.items() if name not in ("to_chapter", "first", "last")}
        if "q" in state:
            values |= _closest(state) if "ask" in state else _results(state, values["book"])
    except (BadRequest, NotFound) as error:
        values["error"] = error

    def changed(**changes: object) -> str:
        return address("search", **{**state, **dict.fromkeys(PAGING_PARAMETERS), **changes})

    values["question_patterns"] = question_patterns(state.get("q", "")) if values["closest"] else []
    status = values["error"].status if values["error"] else 200
    series = sorted(distinct(book.get("series", "") for book in books))
    values |= {"books": {book["id"]: book for book in books}, "series": series, "marks": namesake_marks()}
    return page("search", status, state=state, changed=changed, **values)
