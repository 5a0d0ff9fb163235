"""One call's connection to the database, opened only if the call needs it."""

from contextlib import ExitStack
from types import TracebackType
from typing import Self

from sqlalchemy import Connection

from booksapi.library.turns import ReadingTurn
from booksapi.model import BookInfo
from booksapi.storage.postgres import queries
from booksapi.storage.postgres.database import Database, being_rebuilt


class Snapshot:
    """The database as it stood at the call's first query. Opening it takes longer than a search of cached text does.

    Leaving a `with` block gives the connection back, and turns a driver's error into one of ours. It can be used again.
    """

    def __init__(self, database: Database) -> None:
        self.turn = ReadingTurn()
        self._database = database
        self._opened = ExitStack()
        self._connection: Connection | None = None
        self._keys: dict[tuple[str, str], int] = {}  # by a book's id and the hash of its text

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._connection = None
        self._keys.clear()
        self.turn.end()
        self._opened.__exit__(kind, error, traceback)

    def release(self) -> None:
        """Give the connection back before a change, so that no call holds two and later queries see the change."""
        self.__exit__(None, None, None)

    @property
    def connection(self) -> Connection:
        if self._connection is None:
            self._connection = self._opened.enter_context(self._database.snapshot())
        return self._connection

    def _noted(self, stored: queries.StoredBook) -> queries.StoredBook:
        self._keys[stored.info.id, stored.info.text_hash] = stored.key
        return stored

    def book(self, book_id: str) -> queries.StoredBook | None:
        stored = queries.book(self.connection, book_id)
        return self._noted(stored) if stored else None

    def books(self) -> list[queries.StoredBook]:
        if not queries.is_filled(self.connection):  # a part of the library must not pass for all of it
            raise being_rebuilt()
        return [self._noted(stored) for stored in queries.books(self.connection)]

    def key_of(self, book: BookInfo) -> int:
        """Return the key of the book's rows. A book that was opened earlier may have been indexed again since."""
        if (book.id, book.text_hash) not in self._keys:
            self.book(book.id)
        if (key := self._keys.get((book.id, book.text_hash))) is None:
            raise being_rebuilt()
        return key
