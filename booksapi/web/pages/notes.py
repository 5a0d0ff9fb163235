"""The pages for notes and todos."""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from flask import Blueprint, Response, request
from werkzeug import Response as BaseResponse

from booksapi.access import Permission
from booksapi.errors import BadRequest, BooksApiError, Conflict, NotFound, TooLarge, Unavailable
from booksapi.library.notes import Note, citations_in
from booksapi.library.notes.reader import path_from
from booksapi.model import LARGEST_MAX_CHARS
from booksapi.web.arguments import MAX_BODY_BYTES
from booksapi.web.pages.layout import ask, go_to, page
from booksapi.web.pages.markdown import note_address, rendered
from booksapi.web.request_context import visit

pages = Blueprint("notes", __name__)

_NOTES_A_PAGE, _MOST_TODOS = 200, 1000
_MOST_PASSAGES, _MOST_CHANGES, _MOST_DIFFERENCES = 30, 20, 500
_DIFF_HEADER_LINES = 2


def _note(book: str, path: str, revision: str | None = None) -> Note:
    with visit().caller.view() as view:
        return view.notes.find(view.notes.book_id(book), path, revision)


def _differences(old: str, new: str) -> list[str]:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm="")
    return list(islice(lines, _DIFF_HEADER_LINES, _MOST_DIFFERENCES))


def _passages(note: Note) -> Iterator[dict[str, Any]]:
    """Read the paragraphs that a note cites. One that does not exist has no text."""
    groups = citations_in(note.content)
    citations = dict.fromkeys(each for cited in groups for each in cited.citations if not each.is_gone)
    for citation in islice(citations, _MOST_PASSAGES):
        passage = {"book": citation.book or note.book, "ref": str(citation.ref), "text": None}
        with suppress(BooksApiError):
            found = ask("read_context", book=passage["book"], ref=passage["ref"], before=0, after=0)
            passage |= {"text": found["paragraphs"][0]["text"], "title": found["chapters"][0]["title"]}
        yield passage


@pages.get("/book/<book>/notes")
def note_list(book: str) -> Response:
    info, q, offset = ask("get_book", book=book), request.args.get("q", ""), request.args.get("offset")
    reply = (
        ask("recall", book=book, q=q, status="any", limit=_NOTES_A_PAGE, max_chars=LARGEST_MAX_CHARS, offset=offset)
        if q
        else ask("list_memory", book=book, limit=_NOTES_A_PAGE, offset=offset)
    )
    checks = visit().caller.grant.allows(Permission.WRITE_NOTES) and not q and not offset
    return page("notes", book=info, q=q, reply=reply, problems=ask("check_memory", book=book) if checks else None)


def _editor(book: str, status: int = 200, **values: Any) -> Response:
    visit().caller.grant.require(Permission.WRITE_NOTES, "Editing")
    return page(
        "editor",
        status,
        book=ask("get_book", book=book),
        **{"error": None, "differences": [], "revision": "", "warnings": []} | values,
    )


def _history(book: str, path: str) -> Response:
    changes = ask("memory_history", book=book, path=path, limit=_MOST_CHANGES + 1)["changes"]
    texts = [_note(book, path, change["revision"]).content for change in changes]
    shown = [
        change | {"differences": _differences(old, new)}
        for change, new, old in zip(changes, texts, [*texts[1:], ""], strict=False)
    ]
    return page("history", book=ask("get_book", book=book), path=path, changes=shown[:_MOST_CHANGES])


@pages.get("/book/<book>/notes/<path:path>")
def note_page(book: str, path: str) -> Response:
    if request.args.get("view") == "history":
        return _history(book, path)
    note = _note(book, path)
    if request.args.get("view") == "edit":
        return _editor(book, path=note.path, content=note.content, revision=note.revision)
    with visit().caller.view() as view:
        linked = view.notes.with_links(note)
    addresses = {target: note_address(other.book, other.path) for target, other in linked.targets.items() if other}
    body = note.body
    if body.lstrip().startswith(f"# {note.title}"):  # the page shows the title itself
        body = body.lstrip().partition("\n")[2]
    return page(
        "note",
        book=ask("get_book", book=book),
        note=note,
        html=rendered(body, note, addresses),
        passages=list(_passages(note)),
        backlinks=[(path_from(note.book, other), note_address(other.book, other.path)) for other in linked.backlinks],
    )


@pages.get("/book/<book>/new-note")
def new_note(book: str) -> Response:
    return _editor(book, path=request.args.get("path", ""), content="")


@pages.post("/book/<book>/notes")
def save_note(book: str) -> BaseResponse:
    visit().caller.grant.require(Permission.WRITE_NOTES, "Editing")
    request.max_form_memory_size = MAX_BODY_BYTES
    path, revision = request.form.get("path", "").strip(), request.form.get("revision", "")
    if restored := request.form.get("restore"):
        return go_to("book", book, "notes", ask("edit_memory", book=book, path=path, restore=restored)["path"])
    # A browser sends every line end as CRLF.
    typed = request.form.get("content", "")
    content = typed if request.form.get("crlf") else typed.replace("\r\n", "\n")
    try:
        written = ask("write_memory", book=book, path=path, content=content, if_revision=revision)
    except Conflict as conflict:
        present = Note(book, path, content="", revision="", modified=0)
        with suppress(NotFound):
            present = _note(book, path)
        differences = _differences(present.content, content)
        return _editor(
            book, 409, path=path, content=content, revision=present.revision, error=conflict, differences=differences
        )
    except (BadRequest, TooLarge, Unavailable) as error:
        return _editor(book, error.status, path=path, content=content, revision=revision, error=error)
    if written["warnings"]:
        return _editor(
            book, path=written["path"], content=content, revision=written["revision"], warnings=written["warnings"]
        )
    return go_to("book", written["book"], "notes", written["path"])


@pages.get("/todos")
def todos() -> Response:
    return page("todos", todos=ask("list_todos", limit=_MOST_TODOS)["todos"])


@pages.post("/todos")
def change_todos() -> BaseResponse:
    ask("update_todo" if "id" in request.form else "add_todo", **request.form.to_dict())
    return go_to("todos")
