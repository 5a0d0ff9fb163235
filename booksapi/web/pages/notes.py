"""The pages for notes and todos."""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from flask import Blueprint, Response, request
from werkzeug import Response as BaseResponse

from booksapi.api.dispatch import require
from booksapi.errors import BadRequest, BooksApiError, Conflict, NotFound, TooLarge, Unavailable
from booksapi.model import Access
from booksapi.notes.links import citations_in
from booksapi.notes.note import Note
from booksapi.web.arguments import MAX_BODY_BYTES
from booksapi.web.pages.layout import ask, go_to, page
from booksapi.web.pages.markdown import note_address, rendered
from booksapi.web.visit import visit

pages = Blueprint("notes", __name__)

_MOST_PASSAGES, _MOST_CHANGES = 30, 20


def _whole(book: str, path: str, revision: str | None = None) -> dict[str, Any]:
    reply = ask("read_memory", book=book, path=path, revision=revision, max_chars=40_000)
    while reply["next"]:
        rest = ask("read_memory", **reply["next"]["arguments"])
        reply |= {"content": reply["content"] + rest["content"], "next": rest["next"]}
    return reply


def _differences(old: str, new: str) -> list[str]:
    return list(islice(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""), 2, 500))


def _passages(note: Note) -> Iterator[dict[str, Any]]:
    for citation in islice(
        dict.fromkeys(each for cited in citations_in(note.content) for each in cited.citations), _MOST_PASSAGES
    ):
        passage = {"book": citation.book or note.book, "ref": str(citation.ref), "text": None}
        with suppress(BooksApiError):
            found = ask("read_context", book=passage["book"], ref=passage["ref"], before=0, after=0)
            passage |= {"text": found["paragraphs"][0]["text"], "title": found["chapters"][0]["title"]}
        yield passage


@pages.get("/book/<book>/notes")
def note_list(book: str) -> Response:
    info, q, offset = ask("get_book", book=book), request.args.get("q", ""), request.args.get("offset")
    reply = (
        ask("recall", book=book, q=q, status="any", limit=200, max_chars=40_000, offset=offset)
        if q
        else ask("list_memory", book=book, limit=200, offset=offset)
    )
    checks = visit().call.access >= Access.AGENT and not q and not offset
    return page("notes", book=info, q=q, reply=reply, problems=ask("check_memory", book=book) if checks else None)


def _editor(book: str, status: int = 200, **values: Any) -> Response:
    require(visit().call, Access.AGENT, "Editing")
    return page(
        "editor",
        status,
        book=ask("get_book", book=book),
        **{"error": None, "differences": [], "revision": "", "warnings": []} | values,
    )


def _history(book: str, path: str) -> Response:
    changes = ask("memory_history", book=book, path=path, limit=_MOST_CHANGES + 1)["changes"]
    texts = [_whole(book, path, change["revision"])["content"] for change in changes]
    shown = [
        change | {"differences": _differences(old, new)}
        for change, new, old in zip(changes, texts, [*texts[1:], ""], strict=False)
    ]
    return page("history", book=ask("get_book", book=book), path=path, changes=shown[:_MOST_CHANGES])


@pages.get("/book/<book>/notes/<path:path>")
def note_page(book: str, path: str) -> Response:
    if request.args.get("view") == "history":
        return _history(book, path)
    reply = _whole(book, path)
    if request.args.get("view") == "edit":
        return _editor(book, path=reply["path"], content=reply["content"], revision=reply["revision"])
    note = Note(reply["book"], reply["path"], reply["content"], reply["revision"], 0)

    def leading_to(link: dict[str, str]) -> str:
        return note_address(link.get("book", note.book), link["path"])

    targets = {link["target"]: leading_to(link) for link in reply["wikilinks"] if link["path"]}
    has_own_title = note.body.lstrip().startswith(f"# {note.title}")
    return page(
        "note",
        book=ask("get_book", book=book),
        note=note,
        html=rendered(note.body.lstrip().partition("\n")[2] if has_own_title else note.body, note.book, targets),
        passages=list(_passages(note)),
        backlinks=[(name, note_address(*_owner_and_path(note.book, name))) for name in reply["backlinks"]],
    )


def _owner_and_path(book: str, name: str) -> tuple[str, str]:
    """A backlink from another book's note starts with that book's id."""
    vault = visit().call.library.vault
    owner, _, path = name.partition("/")
    return (owner, path) if path and owner in vault.books() and not vault.notebook(book).find(name) else (book, name)


@pages.get("/book/<book>/new-note")
def new_note(book: str) -> Response:
    return _editor(book, path=request.args.get("path", ""), content="")


@pages.post("/book/<book>/notes")
def save_note(book: str) -> BaseResponse:
    require(visit().call, Access.AGENT, "Editing")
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
        present = {"content": "", "revision": ""}
        with suppress(NotFound):
            present = _whole(book, path)
        differences = _differences(present["content"], content)
        return _editor(
            book, 409, path=path, content=content, revision=present["revision"], error=conflict, differences=differences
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
    return page("todos", todos=ask("list_todos", limit=1000)["todos"])


@pages.post("/todos")
def change_todos() -> BaseResponse:
    ask("update_todo" if "id" in request.form else "add_todo", **request.form.to_dict())
    return go_to("todos")
