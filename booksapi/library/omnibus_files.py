"""The omnibuses of a library with many short books. They only make searches quicker: any book can do without one."""

import json
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from booksapi.errors import Unavailable
from booksapi.files import UNFINISHED_PREFIX, file_errors, locked
from booksapi.library.positions import PositionFiles, TextKey, text_key, title_and_text_arrays
from booksapi.model import BookInfo
from booksapi.search.index import index_version
from booksapi.search.match.block import Block
from booksapi.search.match.omnibus import Omnibus
from booksapi.storage.array_files import read_arrays, write_arrays
from booksapi.storage.mapped_files import read_ahead

# Less than a book's block may hold, since an omnibus is made again whenever one of its members changes.
_OMNIBUS_CHARS = 6_000_000
# An omnibus is a second copy of its books' positions, which fewer or longer books than these would not repay.
_FEWEST_IN_LIBRARY, _FEWEST_MEMBERS, _LONGEST_MEMBER = 50, 16, _OMNIBUS_CHARS // 4
_SECONDS_UNTIL_COLD = 30


class Membership(NamedTuple):
    """Where a book's text is in an omnibus."""

    omnibus: Omnibus
    member: int


_Memberships = Mapping[TextKey, Membership]


def _read(path: Path) -> _Memberships:
    """Open an omnibus. One that is gone, damaged, or of another version of the index has no members."""
    if path.name.startswith(index_version()):
        with suppress(FileNotFoundError, ValueError):
            titles, text, contents = read_arrays(path)
            keys = list(map(tuple, json.loads(contents["members"].tobytes())))
            _, _, language = keys[0]
            omnibus = Omnibus(Block(titles, language), Block(text, language), contents["chapter_counts"].tolist())
            return {key: Membership(omnibus, member) for member, key in enumerate(keys)}
    return {}


def _blockfuls(books: Sequence[BookInfo]) -> Iterator[list[BookInfo]]:
    """Group books to fill an omnibus each. The last few are left until more have come."""
    group: list[BookInfo] = []
    chars = 0
    for book in books:
        if chars + book.chars > _OMNIBUS_CHARS:
            yield group
            group, chars = [], 0
        group.append(book)
        chars += book.chars
    if len(group) >= _FEWEST_MEMBERS:
        yield group


class OmnibusFiles:
    """Writes and opens the omnibuses of one library. Each file names its members, so none can be stale."""

    def __init__(self, positions: PositionFiles) -> None:
        self._positions = positions
        self._by_file: dict[str, _Memberships] = {}
        self._memberships: _Memberships = {}
        self._cold_after = 0.0
        self._lock = threading.Lock()

    @property
    def _folder(self) -> Path:
        return self._positions.folder / ".omnibuses"

    @property
    def are_in_use(self) -> bool:
        return bool(self._memberships)

    def _names(self) -> set[str]:
        with file_errors(), suppress(FileNotFoundError):
            return {path.name for path in self._folder.iterdir() if not path.name.startswith(UNFINISHED_PREFIX)}
        return set()

    def memberships(self) -> _Memberships:
        """Say where each text is that an omnibus has now."""
        with self._lock, file_errors():
            if (names := self._names()) != self._by_file.keys():
                self._by_file = {name: self._by_file.get(name) or _read(self._folder / name) for name in names}
                self._memberships = {key: at for members in self._by_file.values() for key, at in members.items()}
            return self._memberships

    def memberships_to_search(self) -> _Memberships:
        """Give the memberships. After a pause the files may have left the system's cache, so they are read ahead."""
        memberships, now = self.memberships(), time.monotonic()
        if memberships and now > self._cold_after:
            paths = [self._folder / name for name in self._by_file]
            threading.Thread(target=read_ahead, args=[paths], daemon=True).start()
        self._cold_after = now + _SECONDS_UNTIL_COLD
        return memberships

    def _files(self) -> Mapping[str, _Memberships]:
        self.memberships()
        return self._by_file

    def _delete(self, name: str) -> None:
        with file_errors():
            (self._folder / name).unlink(missing_ok=True)

    def delete_others(self, book_id: str, kept: BookInfo | None) -> None:
        """Delete those that hold another edition of a book, or any once it is removed."""
        for name, members in self._files().items():
            if any(key[0] == book_id and not (kept and key == text_key(kept)) for key in members):
                self._delete(name)

    def binding(self, waits: bool) -> AbstractContextManager[bool]:
        """Take the turn to plan and write omnibuses. The value says whether it was taken."""
        self._positions.check_folder()
        self._folder.mkdir(exist_ok=True)
        return locked(self._folder, waits)

    def tidy(self, books: Collection[BookInfo]) -> None:
        """Delete those that hold any other text than these books', and what a killed process was writing."""
        kept, files = set(map(text_key, books)), self._files()
        for name in [path.name for path in self._folder.iterdir()]:
            if not files.get(name) or not kept.issuperset(files[name]):
                self._delete(name)

    def plan(self, books: Collection[BookInfo]) -> list[list[BookInfo]]:
        """List the members of each omnibus that is now worth making."""
        short = [book for book in books if book.kind != "chats" and 0 < book.chars <= _LONGEST_MEMBER]
        if len(short) < _FEWEST_IN_LIBRARY:
            return []
        bound, loose = self.memberships(), defaultdict(list)
        for book in short:
            if text_key(book) not in bound:
                loose[book.details.language].append(book)
        return [group for of_one_language in loose.values() for group in _blockfuls(of_one_language)]

    def write(self, books: Sequence[BookInfo]) -> None:
        """Make the omnibus of these books, without any that is damaged or has changed since it was planned."""
        members, chapters = [], []
        for book in books:
            with suppress(Unavailable):
                chapters += self._positions.chapters_of(book)
                members.append(book)
        if not members:
            return
        contents = {
            "members": np.frombuffer(json.dumps(list(map(text_key, members))).encode(), np.uint8),
            "chapter_counts": np.array([book.chapters for book in members]),
        }
        with file_errors():
            path = self._folder / f"{index_version()}.{secrets.token_hex(8)}"
            write_arrays(path, [*title_and_text_arrays(members[0], chapters), contents])
