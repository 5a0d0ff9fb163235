"""Making the database follow the folder. An import, a crash, a restored copy and a new index version all end here."""

import logging
from contextlib import AbstractContextManager

from booksapi.errors import Conflict, Unavailable
from booksapi.search.index.lexemes import Lexicon, index_version
from booksapi.storage.folder.records import Record
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.locks import LibraryLock, holding
from booksapi.storage.postgres import book_rows, schema
from booksapi.storage.postgres.database import Database, try_lock

_log = logging.getLogger("booksapi")


def _version(record: Record) -> book_rows.Version:
    return book_rows.Version(record.hash, index_version())


class Indexer:
    def __init__(self, shelf: Shelf, database: Database) -> None:
        self.shelf, self.database = shelf, database
        self._reported: set[str] = set()

    def _not_ours(self, owner: schema.Owner, is_marked: bool) -> Conflict:
        if is_marked:
            return Conflict(
                "other_library",
                f"The database holds {owner.books} books of another library than the one in {self.shelf.root}.",
                "Check BOOKSAPI_LIBRARY and BOOKSAPI_DATABASE_URL, or run `booksapi rebuild --force` to take it over.",
            )
        return Conflict(
            "library_missing",
            f"{self.shelf.root} has no library.json, yet the database holds {owner.books} books.",
            "If that folder is a volume, mount it. To start afresh there, run `booksapi rebuild --force`.",
        )

    def claim(self, take_over: bool = False) -> None:
        """Make sure that the folder is a library and that the database is its own, with the present tables."""
        with self.database.writing("schema") as connection:
            library_id, owner = self.shelf.library_id(), schema.owner(connection)
            is_foreign = owner is not None and owner.library_id != library_id
            if owner and is_foreign and owner.books and not take_over:
                raise self._not_ours(owner, is_marked=library_id is not None)
            if take_over or is_foreign:
                schema.drop(connection)
            schema.migrate(connection, library_id or self.shelf.create())

    def check_folder(self) -> str:
        """Before a change, since the volume may have gone since the start."""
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
        """The database, too, may have been deleted or taken over."""
        library_id = self.check_folder()
        with self.database.snapshot() as connection:
            owner = schema.owner(connection)
        if owner is None or owner.library_id != library_id:
            self.claim()

    def differing(self, everything: bool = False) -> list[str]:
        with self.database.snapshot() as connection:
            indexed = book_rows.versions(connection)
        records = self.shelf.records()
        present = {book_id for book_id in self.shelf.ids() if self.shelf.holds(book_id)}
        same = {book_id for book_id, record in records.items() if indexed.get(book_id) == _version(record)}
        return sorted((present | indexed.keys()) - (set() if everything else same))

    def is_being_indexed(self, book_id: str) -> bool:
        with self.database.snapshot() as connection:
            return not try_lock(connection, f"book {book_id}")

    def index(self, book_id: str, afresh: bool = False) -> None:
        """In one transaction, so that readers see the old book or the new one."""
        with self.database.writing(f"book {book_id}") as connection:
            record = self.shelf.record(book_id)
            if record and not afresh and book_rows.versions(connection, book_id).get(book_id) == _version(record):
                return
            self.check_folder()  # or a volume that has just gone would read as every book removed
            book_rows.delete_book(connection, book_id)
            if record:
                chapters, lexicon = self.shelf.chapters(book_id, record), Lexicon(record.details.language)
                book_rows.insert_book(connection, record.info(book_id), _version(record), chapters, lexicon.parts)

    def try_index(self, book_id: str, afresh: bool = False) -> str | None:
        """What is wrong with the book's files, if anything: one damaged book must not keep the others closed."""
        try:
            self.index(book_id, afresh)
        except Unavailable as error:
            if error.code != "book_damaged":
                raise
            return str(error)
        return None

    def settle(self, problems: list[str], has_indexed: bool = True) -> None:
        with self.database.writing() as connection:
            if has_indexed:
                book_rows.settle_index(connection)
            schema.mark_filled(connection)
        for problem in set(problems) - self._reported:
            _log.warning("%s", problem)
        self._reported = set(problems)
