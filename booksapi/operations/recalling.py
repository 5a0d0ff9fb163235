"""Finding notes."""

from typing import Annotated

from pydantic import Field

from booksapi.library import recall as recalling
from booksapi.model import Access
from booksapi.operations.fields import DEFAULT_MAX_CHARS, Limit, MaxChars, Offset, Period, Since, Until, paged
from booksapi.operations.hits import Steering
from booksapi.operations.notes import notes_book, visible_books
from booksapi.operations.registry import Call, Link, Parameters, Reply, link, operation


class Recall(Parameters):
    q: Annotated[str | None, Field(description="As in search, anywhere in one note. Without it, the latest notes.")] = (
        None
    )
    book: Annotated[str | None, Field(description="One book, or _personal. Without it, all notes.")] = None
    status: Annotated[
        str | None, Field(description="Only this status, or any. Superseded notes come only on request.")
    ] = None
    since: Since = None
    until: Until = None
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    limit: Limit = 20
    offset: Offset = 0


class RecalledNote(Reply):
    book: str
    path: str
    status: str
    cold: bool = Field(False, description="Unchanged for 60 days.")
    revision: str
    content: str
    rest: Link | None = Field(None, description="Where the content was cut: the rest of it.")


class RecalledNotes(Reply):
    total: int
    some_terms_only: bool = Field(False, description="No note has every term, so these have some.")
    notes: list[RecalledNote]
    next: Link | None


@operation("GET /api/recall", needs=Access.PUBLIC, example=lambda sample: {"q": sample.term or "tea"})
def recall(call: Call, asked: Recall) -> RecalledNotes:
    """Whole notes that match q, or the latest, ready for a prompt. Titles and aliases rank first."""
    period, status = Period.of(asked.since, asked.until), (asked.status or "").lower()
    with call.snapshot() as snapshot:
        books = [notes_book(call, snapshot, asked.book)] if asked.book else visible_books(call, snapshot)
        languages = [own.language if (own := snapshot.with_id(book)) else "en" for book in books]
    query = Steering(call, books, guarded=False).parse(asked.q, exact=False) if asked.q else None
    shelves = [list(call.library.vault.notebook(book).index.refresh().notes.values()) for book in books]
    admitted = {
        note
        for notes in shelves
        for note in notes
        if (status in ("any", note.status) if status else note.status != "superseded")
        and (not (asked.since or asked.until) or period.holds(note.updated))
    }
    found = recalling.recall(list(zip(languages, shelves, strict=True)), query, admitted, call.library.caches.blocks)
    page, rest = paged("recall", asked, found.notes, lambda note: len(note.content))
    room = asked.max_chars
    entries = [
        RecalledNote(
            **{key: getattr(note, key) for key in ("book", "path", "status", "revision")},
            cold=note.is_cold,
            content=note.content[:room],
            rest=link("read_memory", book=note.book, path=note.path, offset=room) if len(note.content) > room else None,
        )
        for note in page
    ]
    return RecalledNotes(total=len(found.notes), some_terms_only=found.is_partial, notes=entries, next=rest)
