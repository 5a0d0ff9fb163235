"""The notes that one caller can see. The grant and the spoiler guard on notes are applied here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from booksapi.access import Grant, Permission
from booksapi.errors import BadRequest, NotFound, shown
from booksapi.library.catalog import Catalog
from booksapi.library.notes.citation_check import CitationChecker, NoteProblem
from booksapi.library.notes.filters import NoteFilter, is_spoiler
from booksapi.library.notes.hints import NoteHints
from booksapi.library.notes.lint import check_notes
from booksapi.library.notes.meaning import NearestNotes, nearest_notes
from booksapi.library.notes.recall import NoteGroup, Recalled, recall
from booksapi.library.selection import ChapterName, SelectedBook
from booksapi.model import PERSONAL
from booksapi.notes.graph import Graph
from booksapi.notes.history import Change
from booksapi.notes.note import Note
from booksapi.search.query import parse_query

if TYPE_CHECKING:
    from booksapi.library.library import OpenLibrary

_MOST_LINKS = 500


class LinkedNote(NamedTuple):
    note: Note
    targets: dict[str, Note | None]  # where each of its links leads
    backlinks: list[Note]
    withholds_any: bool  # the spoiler guard has left out a link


def path_from(book: str, note: Note) -> str:
    """Name a note as seen from a book: one of another book has that book's id in front."""
    return note.path if note.book == book else f"{note.book}/{note.path}"


