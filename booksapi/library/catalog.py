"""The books as they stand at one moment, and finding one by what a caller calls it."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from rapidfuzz import fuzz, process
from sqlalchemy import Connection

from booksapi.errors import BadRequest, NotFound, Unavailable, listed, shown
from booksapi.library.book import Caches, OpenBook
from booksapi.library.turns import Turn
from booksapi.model import Access, BookInfo, Probe
from booksapi.storage.folder.ids import BOOK_ID
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres import queries
from booksapi.storage.postgres.database import being_rebuilt
from booksapi.text.characters import fold
from booksapi.text.normal_form import one_line
from booksapi.text.titles import Titles
from booksapi.text.words import stemming_language


@lru_cache(maxsize=2)
def _titles(titles: tuple[str, ...]) -> Titles:
    return Titles(titles)


def _named(books: list[OpenBook]) -> str:
    return listed([f"{book.id} ({book.info.details.title[:60]})" for book in books])


def is_visible(book: BookInfo, access: Access) -> bool:
    return access is Access.FULL or book.kind != "chats"


class Snapshot:
    def __init__(self, connection: Connection, turn: Turn, shelf: Shelf, caches: Caches, access: Access) -> None:
        self._access, self._turn = access, turn
        self._connection, self._shelf, self._caches = connection, shelf, caches

    @cached_property
    def books(self) -> list[OpenBook]:
        if not queries.is_filled(self._connection):  # a part of the library must not pass for all of it
            raise being_rebuilt()
        visible = (stored for stored in queries.books(self._connection) if is_visible(stored.info, self._access))
        return [OpenBook(self._connection, self._turn, stored, self._caches) for stored in visible]

    @cached_property
    def stemming_languages(self) -> set[str]:
        return {stemming_language(book.language) for book in self.books}

    def candidates(self, probes: Iterable[Probe]) -> dict[int, set[int]]:
        return queries.candidates(self._connection, probes)

    def matching(self, asked: str) -> list[OpenBook]:
        """The books whose title, authors and id hold each of the words."""
        words = fold(one_line(asked)).strip("\"'《》").split()
        described = (fold(" ".join([b.info.details.title, *b.info.details.authors, b.id])) for b in self.books)
        return [book for book, text in zip(self.books, described, strict=True) if all(word in text for word in words)]

    def with_id(self, book_id: str) -> OpenBook | None:
        stored = queries.book(self._connection, book_id) if BOOK_ID.fullmatch(book_id) else None
        return (
            OpenBook(self._connection, self._turn, stored, self._caches)
            if stored and is_visible(stored.info, self._access)
            else None
        )

    def book(self, asked: str) -> OpenBook:
        if book := self.with_id(asked):
            return book
        if self._access is Access.FULL and self._shelf.holds(asked):
            raise Unavailable(
                "being_indexed",
                f"{asked} is not indexed yet.",
                "Try again shortly. If it lasts, the server's log says why.",
            )
        titles = _titles(tuple(book.info.details.title for book in self.books))
        fitting = [self.books[place] for place in titles.closest(asked)]
        fitting = fitting or [book for book in self.books if f"-{asked.lower()}-" in f"-{book.id}-"]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise BadRequest(
                "ambiguous_book",
                f"{shown(asked)} fits {len(fitting)} books: {_named(fitting)}.",
                "Send one of those ids.",
            )
        raise self.not_found(asked)

    def not_found(self, asked: str, by: str = "id or title") -> NotFound:
        names = [fold(f"{book.id} {book.info.details.title}") for book in self.books]
        nearest = [
            self.books[at] for _, _, at in process.extract(fold(asked[:200]), names, scorer=fuzz.WRatio, limit=5)
        ]
        return NotFound(
            "book_not_found",
            f"No book has the {by} {shown(asked)}.",
            f"The nearest are {_named(nearest)}; list_books has them all."
            if nearest
            else "The library is empty: import a book.",
        )
