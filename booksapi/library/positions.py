"""Each book's blocks as one file on this machine. All its processes share that, and any of them can make it again."""

import hashlib
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from booksapi.files import UNFINISHED_PREFIX, file_errors
from booksapi.model import Arrays, BookInfo, Chapter
from booksapi.search.index import index_version
from booksapi.search.match.block import Block, block_arrays
from booksapi.search.match.speakers import speaker_arrays
from booksapi.storage.array_files import read_arrays, write_arrays
from booksapi.storage.cache_folder import make_positions_folder
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres.database import being_rebuilt
from booksapi.text.characters import PARAGRAPH_BREAK

# Each block adds to the time of every search, so even a very long novel is one. Making a full one takes about 300 MB.
BLOCK_CHARS = 12_000_000
# Linux allows a process 65,530 maps, and each open book takes about 15 kB.
_MOST_OPEN_BOOKS = 10_000
_NAME_DIGITS = 16
_SECONDS_UNTIL_ABANDONED = 3600

_NumberedChapters = list[tuple[int, Chapter]]


# All that a book's blocks are made from, but for the version of the index: its id, its text's hash, its language.
TextKey = tuple[str, str, str]


def text_key(book: BookInfo) -> TextKey:
    return book.id, book.text_hash, book.details.language


def _runs(chapters: Sequence[Chapter]) -> Iterator[_NumberedChapters]:
    """Group the chapters that make each block. A chapter is never split."""
    run: _NumberedChapters = []
    chars = 0
    for number, chapter in enumerate(chapters, 1):
        if chars and chars + chapter.chars > BLOCK_CHARS:
            yield run
            run, chars = [], 0
        run.append((number, chapter))
        chars += chapter.chars
    yield run


def _arrays_of(run: _NumberedChapters, book: BookInfo) -> Arrays:
    texts = ((number, PARAGRAPH_BREAK.join(chapter.paragraphs)) for number, chapter in run)
    arrays = block_arrays(texts, book.details.language)
    if book.kind != "chats":
        return arrays
    messages = [message for _, chapter in run for message in chapter.messages for _ in range(message.paragraphs)]
    return {**arrays, **speaker_arrays([each.speaker for each in messages], [each.time for each in messages])}


def title_and_text_arrays(book: BookInfo, chapters: Sequence[Chapter]) -> Iterator[Arrays]:
    """Make the arrays of the titles' block, and then those of each block of the text."""
    yield block_arrays(enumerate((chapter.title for chapter in chapters), 1), book.details.language)
    for run in _runs(chapters):
        yield _arrays_of(run, book)


def _file_name(book: BookInfo) -> str:
    """Name a book's file by all that it is made from, so that it cannot be stale."""
    sources = f"{book.text_hash} {book.details.language} {index_version()}"
    return f"{book.id}.{hashlib.sha256(sources.encode()).hexdigest()[:_NAME_DIGITS]}"


class BookBlocks(NamedTuple):
    """A book as the matcher reads it."""

    titles: Block  # each as the text of its chapter
    text: list[Block]


class PositionFiles:
    """Writes and opens the files of one library's books. Threads may share it."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._mapped: LRUCache[TextKey, BookBlocks] = LRUCache(_MOST_OPEN_BOOKS)
        self._lock = threading.Lock()
        self._making = threading.Lock()  # one book at a time, for the memory

    @cached_property
    def folder(self) -> Path:
        return make_positions_folder(self._shelf.root)

    def check_folder(self) -> None:
        """Have the folder made again if the cache has been emptied."""
        if not self.folder.is_dir():
            self.folder = make_positions_folder(self._shelf.root)

    def names(self) -> set[str]:
        """List the files that there are now."""
        with file_errors():
            self.check_folder()
            return {path.name for path in self.folder.iterdir()}

    @staticmethod
    def is_among(book: BookInfo, names: Collection[str]) -> bool:
        return _file_name(book) in names

    def _map(self, book: BookInfo) -> BookBlocks | None:
        try:
            groups = read_arrays(self.folder / _file_name(book))
        except (FileNotFoundError, ValueError):
            return None
        titles, *text = (Block(arrays, book.details.language) for arrays in groups)
        return BookBlocks(titles, text)

    def write(self, book: BookInfo, chapters: Sequence[Chapter]) -> BookBlocks:
        """Write a book's file, and give its blocks."""
        with file_errors():
            self.check_folder()
            write_arrays(self.folder / _file_name(book), title_and_text_arrays(book, chapters))
            if (blocks := self._map(book)) is None:  # an update has already deleted it
                raise being_rebuilt()
            return blocks

    def chapters_of(self, book: BookInfo) -> list[Chapter]:
        """Read the text from the library folder, which must still have this edition."""
        record = self._shelf.record(book.id)
        if record is None or record.text_hash != book.text_hash:
            raise being_rebuilt()
        return self._shelf.chapters(book.id, record)

    def _mapped_or_made(self, book: BookInfo, read_chapters: Callable[[], Sequence[Chapter]]) -> BookBlocks:
        with file_errors():
            if blocks := self._map(book):
                return blocks
            with self._making:
                return self._map(book) or self.write(book, read_chapters())

    def make_if_missing(self, book: BookInfo) -> None:
        self._mapped_or_made(book, lambda: self.chapters_of(book))

    def blocks_of(self, book: BookInfo, read_chapters: Callable[[], Sequence[Chapter]]) -> BookBlocks:
        """Give a book's blocks. If its file is missing or damaged, that is first made from the chapters."""
        key = text_key(book)
        with self._lock:
            blocks = self._mapped.get(key)
        if blocks is None:
            blocks = self._mapped_or_made(book, read_chapters)
            with self._lock:
                self._mapped[key] = blocks
        return blocks

    def _delete(self, name: str) -> None:
        with file_errors():
            (self.folder / name).unlink(missing_ok=True)

    def _is_abandoned(self, name: str) -> bool:
        """Tell whether this is what a killed process was writing."""
        with suppress(FileNotFoundError):
            age = time.time() - (self.folder / name).stat().st_mtime
            return name.startswith(UNFINISHED_PREFIX) and age > _SECONDS_UNTIL_ABANDONED
        return False

    def keep_only(self, books: Collection[BookInfo], names: Collection[str], spared: Collection[str]) -> None:
        """Delete and close the files of all other books and editions, but for those of the `spared` ids.

        `names` must have been listed before `books`, or the file of a book that has just come would be deleted.
        """
        for name in set(names).difference(map(_file_name, books)):
            book_id, _, _ = name.partition(".")
            if (book_id and book_id not in spared) or self._is_abandoned(name):
                self._delete(name)
        kept = set(map(text_key, books))
        with self._lock:
            for key in self._mapped.keys() - kept:
                del self._mapped[key]

    def delete_others(self, book_id: str, kept: BookInfo | None) -> None:
        """Delete the files of a book's other editions, or all of them once it is removed."""
        for path in self.folder.glob(f"{book_id}.*"):
            if kept is None or path.name != _file_name(kept):
                self._delete(path.name)
