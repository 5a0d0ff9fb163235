"""Finding notes."""

from itertools import accumulate
from typing import Annotated, Literal

from pydantic import Field

from booksapi.api.operations.hits import NoteHints
from booksapi.api.operations.notes import notes_book, spoiler_free, visible_books
from booksapi.api.parameters import (
    DEFAULT_MAX_CHARS,
    Limit,
    MaxChars,
    NotesToChapter,
    Offset,
    Period,
    Since,
    Until,
    paged,
)
from booksapi.api.registry import Call, Link, Parameters, Reply, link, operation
from booksapi.errors import BadRequest
from booksapi.library.notes import recall as recalling
from booksapi.library.notes.meaning import Nearest, nearest_notes
from booksapi.model import PERSONAL, Access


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
    to_chapter: NotesToChapter = None
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    limit: Limit = 20
    offset: Offset = 0


class RecalledNote(Reply):
    book: str
    path: str
    status: str
    cold: bool = Field(False, description="Unchanged for 60 days.")
    match: Literal["meaning"] | None = Field(None, description="It does not match the terms, but is near in meaning.")
    revision: str
    content: str
    rest: Link | None = Field(None, description="Where the content was cut: the rest of it.")


class RecalledNotes(Reply):
    total: int
    some_terms_only: bool = Field(False, description="No note has every term, so these have some.")
    notes: list[RecalledNote]
    notice: str | None = Field(None, description="Why recall by meaning gave less than it might.")
    next: Link | None


@operation("GET /api/recall", needs=Access.PUBLIC, example=lambda sample: {"q": sample.term or "tea"})
def recall(call: Call, asked: Recall) -> RecalledNotes:
    """Whole notes that match q, or the latest, ready for a prompt. Titles and aliases rank first."""
    period, status = Period.of(asked.since, asked.until), (asked.status or "").lower()
    with call.snapshot() as snapshot:
        books = [notes_book(call, snapshot, asked.book)] if asked.book else visible_books(call, snapshot)
        languages = [own.language if (own := snapshot.with_id(book)) else "en" for book in books]
    query = NoteHints(call, books).parse(asked.q, exact=False) if asked.q else None
    shelves = [list(call.library.vault.notebook(book).index.refresh().notes.values()) for book in books]
    if asked.to_chapter is not None and not asked.book:
        raise BadRequest("missing_parameter", "to_chapter is a chapter of one book, and book is missing.", "Add book.")
    is_safe = spoiler_free(call, books[0] if asked.book else PERSONAL, asked.to_chapter)
    admitted = {
        note
        for notes in shelves
        for note in notes
        if (status in ("any", note.status) if status else note.status != "superseded")
        and (not (asked.since or asked.until) or period.holds(note.updated))
        and is_safe(note)
    }
    found = recalling.recall(list(zip(languages, shelves, strict=True)), query, admitted, call.library.caches.blocks)
    page, rest = paged("recall", asked, found.notes, lambda note: len(note.content))
    room, by_meaning = asked.max_chars, Nearest([])
    if asked.q and not rest and call.library.settings.embedding_model and call.access is Access.FULL:
        by_meaning = nearest_notes(call.library, asked.q, list(admitted - set(found.notes)))
    spare = room - sum(len(note.content) for note in page)
    sizes = accumulate(len(note.content) for note in by_meaning.notes)
    near = [note for note, size in zip(by_meaning.notes, sizes, strict=True) if size <= spare]
    near = near or by_meaning.notes[: not page]
    entries = [
        RecalledNote(
            **{key: getattr(note, key) for key in ("book", "path", "status", "revision")},
            cold=note.is_cold,
            match="meaning" if note in near else None,
            content=note.content[:room],
            rest=link("read_memory", book=note.book, path=note.path, offset=room) if len(note.content) > room else None,
        )
        for note in [*page, *near]
    ]
    return RecalledNotes(
        total=len(found.notes), some_terms_only=found.is_partial, notes=entries, notice=by_meaning.notice, next=rest
    )
