"""One book's notes, kept in memory and read again when their files change."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from booksapi.files import Stamp, stamp_of
from booksapi.notes.file_kinds import is_attachment, is_conflict_copy, is_debris, is_media
from booksapi.notes.history import History
from booksapi.notes.note import MAX_NOTE_BYTES, Note
from booksapi.notes.paths import readable_path

# A file's times are only as fine as the kernel's tick, so one that has just changed may change again unseen.
_UNSETTLED_SECONDS = 0.05
# With more files than this, hints go by a scan that may be some seconds old.
_ALWAYS_SCANNED = 200
_HINT_SECONDS = 5
_MOST_NULS_IN_TEXT = 0.01  # as a share of its characters
_SAMPLES_OF_A_TEMPLATE = 3


class _ListedFile(NamedTuple):
    name: str  # its path inside the book's folder, as the disk spells it
    status: os.stat_result


def _files_in(folder: str, prefix: str = "") -> Iterator[_ListedFile]:
    """Walk a folder, skipping hidden names, symbolic links and whatever cannot be listed."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            with suppress(OSError):
                if entry.is_file(follow_symlinks=False):
                    yield _ListedFile(prefix + entry.name, entry.stat())
                elif entry.is_dir(follow_symlinks=False):
                    yield from _files_in(entry.path, f"{prefix}{entry.name}/")


def _keys(note: Note) -> list[str | int]:
    """List what a note can be looked up by: its folded names and its fingerprints."""
    return [*note.names, *note.fingerprints]


class NoteIndex:
    """Holds one book's notes by path and by name. `refresh` makes it follow the folder."""

    def __init__(self, book: str, folder: Path, history: History, includes: Callable[[str], bool]) -> None:
        """A file is left out, as if it were not there, unless `includes` is true of its path."""
        self._book, self._folder, self._history, self._includes = book, folder, history, includes
        self._lock = threading.Lock()
        self._stamps: dict[str, Stamp | None] = {}  # by the name on disk; None for a file to read again
        self._notes: dict[str, Note] = {}
        self._unreadable: dict[str, str] = {}  # the reason, by path
        self._conflict_copies: set[str] = set()
        self._by_key: defaultdict[str | int, set[Note]] = defaultdict(set)  # by each name and fingerprint
        self._scanned_at = -float("inf")
        self._log_size = 0  # how much of the history's log has been followed

    def _forget(self, name: str) -> None:
        path = readable_path(name)
        self._stamps.pop(name, None)
        self._unreadable.pop(path, None)
        self._conflict_copies.discard(path)
        if note := self._notes.pop(path, None):
            for key in _keys(note):
                self._by_key[key].discard(note)
                if not self._by_key[key]:
                    del self._by_key[key]

    def _is_text(self, note: Note) -> bool:
        """Tell a note from a binary file. Whatever was written through the API is a note."""
        has_few_nuls = note.content.count("\0") <= len(note.content) * _MOST_NULS_IN_TEXT
        return has_few_nuls or self._history.knows(note.revision)

    def _read(self, file: _ListedFile) -> None:
        """Take a file in as a note, or record why it cannot be one."""
        self._forget(file.name)
        is_settled = time.time() - file.status.st_ctime > _UNSETTLED_SECONDS
        self._stamps[file.name] = stamp_of(file.status) if is_settled else None
        path = readable_path(file.name)
        if is_media(path) or not self._includes(path):
            return
        is_ignored = is_debris(path) or is_attachment(path)
        if (is_ignored or is_conflict_copy(path)) and not self._history.log.was_written(path):
            self._stamps[file.name] = None  # the log may be about to name it
            if not is_ignored:
                self._conflict_copies.add(path)
            return
        if file.status.st_size > MAX_NOTE_BYTES:
            self._unreadable[path] = f"It is over the limit of {MAX_NOTE_BYTES:,} bytes."
            return
        try:
            data = (self._folder / file.name).read_bytes()
        except OSError as error:
            self._unreadable[path] = f"It cannot be read: {error.strerror}."
            return
        note = Note.of(self._book, path, data, file.status.st_mtime)
        if not self._is_text(note):
            self._unreadable[path] = "It is not text."
            return
        self._notes[path] = note
        for key in _keys(note):
            self._by_key[key].add(note)

    def _scan(self) -> None:
        """Look at every file, and read those that have changed."""
        if not self._stamps and not os.access(self._folder, os.F_OK):  # as for most books, on every search
            return
        self._scanned_at, self._log_size = time.monotonic(), self._history.log.size()
        files = list(_files_in(str(self._folder)))
        for name in self._stamps.keys() - {file.name for file in files}:
            self._forget(name)
        for file in files:
            if self._stamps.get(file.name) != stamp_of(file.status):
                self._read(file)

    def _follow_log(self) -> None:
        """Read only the notes that the history says have changed."""
        size = self._history.log.size()
        if size == self._log_size:
            return
        changes = list(self._history.log.changes_since(self._log_size))
        self._log_size = size
        old_paths = {change.old_path for change in changes if change.old_path}
        for name in old_paths | {change.path for change in changes}:
            try:
                self._read(_ListedFile(name, (self._folder / name).stat()))
            except OSError:
                self._forget(name)

    def refresh(self, may_be_stale: bool = False) -> "NoteIndex":
        """Catch up with the folder.

        Looking at thousands of files would slow every search and write, so with `may_be_stale` a name added by hand may
        be missed for a few seconds. A change made through the API is never missed.
        """
        with self._lock:
            is_scan_recent = time.monotonic() - self._scanned_at < _HINT_SECONDS
            if may_be_stale and is_scan_recent and len(self._stamps) > _ALWAYS_SCANNED:
                self._follow_log()
            else:
                self._scan()
        return self

    def __len__(self) -> int:
        return len(self._notes)

    @property
    def notes(self) -> dict[str, Note]:
        """The notes, by path."""
        with self._lock:
            return self._notes.copy()

    @property
    def unreadable(self) -> dict[str, str]:
        """The paths of the files that cannot be read as notes, each with the reason."""
        with self._lock:
            return self._unreadable.copy()

    @property
    def conflict_copies(self) -> list[str]:
        """The paths of the copies that sync tools made in conflicts. They are not among the notes."""
        with self._lock:
            return sorted(self._conflict_copies)

    def _has_changed(self, note: Note) -> bool:
        with suppress(OSError):
            return self._stamps.get(note.path) != stamp_of((self._folder / note.path).stat())
        return True

    def named(self, key: str, recheck: bool = False) -> tuple[Note, ...]:
        """Find the notes with this folded title, file name or alias. `recheck` looks at their files first."""
        with self._lock:
            if recheck and any(map(self._has_changed, self._by_key.get(key, ()))):
                self._scan()
            return tuple(sorted(self._by_key.get(key, ()), key=lambda note: note.path))

    def sharing_text(self, note: Note, most: int) -> set[Note]:
        """Find notes that may be nearly the same as this one.

        Text that more than `most` notes share is a template and tells little, so only a few of those are returned.
        """
        found: set[Note] = set()
        with self._lock:
            for fingerprint in note.fingerprints:
                group = self._by_key.get(fingerprint, set())
                is_template = len(group) > most
                found.update(islice(group, _SAMPLES_OF_A_TEMPLATE) if is_template else group)
        return found
