"""Reading a book's notes."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated

from pydantic import Field

from booksapi.api.dispatch import require
from booksapi.api.parameters import (
    DEFAULT_MAX_CHARS,
    Limit,
    MaxChars,
    NotesBook,
    NotesToChapter,
    Offset,
    Period,
    Since,
    Until,
    paged,
    span_of,
)
from booksapi.api.registry import Call, Link, Parameters, Reply, again, operation
from booksapi.library.catalog import Snapshot
from booksapi.library.notes.lint import check_notes
from booksapi.model import PERSONAL, Access
from booksapi.notes.note import Note, name_key
from booksapi.notes.vault import Graph

_MOST_LINKS = 500


def visible_books(call: Call, snapshot: Snapshot) -> list[str]:
    """The books with notes that this caller may see. A removed book's might be private, so those need full access."""
    noted = call.library.vault.books()
    return noted if call.access is Access.FULL else [book for book in noted if snapshot.with_id(book)]


def notes_book(call: Call, snapshot: Snapshot, asked: str) -> str:
    if asked == PERSONAL:
        require(call, Access.FULL, PERSONAL)
        return PERSONAL
    is_removed = (
        call.access is Access.FULL and not call.library.shelf.holds(asked) and asked in call.library.vault.books()
    )
    return asked if is_removed else snapshot.book(asked).id


def open_notes(call: Call, asked: str) -> tuple[str, list[str]]:
    """The id of the book, and those of all whose notes its own may link to."""
    with call.snapshot() as snapshot:
        book = notes_book(call, snapshot, asked)
        return book, sorted({book, *visible_books(call, snapshot)})


def spoiler_free(call: Call, book: str, to_chapter: int | str | None) -> Callable[[Note], bool]:
    if to_chapter is None or book == PERSONAL:
        return lambda _: True
    with call.snapshot() as snapshot:
        last = span_of(snapshot.book(book), None, to_chapter)[-1]
    return lambda note: 0 < note.last_cited <= last  # one that cites nothing may know anything


def path_from(book: str, note: Note) -> str:
    return note.path if note.book == book else f"{note.book}/{note.path}"


class NoteEntry(Reply):
    path: str
    title: str
    aliases: list[str] | None = None
    summary: str
    status: str
    cold: bool = Field(False, description="Unchanged for 60 days.")
    updated: datetime
    chars: int


def note_entry(note: Note) -> NoteEntry:
    return NoteEntry(
        **{key: getattr(note, key) for key in ("path", "title", "summary", "status", "updated")},
        aliases=note.aliases or None,
        cold=note.is_cold,
        chars=len(note.content),
    )


class ListMemory(Parameters):
    book: NotesBook
    folder: Annotated[str | None, Field(description="Only the notes in this folder, or below it.")] = None
    status: Annotated[str | None, Field(description="Only those with this status.")] = None
    type: Annotated[str | None, Field(description="Only those with this type in their front matter.")] = None
    tag: Annotated[str | None, Field(description="Only those with this tag, or one nested in it.")] = None
    since: Since = None
    until: Until = None
    to_chapter: NotesToChapter = None
    limit: Limit = 100
    offset: Offset = 0


class NoteList(Reply):
    book: str
    total: int
    notes: list[NoteEntry]
    next: Link | None


def _is_under(name: str, parent: str) -> bool:
    return f"{name_key(name)}/".startswith(f"{name_key(parent).strip('/#')}/".lstrip("/"))


@operation("GET /api/books/{book}/memory", needs=Access.PUBLIC, example=lambda sample: {"book": sample.note_book})
def list_memory(call: Call, asked: ListMemory) -> NoteList:
    """A book's notes, without their content."""
    (book, _), period = open_notes(call, asked.book), Period.of(asked.since, asked.until)
    is_safe = spoiler_free(call, book, asked.to_chapter)
    notes = [
        note
        for _, note in sorted(call.library.vault.notebook(book).index.refresh().notes.items())
        if (not asked.folder or _is_under(note.path, asked.folder))
        and (not asked.status or note.status == asked.status.lower())
        and (not asked.type or name_key(note.field("type")) == name_key(asked.type))
        and (not asked.tag or any(_is_under(tag, asked.tag) for tag in note.tags))
        and period.holds(note.updated)
        and is_safe(note)
    ]
    page, rest = paged("list_memory", asked, notes, lambda note: len(note.summary) + len(note.title))
    return NoteList(book=book, total=len(notes), notes=[note_entry(note) for note in page], next=rest)