class NoteReader:
    """Reads notes for a view. `book` is always an id that `book_id` has given."""

    def __init__(self, library: "OpenLibrary", catalog: Catalog, grant: Grant) -> None:
        self._library = library
        self._vault = library.vault
        self._catalog = catalog
        self._grant = grant

    def _is_removed(self, book: str) -> bool:
        return book != PERSONAL and not self._library.shelf.holds(book)

    def _may_see(self, book: str) -> bool:
        if book == PERSONAL:
            return self._grant.allows(Permission.PERSONAL_NOTES)
        # A removed book may have been private, and nothing is left to say so.
        return self._grant.allows(Permission.MANAGE_BOOKS) or self._catalog.with_id(book) is not None

    def books(self) -> list[str]:
        """List the ids of the books that have notes, `_personal` among them."""
        return list(filter(self._may_see, self._vault.books()))

    def book_id(self, asked: str) -> str:
        """Find whose notes a caller means: a book's, a removed book's, or the personal ones."""
        if asked == PERSONAL:
            self._grant.require(Permission.PERSONAL_NOTES, PERSONAL)
            return PERSONAL
        if self._is_removed(asked) and asked in self._vault.books() and self._may_see(asked):
            return asked
        return self._catalog.book(asked).id

    def linkable_books(self, book: str) -> list[str]:
        """List the books whose notes a note of this book may link to."""
        return sorted({book, *self.books()})

    def _guard(self, book: str, to_chapter: ChapterName | None) -> int | None:
        guards = [self._grant.to_chapter, to_chapter]
        if book == PERSONAL or all(guard is None for guard in guards):
            return None
        return SelectedBook.of(self._catalog.book(book), guards).guard

    def _all(self, book: str) -> list[Note]:
        return list(self._vault.notebook(book).index.refresh().notes.values())

    def _unspoiled(self, book: str, guard: int | None) -> list[Note]:
        return [note for note in self._all(book) if not is_spoiler(note, guard)]

    def withholds_any(self, book: str, to_chapter: ChapterName | None) -> bool:
        """Tell whether the spoiler guard withholds any of a book's notes.

        No query or filter narrows this, since the answer would then show what a withheld note says.
        """
        guard = self._guard(book, to_chapter)
        return guard is not None and any(is_spoiler(note, guard) for note in self._all(book))

    def listed(self, book: str, to_chapter: ChapterName | None = None, wanted: NoteFilter | None = None) -> list[Note]:
        """List a book's notes in the order of their paths."""
        notes = self._unspoiled(book, self._guard(book, to_chapter))
        return sorted(filter((wanted or NoteFilter()).admits, notes), key=lambda note: note.path)

    def recent_paths(self, book: str) -> list[str]:
        """List the paths of a book's notes quickly. One that was just added by hand may be missing."""
        return list(self._vault.notebook(book).index.refresh(for_hints=True).notes)

    def find(self, book: str, path: str, revision: str | None = None, to_chapter: ChapterName | None = None) -> Note:
        """Find a note by its path, or by a name that a link would find it by; at an earlier revision if asked."""
        notebook, guard = self._vault.notebook(book), self._guard(book, to_chapter)
        note = notebook.find(path) or Graph(self._vault, [book]).resolve(path, book)
        if revision and (note is None or note.revision != revision):
            self._grant.require(Permission.WRITE_NOTES, "An old revision")
            note = notebook.old(note.path if note else path, revision)
        if note is None:
            # Its history would tell the name that it was moved to.
            raise notebook.missing(path, with_history=guard is None and self._grant.allows(Permission.WRITE_NOTES))
        if is_spoiler(note, guard):
            raise NotFound(
                "note_withheld",
                f"The note {shown(path)} is withheld: it cites nothing, or a chapter after to_chapter ({guard}).",
                "list_memory with that to_chapter lists those that can be read.",
            )
        return note

    def with_links(self, note: Note, to_chapter: ChapterName | None = None) -> LinkedNote:
        """Follow a note's links both ways. One to a withheld note leads nowhere, and one from it is left out."""
        graph, guard = Graph(self._vault, self.linkable_books(note.book)), self._guard(note.book, to_chapter)

        def is_withheld(other: Note | None) -> bool:
            return other is not None and other.book == note.book and is_spoiler(other, guard)

        targets = list(dict.fromkeys(link.target for link in note.links))[:_MOST_LINKS]
        resolved = {target: graph.resolve(target, note.book, note.path) for target in targets}
        sources = sorted((source for source, _ in graph.links_to(note)), key=lambda each: path_from(note.book, each))
        return LinkedNote(
            note,
            {target: None if is_withheld(other) else other for target, other in resolved.items()},
            [source for source in sources if not is_withheld(source)][:_MOST_LINKS],
            withholds_any=any(map(is_withheld, [*resolved.values(), *sources])),
        )

    def history(self, book: str, path: str | None) -> list[Change]:
        """List the changes to one note, or to all of a book's, the newest first."""
        return list(self._vault.notebook(book).changes(path))

    def rules(self) -> str | None:
        """Return the user's rules for keeping notes, to a caller that may keep any."""
        return self._vault.rules() if self._grant.allows(Permission.WRITE_NOTES) else None

    def citation_checker(self) -> CitationChecker:
        return CitationChecker(self._catalog, self._grant.to_chapter)

    def problems(self, book: str) -> list[NoteProblem]:
        """List what needs mending in a book's notes, the gravest first."""
        return check_notes(book, Graph(self._vault, self.linkable_books(book)), self.citation_checker())

    def recall(self, asked: str | None, q: str | None, to_chapter: ChapterName | None, wanted: NoteFilter) -> Recalled:
        """Rank the notes that match `q`, of one book or of all. Without `q`, the latest come first."""
        if to_chapter is not None and not asked:
            raise BadRequest(
                "missing_parameter", "to_chapter is a chapter of one book, and book is missing.", "Add book."
            )
        books = [self.book_id(asked)] if asked else self.books()
        guards = {book: self._guard(book, to_chapter) for book in books}
        query = parse_query(q, names_of=NoteHints(self._vault, guards).names_of) if q else None
        groups: list[NoteGroup] = []
        admitted: set[Note] = set()
        for book in books:
            opened, notes = self._catalog.with_id(book), self._unspoiled(book, guards[book])
            groups.append(NoteGroup(opened.language if opened else "en", notes, is_guarded=guards[book] is not None))
            admitted.update(filter(wanted.admits, notes))
        return recall(groups, query, admitted, self._library.caches.blocks)

    def nearest_in_meaning(self, q: str, notes: Sequence[Note]) -> NearestNotes:
        """Choose those of the notes nearest to `q` in meaning, if the user has a model and the caller may use it."""
        if not (self._library.settings.embedding_model and self._grant.allows(Permission.USE_MODEL)):
            return NearestNotes([])
        return nearest_notes(self._library.settings, self._library.database, q, notes)
