"""Making the database follow the folder. An import, a crash, a restored copy and a new index version all end here."""

import logging
from contextlib import AbstractContextManager
from dataclasses import replace

from sqlalchemy import Connection

from booksapi.errors import Conflict, Unavailable, counted
from booksapi.library.ingest.stored_structure import structure_of
from booksapi.library.omnibus_files import OmnibusFiles
from booksapi.library.positions import PositionFiles
from booksapi.model import BookInfo
from booksapi.search.index import index_version, tsvectors_of
from booksapi.storage.folder.records import Record
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.folder.structure import structure_hash
from booksapi.storage.locks import LibraryLock, holding
from booksapi.storage.postgres import book_rows, queries, schema
from booksapi.storage.postgres.database import Database, try_lock

_log = logging.getLogger("booksapi")


def _version_of(record: Record) -> book_rows.Version:
    """Say what the rows of a book would be made from, if it were indexed now."""
    return book_rows.Version(record.hash, index_version())


def _lock_name(book_id: str) -> str:
    return f"book {book_id}"


class Indexer:
    """Ties one database to one library folder, and writes each book's rows and positions from its files."""

    def __init__(self, shelf: Shelf, database: Database) -> None:
        self.shelf, self.database = shelf, database
        self.positions = PositionFiles(shelf)
        self.omnibuses = OmnibusFiles(self.positions)
        self._logged_problems: set[str] = set()

    def _foreign_database(self, owner: schema.IndexedLibrary, is_folder_a_library: bool) -> Conflict:
        """Make the error for a database that holds books which are not this folder's."""
        if is_folder_a_library:
            return Conflict(
                "other_library",
                f"The database holds {counted(owner.books, 'book')} of another library than that in {self.shelf.root}.",
                "Check BOOKSAPI_LIBRARY and BOOKSAPI_DATABASE_URL, or run `booksapi rebuild --force` to take it over.",
            )
        return Conflict(
            "library_missing",
            f"{self.shelf.root} has no library.json, yet the database holds {counted(owner.books, 'book')}.",
            "If that folder is a volume, mount it. To start afresh there, run `booksapi rebuild --force`.",
        )

    def claim(self, take_over: bool = False) -> None:
        """Make sure that the folder is a library and that the database is its own, with the present tables."""
        with self.database.writing("schema") as connection:
            library_id, owner = self.shelf.library_id(), schema.owner(connection)
            is_foreign = owner is not None and owner.library_id != library_id
            if owner and is_foreign and owner.books and not take_over:
                raise self._foreign_database(owner, is_folder_a_library=library_id is not None)
            if take_over or is_foreign:
                schema.drop_tables(connection)
            self.shelf.raise_format()
            schema.migrate(connection, library_id or self.shelf.create())

    def check_folder(self) -> str:
        """Return the library's id, or raise an error if its volume has gone since the start."""
        library_id = self.shelf.library_id()
        if library_id is None:
            raise Unavailable(
                "library_missing", f"{self.shelf.root} has lost its library.json.", "If it is a volume, mount it again."
            )
        return library_id

    def holding(self, lock: LibraryLock, waits: bool = True) -> AbstractContextManager[bool]:
        """Hold one of the library's locks, having seen that the folder is still there."""
        self.check_folder()
        return holding(lock, self.shelf, self.database, waits)

    def check_claim(self) -> None:
        """Check the folder, and claim the database again if it has been deleted or taken over since the start."""
        library_id = self.check_folder()
        with self.database.snapshot() as connection:
            owner = schema.owner(connection)
        if owner is None or owner.library_id != library_id:
            self.claim()

    def books_to_index(self, afresh: bool = False) -> list[str]:
        """List the ids of the books whose rows or positions differ from the folder, removed ones too; or of all.

        Positions that no book has any more are deleted on the way.
        """
        with self.database.snapshot() as connection:
            indexed = book_rows.versions(connection)
        files, records = self.positions.names(), self.shelf.records()
        books = {book_id: record.info(book_id) for book_id, record in records.items()}
        held = set(filter(self.shelf.holds, self.shelf.ids()))
        self.check_folder()  # or a volume that has just gone would read as every book removed
        self.positions.keep_only(books.values(), files, spared=held - books.keys())
        current = {
            book_id
            for book_id, record in records.items()
            if indexed.get(book_id) == _version_of(record) and self.positions.is_among(books[book_id], files)
        }
        return sorted(indexed.keys() | held if afresh else (indexed.keys() | held) - current)

    def is_being_indexed(self, book_id: str) -> bool:
        """Tell whether any process is writing the book's rows at this moment."""
        with self.database.snapshot() as connection:
            return not try_lock(connection, _lock_name(book_id))

    def was_private(self, book_id: str) -> bool:
        """Tell whether a book was private when it was last indexed, which its damaged record can no longer say."""
        with self.database.snapshot() as connection:
            stored = queries.book(connection, book_id)
        return bool(stored and stored.info.is_private)

    def _info_of(self, book_id: str, record: Record) -> BookInfo:
        return replace(record.info(book_id), structure_hash=structure_hash(self.shelf.folder_of(book_id), record))

    def _write(self, connection: Connection, book: BookInfo, record: Record) -> None:
        """Write a book's positions, and then its rows, whose lexemes come from those."""
        chapters = self.shelf.chapters(book.id, record)
        structure = structure_of(self.shelf, book.id, record, chapters)
        blocks = self.positions.write(book, chapters)
        tsvectors = tsvectors_of(blocks.text, blocks.titles)
        info = self._info_of(book.id, record)  # afresh, since the book may have just gained its structure
        book_rows.insert_book(connection, info, _version_of(record), chapters, structure, tsvectors)

    def index(self, book_id: str, afresh: bool = False) -> None:
        """Write a book's rows, or delete those of a removed one. Readers see the old book or the new one, whole."""
        with self.database.writing(_lock_name(book_id)) as connection:
            record = self.shelf.record(book_id)
            book = self._info_of(book_id, record) if record else None
            if book and record and not afresh and book_rows.update_details(connection, book, _version_of(record)):
                self.positions.make_if_missing(book)
                return
            self.check_folder()  # or a volume that has just gone would read as every book removed
            book_rows.delete_book(connection, book_id)
            if book and record:
                self._write(connection, book, record)
            self.positions.delete_others(book_id, kept=book)
            self.omnibuses.delete_others(book_id, kept=book)

    def try_index(self, book_id: str, afresh: bool = False) -> str | None:
        """Index a book, or return what is wrong with its files. One damaged book must not keep the others closed."""
        try:
            self.index(book_id, afresh)
        except Unavailable as error:
            if error.code != "book_damaged":
                raise
            return str(error)
        return None

    def settle(self, problems: list[str], has_indexed: bool = True) -> None:
        """End a round of indexing: mark the database as filled, and log the problems that the last round lacked."""
        with self.database.writing() as connection:
            if has_indexed:
                book_rows.settle_index(connection)
            schema.mark_filled(connection)
        for problem in set(problems) - self._logged_problems:
            _log.warning("%s", problem)
        self._logged_problems = set(problems)