class ReadMemory(Parameters):
    book: NotesBook
    path: Annotated[str, Field(description="The note's path, or a name that a [[link]] would find it by.")]
    revision: Annotated[str | None, Field(description="An earlier revision, from memory_history.")] = None
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    offset: Annotated[int, Field(ge=0, le=10**9, description="How many characters to skip; next sets it.")] = 0


class Wikilink(Reply):
    target: str
    book: str | None = Field(None, description="Where it leads to another book's note.")
    path: str | None = Field(description="The note that it leads to, if any does.")


class NoteText(Reply):
    book: str
    path: str
    content: str
    revision: str
    wikilinks: list[Wikilink]
    backlinks: list[str]
    next: Link | None = Field(description="The rest of the content. Read it all before you replace the note.")


@operation(
    "GET /api/books/{book}/memory/{path}",
    needs=Access.PUBLIC,
    example=lambda sample: {"book": sample.note_book, "path": sample.note},
)
def read_memory(call: Call, asked: ReadMemory) -> NoteText:
    """A note, with its revision, links and backlinks."""
    book, books = open_notes(call, asked.book)
    notebook, graph = call.library.vault.notebook(book), Graph(call.library.vault, books)
    note = notebook.find(asked.path) or Graph(call.library.vault, [book]).resolve(asked.path, book)
    if asked.revision and (note is None or note.revision != asked.revision):
        require(call, Access.AGENT, "An old revision")
        note = notebook.old(note.path if note else asked.path, asked.revision)
    if note is None:
        raise notebook.missing(asked.path, with_history=call.access >= Access.AGENT)
    targets = {
        target: graph.resolve(target, book, note.path)
        for target in list(dict.fromkeys(link.target for link in note.links))[:_MOST_LINKS]
    }
    beyond = asked.offset + asked.max_chars
    return NoteText(
        book=book,
        path=note.path,
        content=note.content[asked.offset : beyond],
        revision=note.revision,
        wikilinks=[
            Wikilink(target=target, book=to.book if to and to.book != book else None, path=to.path if to else None)
            for target, to in targets.items()
        ],
        backlinks=sorted(path_from(book, source) for source, _ in graph.links_to(note))[:_MOST_LINKS],
        next=again("read_memory", asked, offset=beyond, revision=note.revision) if beyond < len(note.content) else None,
    )


class MemoryHistory(Parameters):
    book: NotesBook
    path: Annotated[str | None, Field(description="One note's path. Without it, every note's changes.")] = None
    limit: Limit = 50
    offset: Offset = 0


class ChangeEntry(Reply):
    path: str
    revision: str
    action: str = Field(description="create, replace, append, edit, edit_by_hand, move, mend_links, restore or delete.")
    time: str
    old_path: str = ""


class Changes(Reply):
    book: str
    total: int
    changes: list[ChangeEntry]
    next: Link | None


@operation(
    "GET /api/books/{book}/memory-history", needs=Access.AGENT, example=lambda sample: {"book": sample.note_book}
)
def memory_history(call: Call, asked: MemoryHistory) -> Changes:
    """Changes to notes, newest first. read_memory reads any of their revisions."""
    book, _ = open_notes(call, asked.book)
    changes = list(call.library.vault.notebook(book).changes(asked.path))
    page, rest = paged("memory_history", asked, changes, lambda change: 60 + len(change.path))
    return Changes(
        book=book, total=len(changes), changes=[ChangeEntry(**change._asdict()) for change in page], next=rest
    )


class CheckMemory(Parameters):
    book: NotesBook
    limit: Limit = 100
    offset: Offset = 0


class ProblemEntry(Reply):
    path: str
    kind: str = Field(
        description="misquote, bad_ref, duplicate, broken_link, missing_note, orphan, no_successor, "
        "bad_front_matter or unreadable."
    )
    detail: str
    ref: str | None = Field(None, description="Where the quoted words are now.")


class Problems(Reply):
    book: str
    total: int
    problems: list[ProblemEntry]
    next: Link | None


@operation("GET /api/books/{book}/memory-check", needs=Access.AGENT, example=lambda sample: {"book": sample.note_book})
def check_memory(call: Call, asked: CheckMemory) -> Problems:
    """What needs mending in the notes: misquotes, bad refs, broken links, duplicates, orphans."""
    book, books = open_notes(call, asked.book)
    with call.snapshot() as snapshot:
        problems = check_notes(book, Graph(call.library.vault, books), snapshot)
    page, rest = paged("check_memory", asked, problems, lambda problem: len(problem.detail))
    return Problems(
        book=book, total=len(problems), problems=[ProblemEntry(**problem._asdict()) for problem in page], next=rest
    )
