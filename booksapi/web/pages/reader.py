"""A book's page, and the reader."""

from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from flask import Blueprint, Response, redirect, request
from werkzeug import Response as BaseResponse

from booksapi.access import Permission
from booksapi.api.render.highlights import patterns_of
from booksapi.errors import BadRequest
from booksapi.model import PERSONAL
from booksapi.web.pages.layout import address, ask, ask_all, go_to, page
from booksapi.web.pages.shelf import with_covers
from booksapi.web.request_context import visit

pages = Blueprint("reader", __name__)

_PAGE_CHARS, _PAGE_PARAGRAPHS = 40_000, 1000
_LISTED_WHOLE, _RUN = 150, 100
_DEEPEST_VOLUME, _MOST_OF_A_BOOK = 2, 0.8
_PARAGRAPHS_ABOVE = 2  # a ref, on the page that it opens


class Group(NamedTuple):
    label: str  # empty for chapters that are simply listed
    chapters: list[dict[str, Any]]


def _grouped(chapters: list[dict[str, Any]]) -> list[Group]:
    """Fold long contents up by volume, or by the hundred where there are no volumes."""
    if len(chapters) <= _LISTED_WHOLE:
        return [Group("", chapters)]
    # The level of the volumes: the first at which no one entry holds most of the book.
    for depth in range(_DEEPEST_VOLUME + 1):
        starts = [at for at, chapter in enumerate(chapters) if at == 0 or chapter["depth"] <= depth]
        runs = [chapters[start:end] for start, end in zip(starts, [*starts[1:], len(chapters)], strict=True)]
        if (
            max(map(len, runs)) <= len(chapters) * _MOST_OF_A_BOOK
            and sum(len(run) == 1 for run in runs) <= _LISTED_WHOLE
        ):
            groups = []
            for is_volume, adjacent in groupby(runs, lambda run: len(run) > 1):
                if is_volume:
                    groups += [Group(run[0]["title"], run) for run in adjacent]
                else:
                    groups.append(Group("", [run[0] for run in adjacent]))
            return groups
    runs = [chapters[start : start + _RUN] for start in range(0, len(chapters), _RUN)]
    return [Group(f"{run[0]['chapter']}–{run[-1]['chapter']} · {run[0]['title']}", run) for run in runs]


def _own_position(book: dict[str, Any]) -> str | None:
    """Give the position, empty if there is none yet, to a visitor whose reading stores it. An archive has none."""
    is_stored = visit().caller.grant.allows(Permission.MANAGE_BOOKS) and book.get("kind") != "chats"
    return book.get("position", "") if is_stored else None


@pages.get("/book/<book>")
def book_page(book: str) -> BaseResponse:
    if book == PERSONAL:
        return go_to("book", PERSONAL, "notes")
    info, q = ask("get_book", book=book), request.args.get("q", "")
    chapters = ask_all("get_toc", "chapters", book=info["id"], q=q)
    groups = [Group("", chapters)] if q else _grouped(chapters)  # what a filter leaves need not have its volumes
    position, stopped_in = _own_position(info), None
    if position:
        (stopped_in,) = ask("get_toc", book=info["id"], from_chapter="position", to_chapter="position")["chapters"]
    return page("book", book=with_covers([info])[0], q=q, groups=groups, position=position, stopped_in=stopped_in)


@pages.get("/book/<book>/at/<ref>")
def at_ref(book: str, ref: str) -> BaseResponse:
    found = ask("read_context", book=book, ref=ref, before=0, after=0)
    chapter, paragraph = map(int, found["paragraphs"][0]["ref"].split(":"))
    (entry,) = ask("get_toc", book=found["book"], from_chapter=chapter, to_chapter=chapter)["chapters"]
    is_one_page = entry["chars"] <= _PAGE_CHARS and entry["paragraphs"] <= _PAGE_PARAGRAPHS
    start = None if is_one_page or paragraph <= 1 + _PARAGRAPHS_ABOVE else paragraph - _PARAGRAPHS_ABOVE
    kept = {name: request.args.get(name) for name in ("q", "exact")}
    return redirect(f"{address('book', found['book'], chapter, start=start, **kept)}#p{paragraph}", 303)


@pages.get("/book/<book>/<int:chapter>")
def reader(book: str, chapter: int) -> Response:
    text = ask("read_chapter", book=book, chapter=chapter, start=request.args.get("start"), max_chars=_PAGE_CHARS)
    patterns = []
    with suppress(BadRequest):
        patterns = patterns_of([request.args.get("q", "")], "exact" in request.args)

    def leading_to(link: dict[str, Any] | None) -> str | None:
        place = link["arguments"] if link else {}
        return address("book", text["book"], place["chapter"], start=place.get("start")) if place else None

    is_continued = bool(text["paragraphs"]) and not text["paragraphs"][0]["ref"].endswith(":1")
    info = ask("get_book", book=text["book"])
    return page(
        "reader",
        book=info,
        position=_own_position(info),
        text=text,
        patterns=patterns,
        previous=address("book", text["book"], chapter) if is_continued else leading_to(text["links"].get("previous")),
        following=leading_to(text["next"] or text["links"].get("next")),
    )
