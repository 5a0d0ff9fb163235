"""The books that one caller can see, and finding one by what the caller calls it."""

import re
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from rapidfuzz import fuzz, process

from booksapi.access import ChosenBooks, Grant, Permission
from booksapi.errors import BadRequest, BooksApiError, NotFound, Unavailable, listed, shown
from booksapi.library.book import OpenBook
from booksapi.library.book_groups import BookGroup
from booksapi.library.cache import Caches
from booksapi.library.database_snapshot import Snapshot
from booksapi.library.listing import in_order, telling_marks
from booksapi.library.omnibus_files import Membership
from booksapi.library.outline import Outline
from booksapi.library.positions import text_key
from booksapi.library.selection import SelectedBook, SelectionKind
from booksapi.model import BOOK_ID, BookInfo
from booksapi.storage.folder.records import Record
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres import queries
from booksapi.storage.postgres.database import being_rebuilt
from booksapi.text.characters import fold
from booksapi.text.labels import name_key
from booksapi.text.titles import Titles

_COMMA = re.compile("[,，]")
_TRUSTED_SECONDS = 2
_MOST_NEAREST = 5
_LONGEST_COMPARED, _LONGEST_TITLE_SHOWN = 200, 60


class NamedBooks(NamedTuple):
    """The books that a caller named, in order."""

    books: Sequence[OpenBook]
    kind: SelectionKind
    lacks_books: bool = False  # some are still being indexed

    @property
    def ids(self) -> set[str]:
        return {book.id for book in self.books}


class _Sighting(NamedTuple):
    info: BookInfo
    record: Record
    trusted_until: float


