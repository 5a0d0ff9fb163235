"""The shelf, and importing onto it."""

import zlib
from dataclasses import replace
from typing import Any, BinaryIO, cast

from flask import Blueprint, Response, abort, request

from booksapi.api.dispatch import perform, require
from booksapi.api.registry import as_arguments
from booksapi.errors import BooksApiError
from booksapi.model import Access
from booksapi.web.pages.layout import ask, page
from booksapi.web.visit import visit

pages = Blueprint("shelf", __name__)

_BOOKS_A_PAGE, _COLOURS = 120, 6


def with_cover(book: dict[str, Any]) -> dict[str, Any]:
    record = visit().call.library.shelf.record(book["id"])
    cover = record.source_hash[:8] if record and record.cover else None
    return book | {"cover": cover, "colour": zlib.crc32(book["id"].encode()) % _COLOURS}


def _shelf(results: list[dict[str, Any]]) -> Response:
    q = request.args.get("q", "")
    reply = ask("list_books", q=q, limit=_BOOKS_A_PAGE, offset=request.args.get("offset"))
    books = [with_cover(book) for book in reply["books"]]
    return page("shelf", q=q, books=books, reply=reply, results=results, api_url=f"{visit().addresses.base}/api")


@pages.get("/")
def shelf() -> Response:
    return _shelf([])


@pages.post("/")
def import_files() -> Response:
    current = visit()
    require(current.call, Access.FULL, "Importing")
    current.check_same_site()
    request.max_content_length = current.call.library.settings.max_file_bytes
    results = []
    for file in filter(None, request.files.getlist("file")):
        try:
            call = replace(current.call, upload=cast(BinaryIO, file.stream))
            results.append(perform(call, "import_book", {"filename": file.filename}).plain(as_arguments))
        except BooksApiError as error:
            results.append(
                {"source": file.filename, "status": "refused", "book": None, "warnings": [], "error": str(error)}
            )
    return _shelf(results)


@pages.get("/book/<book>/cover")
def cover(book: str) -> Response:
    found = ask("get_toc", book=book, limit=1)["book"]
    picture = visit().call.library.cover(found) or abort(404)
    return Response(picture[0], mimetype=picture[1], headers={"Cache-Control": "private, max-age=604800"})
