"""Listing books, and taking up work on one."""

from typing import Annotated

from pydantic import Field

from booksapi.api.operations.notes import NoteEntry, note_entry, notes_book, spoiler_free
from booksapi.api.operations.todos import Todo, open_todos
from booksapi.api.parameters import (
    Limit,
    NotesBook,
    NotesToChapter,
    Offset,
    Reader,
    paged,
)
from booksapi.api.registry import Call, Link, Parameters, Reply, link, operation
from booksapi.model import PERSONAL, Access, BookInfo, Kind

_INDEX_CHARS, _RULES_CHARS, _MOST_TODOS = 6000, 10_000, 20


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


@operation("GET /api/books", needs=Access.PUBLIC)
def list_books(call: Call, asked: ListBooks) -> Books:
    """The books, with their ids. q filters by title or author."""
    with call.snapshot() as snapshot:
        books = snapshot.matching(asked.q) if asked.q else snapshot.books
    page, rest = paged("list_books", asked, books, lambda book: len(book.info.details.title))
    return Books(
        total=len(books),
        books=[ListedBook(**vars(book_entry(book.info)), url=link("get_book", book=book.id)) for book in page],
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
    rules: str | None = Field(description="The user's rules for keeping notes.")
    todos: list[Todo] | None = Field(None, description="For _personal: what is open, the soonest due first.")


@operation("GET /api/books/{book}", needs=Access.PUBLIC, example=lambda sample: {"book": sample.book})
def get_book(call: Call, asked: GetBook) -> BookReply:
    """Start here: a book's details, the index of its notes, and the user's rules for notes. With book=_personal,
    what the user is working on."""
    with call.snapshot() as snapshot:
        info = None if asked.book == PERSONAL else snapshot.book(asked.book).info
        book = info.id if info else notes_book(call, snapshot, PERSONAL)
    notes = [note for note in call.library.vault.notebook(book).index.refresh().notes.values() if not note.is_todo]
    notes = list(filter(spoiler_free(call, book, asked.to_chapter), notes))
    entries, room = [], _INDEX_CHARS
    for note in sorted(notes, key=lambda note: (note.status == "superseded", -note.modified, note.path)):
        entry = note_entry(note)
        if (room := room - len(entry.model_dump_json(exclude_defaults=True))) < 0:
            break
        entries.append(entry)
    rules = call.library.vault.rules() if call.access >= Access.AGENT else None
    same = {"book": book, "to_chapter": asked.to_chapter}
    links = {"memory": link("list_memory", **same), "recall": link("recall", **same)}
    personal = BookEntry(id=PERSONAL, title="Personal notes", authors=[], language="und", chapters=0, chars=0)
    return BookReply(
        **vars(book_entry(info) if info else personal),
        description=info.details.description if info else "Notes about the user or the whole library.",
        warnings=list(info.warnings) if info else [],
        links={"toc": link("get_toc", **same), "start": link("read_chapter", chapter=1, **same), **links}
        if info
        else {**links, "todos": link("list_todos")},
        reader=call.reader(book) if info else None,
        notes=entries,
        notes_total=len(notes),
        rules=rules if rules is None or len(rules) <= _RULES_CHARS else f"{rules[:_RULES_CHARS]}… (cut here)",
        todos=None if info else open_todos(call)[:_MOST_TODOS],
    )
