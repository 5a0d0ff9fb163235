"""What a process keeps between calls. Each key holds a hash of what its value is made from, so none can be stale."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from booksapi.library.book_list import BookList
from booksapi.library.omnibus_files import OmnibusFiles
from booksapi.library.outline import Outline
from booksapi.library.positions import PositionFiles
from booksapi.model import Person
from booksapi.search.match.block import Block
from booksapi.search.people.cast.languages import BlockNames

Value = TypeVar("Value")

_MOST_CHAPTERS = 50_000
_CHAPTERS_AN_OUTLINE_WEIGHS = 20  # before any of its own
_MOST_PEOPLE = 3000
_TEXT_BYTES_PER_NAME_BYTE = 8


class Cache(Generic[Value]):
    """Keeps the values that were used last, up to a total size. Threads may share it."""

    def __init__(self, size: int, size_of: Callable[[Value], int]) -> None:
        self.size = size
        self._size_of = size_of
        self._values: LRUCache[Hashable, Value] = LRUCache(size, size_of)
        self._lock = threading.Lock()
        # One load at a time: threads that want the same value wait for it, and memory does not grow with threads.
        self._loading = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def load(
        self, key: Hashable, make: Callable[[], Value], is_fresh: Callable[[Value], bool] = lambda _: True
    ) -> Value:
        """Return the kept value, or else make it and keep it if it fits."""
        if (value := self.get(key)) is not None and is_fresh(value):
            return value
        with self._loading:
            if (value := self.get(key)) is None or not is_fresh(value):
                value = make()
                if self._size_of(value) <= self.size:
                    with self._lock:
                        self._values[key] = value
            return value


class Caches(NamedTuple):
    book_lists: Cache[BookList]  # only the latest
    outlines: Cache[Outline]
    positions: PositionFiles
    omnibuses: OmnibusFiles
    note_blocks: Cache[Block]
    block_names: Cache[BlockNames]
    casts: Cache[list[Person]]
    namesakes: Cache[list[Person]]  # apart from the casts, so that looking up one name never waits for a whole cast

    @classmethod
    def of(cls, positions: PositionFiles, omnibuses: OmnibusFiles, megabytes: int) -> "Caches":
        return cls(
            Cache(1, lambda _: 1),
            Cache(_MOST_CHAPTERS, lambda outline: _CHAPTERS_AN_OUTLINE_WEIGHS + len(outline.chapters)),
            positions,
            omnibuses,
            Cache(megabytes << 20, lambda block: block.nbytes),
            Cache((megabytes << 20) // _TEXT_BYTES_PER_NAME_BYTE, lambda names: names.nbytes),
            Cache(_MOST_PEOPLE, lambda people: 1 + len(people)),
            Cache(_MOST_PEOPLE, lambda people: 1 + len(people)),
        )
