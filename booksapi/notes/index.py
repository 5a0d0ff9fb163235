"""One book's notes, kept in memory and read again when their files change."""

import os
import threading
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from booksapi.files import Stamp, stamp_of
from booksapi.notes.history import History
from booksapi.notes.note import MAX_NOTE_BYTES, Note
from booksapi.notes.paths import is_attachment

# A file's times are only as fine as the kernel's tick, so one that has just changed may change again unseen.
_UNSETTLED_SECONDS = 0.05
_ALWAYS_SCANNED = 200
_HINT_SECONDS = 5


def _files(folder: str, prefix: str = "") -> Iterator[tuple[str, str, os.stat_result]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name[0] == ".":
                continue
            with suppress(OSError):
                if entry.is_file(follow_symlinks=False):
                    yield prefix + entry.name, entry.path, entry.stat()
                elif entry.is_dir(follow_symlinks=False):
                    yield from _files(entry.path, f"{prefix}{entry.name}/")


def _readable_path(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _keys(note: Note) -> list[str | int]:
    return [*note.names, *note.fingerprints]


class NoteIndex:
    def __init__(self, book: str, folder: Path, history: History) -> None:
        self._book, self._folder, self._history = book, folder, history
        self._lock = threading.Lock()
        self._stamps: dict[str, Stamp | None] = {}  # by the name on disk
        self._notes: dict[str, Note] = {}
        self._unreadable: dict[str, str] = {}
        self._by_key: defaultdict[str | int, set[Note]] = defaultdict(set)  # by each name and fingerprint
        self._scanned, self._log_size = -float("inf"), 0

    def _forget(self, name: str) -> None:
        path = _readable_path(name)
        self._stamps.pop(name, None)
        self._unreadable.pop(path, None)
        if note := self._notes.pop(path, None):
            for key in _keys(note):
                self._by_key[key].discard(note)
                if not self._by_key[key]:
                    del self._by_key[key]

    def _read(self, name: str, file: str, found: os.stat_result) -> None:
        self._forget(name)
        path = _readable_path(name)
        is_settled = time.time() - found.st_ctime > _UNSETTLED_SECONDS
        self._stamps[name] = stamp_of(found) if is_settled else None
        if is_attachment(name):
            return
        try:
            data = Path(file).read_bytes() if found.st_size <= MAX_NOTE_BYTES else None
        except OSError as error:
            self._unreadable[path] = f"It cannot be read: {error.strerror}."
            return
        note = Note.of(self._book, path, data, found.st_mtime) if data is not None else None
        if note is None or (
            note.content.count("\0") > len(note.content) / 100 and not self._history.knows(note.revision)
        ):
            self._unreadable[path] = "It is not text." if note else f"It is over the limit of {MAX_NOTE_BYTES:,} bytes."
            return
        self._notes[path] = note
        for key in _keys(note):
            self._by_key[key].add(note)

    def _scan(self) -> None:
        if not self._stamps and not os.access(self._folder, os.F_OK):  # as for most books, on every search
            return
        self._scanned, self._log_size = time.monotonic(), self._history.size()
        gone, stamps = set(self._stamps), self._stamps
        changed = []
        for name, file, found in _files(str(self._folder)):
            gone.discard(name)
            if stamps.get(name) != stamp_of(found):
                changed.append((name, file, found))
        for name in gone:
            self._forget(name)
        for change in changed:
            self._read(*change)

    def _follow_log(self) -> None:
        size = self._history.size()
        changes = list(self._history.changes(self._log_size)) if size != self._log_size else []
        self._log_size = size
        for name in {name for change in changes for name in (change.path, change.old_path) if name}:
            self._reread(name)

    def _reread(self, name: str) -> None:
        try:
            self._read(name, str(self._folder / name), (self._folder / name).stat())
        except OSError:
            self._forget(name)

    def refresh(self, for_hints: bool = False) -> "NoteIndex":
        """Looking at thousands of files would slow every search and write, so their hints may miss a name added by hand
        for a few seconds. They never miss a change made through the API."""
        with self._lock:
            if for_hints and len(self._stamps) > _ALWAYS_SCANNED and time.monotonic() - self._scanned < _HINT_SECONDS:
                self._follow_log()
            else:
                self._scan()
        return self

    def __len__(self) -> int:
        return len(self._notes)

    @property
    def notes(self) -> dict[str, Note]:
        with self._lock:
            return self._notes.copy()

    @property
    def unreadable(self) -> dict[str, str]:
        with self._lock:
            return self._unreadable.copy()

    def _has_changed(self, note: Note) -> bool:
        with suppress(OSError):
            return self._stamps.get(note.path) != stamp_of((self._folder / note.path).stat())
        return True

    def named(self, key: str, recheck: bool = False) -> tuple[Note, ...]:
        """The notes with this title, file name or alias, folded. `recheck` looks at their files first."""
        with self._lock:
            if recheck and any(map(self._has_changed, self._by_key.get(key, ()))):
                self._scan()
            return tuple(sorted(self._by_key.get(key, ()), key=lambda note: note.path))

    def sharing_text(self, note: Note, most: int) -> set[Note]:
        """Notes that may be nearly the same. What a great many share is a template, and tells little."""
        with self._lock:
            groups = [self._by_key.get(fingerprint, set()) for fingerprint in note.fingerprints]
            return {other for group in groups for other in islice(group, most if len(group) <= most else 3)}
