"""One call's connection to the database, opened only if the call needs it."""

from collections.abc import Collection
from contextlib import ExitStack
from types import TracebackType
from typing import Self

from sqlalchemy import Connection

from booksapi.library.book_list import BookList
from booksapi.library.cache import Cache
from booksapi.model import BookInfo
from booksapi.storage.postgres import queries
from booksapi.storage.postgres.database import Database, being_rebuilt


class Snapshot:
    """The database as it stood at the call's first query. Opening it takes longer than a search of one book does.

    Leaving a `with` block gives the connection back, and turns a driver's error into one of ours. It can be used again.
    """

    def __init__(self, database: Database, book_lists: Cache[BookList]) -> None:
        self._database, self._book_lists = database, book_lists
        self._opened = ExitStack()
        self._connection: Connection | None = None
        self._book_list: BookList | None = None
        self._keys: dict[tuple[str, str], int] = {}  # by a book's id and the hash of its text

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._connection = self._book_list = None
        self._keys.clear()
        self._opened.__exit__(kind, error, traceback)

    def release(self) -> None:
        """Give the connection back before a change, so that no call holds two and later queries see the change."""
        self.__exit__(None, None, None)

    @property
    def connection(self) -> Connection:
        if self._connection is None:
            self._connection = self._opened.enter_context(self._database.snapshot())
        return self._connection

    def book(self, book_id: str) -> queries.StoredBook | None:
        if stored := queries.book(self.connection, book_id):
            self._keys[stored.info.id, stored.info.text_hash] = stored.key
        return stored

    def book_list(self) -> BookList:
        if self._book_list is None:
            digest = queries.digest_of_books(self.connection)
            self._book_list = self._book_lists.load(digest, lambda: BookList(queries.books(self.connection)))
            self._keys |= self._book_list.keys
        return self._book_list

    def ids_satisfying(self, tsqueries: Collection[str]) -> dict[str, set[str]]:
        """Ask the index which books may satisfy each tsquery."""
        books = self.book_list()
        answers = queries.keys_satisfying(self.connection, tsqueries)
        return {tsquery: books.proposed_by(keys) for tsquery, keys in answers.items()}

    def key_of(self, book: BookInfo) -> int:
        """Return the key of the book's rows. A book that was opened earlier may have been indexed again since."""
        if (book.id, book.text_hash) not in self._keys:
            self.book(book.id)
        if (key := self._keys.get((book.id, book.text_hash))) is None:
            raise being_rebuilt()
        return key
