"""Every book that the database has at one moment. A process keeps this between calls, until any book changes."""

from collections.abc import Iterable

from booksapi.search.index import index_version
from booksapi.storage.postgres.queries import StoredBook


class BookList:
    """The books in the order of their ids, with the keys by which the database knows them."""

    def __init__(self, books: list[StoredBook]) -> None:
        self.infos = [book.info for book in books]
        self.keys = {(book.info.id, book.info.text_hash): book.key for book in books}
        self._ids = {book.key: book.info.id for book in books}
        self._of_other_versions = {book.info.id for book in books if book.index_version != index_version()}

    def proposed_by(self, keys: Iterable[int]) -> set[str]:
        """Give the ids for an answer of the index. It cannot speak for books that another version indexed."""
        return self._of_other_versions.union(map(self._ids.__getitem__, keys))