class RecentBooks:
    """Books that a call has just found in the database, so that the next few calls need not ask it."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._sightings: dict[str, _Sighting] = {}

    def _record(self, book_id: str) -> Record | None:
        with suppress(Unavailable):
            return self._shelf.record(book_id)
        return None

    def add(self, stored: queries.StoredBook) -> None:
        record = self._record(stored.info.id)
        if record and record.hash == stored.record_hash:
            self._sightings[stored.info.id] = _Sighting(stored.info, record, time.monotonic() + _TRUSTED_SECONDS)

    def get(self, book_id: str) -> BookInfo | None:
        """Return the book if it was seen a moment ago and its `book.json` has not changed since."""
        sighting = self._sightings.get(book_id)
        if sighting and time.monotonic() < sighting.trusted_until and self._record(book_id) is sighting.record:
            return sighting.info
        return None


@lru_cache(maxsize=2)
def _titles(titles: tuple[str, ...]) -> Titles:
    return Titles(titles)


def _named(books: Sequence[OpenBook]) -> str:
    """Name books by their ids and titles, and by whatever else it takes to tell them apart."""
    marks = telling_marks([book.info for book in books])
    described = {book.id: [book.info.details.title, *marks.get(book.id, ())] for book in books}
    return listed(
        [
            f"{book_id} ({'; '.join(part[:_LONGEST_TITLE_SHOWN] for part in parts)})"
            for book_id, parts in described.items()
        ]
    )


class Catalog:
    """Every book that a call opens comes from here, and a book outside the grant does not exist."""

    def __init__(self, snapshot: Snapshot, shelf: Shelf, caches: Caches, recent: RecentBooks, grant: Grant) -> None:
        self._snapshot = snapshot
        self._shelf = shelf
        self._caches = caches
        self._recent = recent
        self._grant = grant
        self._series: dict[str, list[BookInfo]] = {}  # by the key of its name

    def _opened(self, info: BookInfo | None) -> OpenBook | None:
        return OpenBook(info, self._snapshot, self._caches) if info and self._grant.sees(info) else None

    @cached_property
    def books(self) -> list[OpenBook]:
        """All that have been indexed, in the order of their ids."""
        return list(filter(None, map(self._opened, self._snapshot.book_list().infos)))

    @cached_property
    def is_being_filled(self) -> bool:
        """Whether the database is being made from the folder, and so may lack some of its books."""
        return not queries.is_filled(self._snapshot.connection)

    def check_is_filled(self) -> None:
        """Refuse a call for which a part of the library would pass for all of it."""
        if self.is_being_filled:
            raise being_rebuilt()

    def ids_satisfying(self, tsqueries: Collection[str]) -> dict[str, set[str]]:
        """Ask the index which books may satisfy each tsquery. Those outside the grant are among them."""
        return self._snapshot.ids_satisfying(tsqueries)

    def read_outlines(self, books: Iterable[BookInfo]) -> None:
        """Read in one query the outlines that these books are about to need, if there are several to read."""
        unread = list(
            {book.outline_key: book for book in books if not self._caches.outlines.get(book.outline_key)}.values()
        )
        if len(unread) > 1:
            keys = list(map(self._snapshot.key_of, unread))
            for book, chapters in zip(unread, queries.chapters(self._snapshot.connection, keys), strict=True):
                self._caches.outlines.load(book.outline_key, partial(Outline, chapters))

    def memberships(self, books: Iterable[SelectedBook]) -> dict[SelectedBook, Membership]:
        """Say where those of the books are that are selected whole, and that an omnibus has."""
        by_text = self._caches.omnibuses.memberships_to_search()
        return {book: at for book in books if book.is_whole and (at := by_text.get(text_key(book.info)))}

    def with_id(self, book_id: str) -> OpenBook | None:
        if info := self._recent.get(book_id):
            return self._opened(info)
        if not BOOK_ID.fullmatch(book_id) or not (stored := self._snapshot.book(book_id)):
            return None
        self._recent.add(stored)
        return self._opened(stored.info)

    def _is_id_of_an_absent_book(self, asked: str) -> bool:
        """Tell whether the folder knows this id and the database does not. It must not pass for a part of a title."""
        return bool(BOOK_ID.fullmatch(asked)) and asked in self._shelf.ids() and not self._snapshot.book(asked)

    def _absence_of(self, book_id: str) -> BooksApiError:
        """Say why a book cannot be opened. It may be a private one, so only a caller that manages books is told."""
        if not self._grant.allows(Permission.MANAGE_BOOKS):
            return self.not_found(book_id)
        if self._shelf.record(book_id) is None:  # a damaged record raises an error of its own
            return NotFound(
                "book_not_found",
                f"The book {book_id} was removed.",
                "Import it again, and it gets its id and its notes back; list_books has the others.",
            )
        return Unavailable(
            "being_indexed",
            f"{book_id} is not indexed yet.",
            "Try again shortly. If it lasts, the server's log says why.",
        )

    def _titled(self, asked: str) -> OpenBook:
        """Find the one book that has this id, this title, or this as a part of either."""
        if book := self.with_id(asked):
            return book
        if self._is_id_of_an_absent_book(asked):
            raise self._absence_of(asked)
        fitting = self._fitting(asked)
        if not any(name_key(book.info.details.title) == name_key(asked) for book in fitting):
            self.check_is_filled()  # a book that is still to come may fit better
        if not fitting:
            raise self.not_found(asked)
        if len(fitting) > 1:
            raise BadRequest(
                "ambiguous_book",
                f"{shown(asked)} fits {len(fitting)} books: {_named(fitting)}.",
                "Send one of those ids.",
            )
        return fitting[0]

    def _fitting(self, asked: str) -> list[OpenBook]:
        titles = _titles(tuple(book.info.details.title for book in self.books))
        fitting = [self.books[place] for place in titles.closest(asked)]
        return fitting or [book for book in self.books if f"-{asked.lower()}-" in f"-{book.id}-"]

    def _group(self, group: BookGroup, asked: str) -> NamedBooks | None:
        """Find a group's books. If it has none, what was asked may be a part of a title, such as "Tag: A Game"."""
        by_id, infos = {book.id: book for book in self.books}, [book.info for book in self.books]
        if members := group.among(infos):
            return NamedBooks([by_id[info.id] for info in members], "sequence" if group.kind == "series" else "group")
        if not any(name_key(asked) in name_key(info.details.title) for info in infos):
            raise group.not_found(infos)
        return None

    def _list(self, asked: str) -> NamedBooks | None:
        """Find the books of `id,id`. Where not all are ids, what was asked may be a part of a title."""
        names = list(dict.fromkeys(filter(None, map(str.strip, _COMMA.split(asked)))))
        by_id = {book.id: book for book in self.books}
        is_list = any(name in by_id for name in names) and (
            all(name in by_id or self._is_id_of_an_absent_book(name) for name in names) or not self._fitting(asked)
        )
        if not is_list:
            return None
        books = {book.id: book for book in (by_id.get(name) or self._titled(name) for name in names)}
        return NamedBooks(list(books.values()), "sequence")

    def _several(self, asked: str) -> NamedBooks | None:
        """Find the books of a series, a tag, an author or a list. A book's whole title is none of those."""
        group = BookGroup.parse(asked)
        if not (group or _COMMA.search(asked)):
            return None
        if any(name_key(book.info.details.title) == name_key(asked) for book in self.books):
            return None
        self.check_is_filled()
        return self._group(group, asked) if group else self._list(asked)

    def named(self, asked: str | None) -> NamedBooks:
        """Find the books that a caller means by `book`. No name stands for the whole library."""
        if asked is None:
            return NamedBooks(self.books, "library", lacks_books=self.is_being_filled)
        return self._several(asked) or NamedBooks([self._titled(asked)], "book")

    def chosen(self, names: Iterable[str]) -> ChosenBooks:
        """Fix what some values of `book` mean. A series, a tag or an author stays one; any other becomes ids."""
        ids: list[str] = []
        labels: list[tuple[str, str]] = []
        for name in names:
            named, group = self.named(name), BookGroup.parse(name)
            if group and named.kind != "book":
                labels += group.chosen_among([book.info for book in named.books]).labels
            else:
                ids += [book.id for book in named.books]
        return ChosenBooks(tuple(dict.fromkeys(ids)), tuple(dict.fromkeys(labels)))

    def book(self, asked: str) -> OpenBook:
        """Find the book that a caller means, for an operation that takes only one."""
        books = self.named(asked).books
        if len(books) > 1:
            raise BadRequest(
                "one_book_needed",
                f"This takes one book, and {shown(asked)} stands for {len(books)}: {_named(books)}.",
                "Send one of those ids.",
            )
        return books[0]

    def series_of(self, books: Iterable[OpenBook | SelectedBook]) -> list[list[BookInfo]]:
        """List each series that these books are in, in its order. It is for the guard, so hidden volumes are in it."""
        keys = dict.fromkeys(name_key(name) for book in books if (name := book.info.details.series))
        if unknown := keys.keys() - self._series.keys():
            connection = self._snapshot.connection
            names = [name for name in queries.series_names(connection) if name_key(name) in unknown]
            self._series |= {key: [] for key in unknown}
            for info in in_order((stored.info for stored in queries.volumes(connection, names)), "series"):
                self._series[name_key(info.details.series)].append(info)
        return [self._series[key] for key in keys]

    def other_volumes(self, books: Sequence[OpenBook]) -> list[OpenBook]:
        """List the other volumes of these books' series that the caller can see."""
        ids = {book.id for book in books}
        others = (info for volumes in self.series_of(books) for info in volumes if info.id not in ids)
        return list(filter(None, map(self._opened, others)))

    def whose_notes_serve(self, books: Sequence[OpenBook | SelectedBook]) -> list[str]:
        """List the ids of these books, and then of the earlier volumes of their series, the nearest first."""
        ids = dict.fromkeys(book.id for book in books)
        for volumes in self.series_of(books):
            last = max((place for place, info in enumerate(volumes) if info.id in ids), default=0)
            ids |= dict.fromkeys(info.id for info in reversed(volumes[:last]) if self._grant.sees(info))
        return list(ids)

    def not_found(self, asked: str, by: str = "id or title") -> NotFound:
        """Make the error for a book that is not there, which names those most like it."""
        names = [fold(f"{book.id} {book.info.details.title}") for book in self.books]
        matches = process.extract(fold(asked[:_LONGEST_COMPARED]), names, scorer=fuzz.WRatio, limit=_MOST_NEAREST)
        if nearest := [self.books[place] for _, _, place in matches]:
            hint = f"The nearest are {_named(nearest)}; list_books has them all."
        elif self._grant.allows(Permission.MANAGE_BOOKS):
            hint = "The library is empty: import a book."
        else:
            hint = "No book has been shared with you."
        return NotFound("book_not_found", f"No book has the {by} {shown(asked)}.", hint)
