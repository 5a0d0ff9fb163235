"""Listing books, and taking up work on one."""

from typing import Annotated

from pydantic import Field

from booksapi.access import Permission
from booksapi.api.operations.notes import NoteEntry, note_entry
from booksapi.api.operations.todos import Todo
from booksapi.api.parameters import (
    Limit,
    NotesBook,
    NotesToChapter,
    Offset,
    Reader,
    Withheld,
    paged,
    withheld_notice,
)
from booksapi.api.registry import Door, Link, Parameters, Reply, link, operation
from booksapi.library.notes import Note
from booksapi.library.view import View
from booksapi.model import PERSONAL, BookInfo, Details, Kind

_INDEX_CHARS, _RULES_CHARS, _MOST_TODOS = 6000, 10_000, 20
_PERSONAL_DETAILS = Details("Personal notes", language="und", description="Notes about the user or the whole library.")
_PERSONAL_AS_A_BOOK = BookInfo(PERSONAL, _PERSONAL_DETAILS, chapters=0, chars=0, warnings=(), text_hash="")


class BookEntry(Reply):
    id: str
    title: str
    authors: list[str]
    language: str
    chapters: int
    chars: int
    kind: Kind = Field("book", description="chats, for an archive of conversations.")


def book_entry(info: BookInfo) -> BookEntry:
    details = info.details
    return BookEntry(
        id=info.id,
        title=details.title,
        authors=list(details.authors),
        language=details.language,
        chapters=info.chapters,
        chars=info.chars,
        kind=info.kind,
    )


class ListBooks(Parameters):
    q: Annotated[str | None, Field(max_length=2000, description="Part of a title or of an author's name.")] = None
    limit: Limit = 50
    offset: Offset = 0


class ListedBook(BookEntry):
    url: Link


class Books(Reply):
    total: int
    books: list[ListedBook]
    next: Link | None


@operation("GET /api/books", needs=Permission.READ)
def list_books(view: View, asked: ListBooks) -> Books:
    """The books, with their ids. q filters by title or author."""
    books = view.books(asked.q)
    page, rest = paged("list_books", asked, books, lambda book: len(book.details.title))
    return Books(
        total=len(books),
        books=[ListedBook(**vars(book_entry(book)), url=link("get_book", book=book.id)) for book in page],
        next=rest,
    )


class GetBook(Parameters):
    book: NotesBook
    to_chapter: NotesToChapter = None


class BookReply(BookEntry):
    description: str
    warnings: list[str] = Field(description="What the importer had to mend or leave out.")
    links: dict[str, Link]
    reader: Reader = None
    notes: list[NoteEntry] = Field(description="The latest notes, as many as fit; links.memory has them all.")
    notes_total: int
    withheld: Withheld = None
    rules: str | None = Field(description="The user's rules for keeping notes.")
    todos: list[Todo] | None = Field(None, description="For _personal: what is open, the soonest due first.")


def _index_of(notes: list[Note]) -> list[NoteEntry]:
    """List the latest notes that fit, with the superseded ones last."""
    entries, room = [], _INDEX_CHARS
    for note in sorted(notes, key=lambda note: (note.status == "superseded", -note.modified, note.path)):
        entry = note_entry(note)
        room -= len(entry.model_dump_json(exclude_defaults=True))
        if room < 0:
            break
        entries.append(entry)
    return entries


@operation("GET /api/books/{book}", needs=Permission.READ, example=lambda sample: {"book": sample.book})
def get_book(view: View, asked: GetBook, door: Door) -> BookReply:
    """Start here: a book's details, the index of its notes, and the user's rules for notes. With book=_personal,
    what the user is working on."""
    is_personal = asked.book == PERSONAL
    info = _PERSONAL_AS_A_BOOK if is_personal else view.book(asked.book).info
    notes = [note for note in view.notes.listed(view.notes.book_id(info.id), asked.to_chapter) if not note.is_todo]
    rules = view.notes.rules()
    same = {"book": info.id, "to_chapter": asked.to_chapter}
    links = {"memory": link("list_memory", **same), "recall": link("recall", **same)}
    todos = None
    if is_personal:
        links["todos"] = link("list_todos")
        todos = [Todo(**todo._asdict()) for todo in view.todos.listed("open")[:_MOST_TODOS]]
    else:
        links = {"toc": link("get_toc", **same), "start": link("read_chapter", chapter=1, **same), **links}
    return BookReply(
        **vars(book_entry(info)),
        description=info.details.description,
        warnings=list(info.warnings),
        links=links,
        reader=None if is_personal else door.reader_url(info.id),
        notes=_index_of(notes),
        notes_total=len(notes),
        withheld=withheld_notice(view.notes.withholds_any(info.id, asked.to_chapter)),
        rules=rules if rules is None or len(rules) <= _RULES_CHARS else f"{rules[:_RULES_CHARS]}… (cut here)",
        todos=todos,
    )
