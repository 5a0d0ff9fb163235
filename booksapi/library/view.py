"""The library as one caller may use it. It is all that an operation or a page is handed."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from booksapi.access import Grant
from booksapi.errors import BadRequest, Unavailable
from booksapi.formats.readers import read_cover
from booksapi.library.catalog import Catalog
from booksapi.library.corrections import Correction
from booksapi.library.digests import BookDigests
from booksapi.library.housekeeping import DroppedConversation
from booksapi.library.ingest.importer import Options, Outcome
from booksapi.library.ingest.sources import Source
from booksapi.library.notes.changes import NoteEditor
from booksapi.library.notes.hints import NoteHints
from booksapi.library.notes.reader import NoteReader
from booksapi.library.notes.todos import TodoList
from booksapi.library.people import People
from booksapi.library.search import SearchRequest, SearchResult
from booksapi.library.selection import ChapterName, SelectedBook, Selection
from booksapi.library.snapshot import Snapshot
from booksapi.model import BookInfo
from booksapi.search.deadline import Deadline
from booksapi.search.query import Query
from booksapi.search.quotes import Judgement, judge_quote

if TYPE_CHECKING:
    from booksapi.library.library import OpenLibrary

_COVER_VERSION_DIGITS = 8


class View:
    """Applies the grant and the spoiler guard, and offers search, reading and notes on what they leave.

    The catalog decides which books exist for the caller, a `SelectedBook` which chapters, and `notes` which notes.
    """

    def __init__(self, library: "OpenLibrary", snapshot: Snapshot, grant: Grant) -> None:
        self.grant = grant
        self._library = library
        self._snapshot = snapshot
        self._catalog = Catalog(snapshot, library.shelf, library.caches, library.recent_books, grant)

    @cached_property
    def notes(self) -> NoteReader:
        self._library.check_folder()  # or a volume that has gone would read as having no notes
        return NoteReader(self._library, self._catalog, self.grant)

    @cached_property
    def editor(self) -> NoteEditor:
        return NoteEditor(self._library, self._snapshot, self.notes, self.grant)

    @cached_property
    def todos(self) -> TodoList:
        self._library.check_folder()
        return TodoList(self._library)

    def books(self) -> list[BookInfo]:
        """List the books in the order of their ids."""
        return [book.info for book in self._catalog.books]

    def book(
        self,
        asked: str,
        from_chapter: ChapterName | None = None,
        to_chapter: ChapterName | None = None,
        chapter: ChapterName | None = None,
    ) -> SelectedBook:
        """Select chapters of the one book that the caller named."""
        return SelectedBook.of(self._catalog.book(asked), [self.grant.to_chapter, to_chapter], from_chapter, chapter)

    def select(
        self,
        asked: str | None,
        from_chapter: ChapterName | None = None,
        to_chapter: ChapterName | None = None,
        chapter: ChapterName | None = None,
    ) -> Selection:
        """Turn what a caller named into books and chapters. No name stands for the whole library."""
        if asked is not None:
            return Selection((self.book(asked, from_chapter, to_chapter, chapter),), is_one_book=True)
        if any(name is not None for name in (from_chapter, to_chapter, chapter, self.grant.to_chapter)):
            raise BadRequest(
                "missing_parameter", "A chapter is a chapter of one book, and book is missing.", "Add book."
            )
        return Selection(tuple(SelectedBook.of(book) for book in self._catalog.books), is_one_book=False)

    def _deadline(self) -> Deadline:
        return Deadline(self._library.settings.search_seconds)

    def _hints(self, selection: Selection) -> NoteHints:
        return NoteHints(self._library.vault, {book.id: book.guard for book in selection.books})

    def search(self, selection: Selection, request: SearchRequest) -> SearchResult:
        """Search the selection, with each `@name` standing for the names that its notes give."""
        if "@" in request.q:
            self._library.check_folder()
        return SearchResult(self._catalog, selection, request, self._hints(selection), self._deadline())

    def withholds_notes_on(self, selection: Selection, query: Query) -> bool:
        """Tell whether the spoiler guard keeps a search from naming a note, or from using its aliases."""
        return self._hints(selection).withholds_any(query)

    def people(self, selection: Selection) -> People:
        return People(selection, self._library.caches, self._deadline())

    def check_quote(self, book: SelectedBook, quote: str, limit: int, offset: int = 0) -> Judgement:
        return judge_quote(book.text(self._deadline()), quote, limit, offset)

    def digests(self, book: SelectedBook) -> BookDigests:
        return BookDigests(self._library.shelf, book)

    def cover_versions(self, book_ids: Iterable[str]) -> dict[str, str]:
        """For each of these listed books that has a cover, return a mark that changes whenever the cover does."""
        versions = {}
        for book_id in book_ids:
            with suppress(Unavailable):  # a damaged book goes without its cover, and the others are still shown
                if (record := self._library.shelf.record(book_id)) and record.cover:
                    versions[book_id] = record.source_hash[:_COVER_VERSION_DIGITS]
        return versions

    def cover(self, book: str) -> tuple[bytes, str] | None:
        """Return the cover's picture and its media type."""
        shelf, book_id = self._library.shelf, self._catalog.book(book).id
        record = shelf.record(book_id)
        return read_cover(shelf.source(book_id, record), record.cover) if record and record.cover else None

    def import_upload(self, upload: BinaryIO, file_name: str, options: Options) -> Outcome:
        with self._library.upload_path() as path:
            with path.open("wb") as file:
                shutil.copyfileobj(upload, file)
            (outcome,) = self._library.import_sources([Source(path, file_name)], options)
        return outcome

    def correct_book(self, asked: str, correction: Correction) -> BookInfo:
        """Change what the library says of a book, and return the book as it then is."""
        book = self._catalog.book(asked)
        if position := correction.ref:
            book.outline.check_ref(position)
        self._snapshot.release()
        return self._library.housekeeper.correct(book.id, correction)

    def _check_is_an_id(self, book_id: str) -> None:
        """Refuse anything but a book's exact id, since what is deleted must not be a guess."""
        if not self._library.shelf.holds(book_id):
            raise self._catalog.not_found(book_id, "id")

    def drop_conversation(self, book_id: str, number: int, dry_run: bool = False) -> DroppedConversation:
        self._check_is_an_id(book_id)
        return self._library.housekeeper.drop_conversation(book_id, number, dry_run)

    def remove_book(self, book_id: str, dry_run: bool = False) -> int:
        """Remove the book with exactly this id, and return how many notes it leaves."""
        self._check_is_an_id(book_id)
        if not dry_run:
            self._library.updater.remove(book_id)
        return len(self._library.vault.notebook(book_id).index.refresh())
