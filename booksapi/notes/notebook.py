"""The note files of one book. Whoever changes them holds the library's lock on notes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from booksapi.errors import Conflict, NotFound, TooLarge, shown
from booksapi.files import file_errors, flush_folder, make_folder, write_whole
from booksapi.notes.edits import appended
from booksapi.notes.history import Change, History
from booksapi.notes.index import NoteIndex
from booksapi.notes.note import MAX_NOTE_BYTES, Note, revision_of
from booksapi.notes.paths import checked_path, locate

Mode = Literal["create", "replace", "append"]


class _NoteFile(NamedTuple):
    path: str
    place: Path
    data: bytes | None  # None where there is no such file


def _too_large(size: int) -> TooLarge:
    return TooLarge(
        "note_too_large",
        f"The note has {size:,} bytes, and the limit is {MAX_NOTE_BYTES:,}.",
        "Split it into linked notes.",
    )


class Notebook:
    """Reads and changes one book's notes, and keeps every change in their history."""

    def __init__(self, vault: Path, book: str) -> None:
        self.book, self._folder = book, vault / book
        self._history = History(vault / ".history" / book)
        self.index = NoteIndex(book, self._folder, self._history)

    def _open(self, path: str, may_recase: str = "") -> _NoteFile:
        path = checked_path(path)
        place = locate(self._folder, path, may_recase)
        try:
            if (size := place.stat().st_size) > MAX_NOTE_BYTES:
                raise _too_large(size)
            return _NoteFile(path, place, place.read_bytes())
        except FileNotFoundError:
            return _NoteFile(path, place, None)

    def _note(self, file: _NoteFile, data: bytes) -> Note:
        return Note.of(self.book, file.path, data, file.place.stat().st_mtime)

    def missing(self, path: str, with_history: bool = True) -> NotFound:
        """Make the error for a note that is not there. `with_history` lets it say what became of the note."""
        last = next(self.changes(path), None) if with_history else None
        if last and last.action == "delete":
            hint = (
                f"It was deleted. Send revision={last.revision} to read it, or restore={last.revision} to edit_memory."
            )
        elif last and last.old_path == path:
            hint = f"It was moved to {last.path}."
        else:
            hint = "list_memory lists the notes, and write_memory makes one."
        return NotFound("note_not_found", f"{self.book} has no note {shown(path)}.", hint)

    def find(self, path: str) -> Note | None:
        """Read the note at this path, if there is one."""
        with file_errors(), suppress(FileNotFoundError):
            file = self._open(path)
            return None if file.data is None else self._note(file, file.data)
        return None

    def read(self, path: str, if_revision: str | None = None) -> Note:
        """Read a note that must exist, and must be at `if_revision` if that is given."""
        if (note := self.find(path)) is None:
            raise self.missing(path)
        self._check_revision(note.revision, if_revision)
        return note

    def old(self, path: str, revision: str) -> Note:
        """Read an earlier revision of a note."""
        is_of_this_note = any(change.revision == revision for change in self.changes(path))
        data = self._history.content(revision) if is_of_this_note else None
        if data is None:
            raise NotFound(
                "revision_not_found", f"The note has no revision {shown(revision)}.", "memory_history lists them."
            )
        return Note.of(self.book, checked_path(path), data, 0)

    def changes(self, path: str | None = None) -> Iterator[Change]:
        """Yield the changes to one note, or to all, newest first. A note is followed back through its moves."""
        changes = reversed(list(self._history.changes()))
        if not path:
            yield from changes
            return
        paths = {checked_path(path)}
        for change in changes:
            if change.path in paths or change.old_path in paths:
                yield change
            if change.path in paths and change.old_path:
                paths.add(change.old_path)

    def _check_revision(self, present: str | None, expected: str | None) -> None:
        if expected is None or expected == present:
            return
        if present:
            detail = f"The note is now at revision {present}, not {shown(expected)}."
        else:
            detail = "The note has been deleted or moved."
        hint = "Read it again, merge your change into it, and send the new revision as if_revision."
        raise Conflict("revision_conflict", detail, hint)

    def _keep_hand_edit(self, file: _NoteFile) -> None:
        """Add the file to the history if it was written by hand, before a change overwrites it."""
        if file.data is not None and not self._history.knows(revision_of(file.data)):
            self._history.record(file.path, file.data, "edit_by_hand", file.place.stat().st_mtime)

    def _store(self, file: _NoteFile, data: bytes, action: str) -> Note:
        if len(data) > MAX_NOTE_BYTES:
            raise _too_large(len(data))
        if data != file.data:
            self._keep_hand_edit(file)
            self._history.keep(data)
            write_whole(file.place, data)
            self._history.record(file.path, data, action)
        return self._note(file, data)

    def write(
        self,
        path: str,
        content: str,
        mode: Mode,
        if_revision: str | None = None,
        action: str = "",
        modified: float | None = None,
    ) -> tuple[Note, bool]:
        """Save a note, and return it with whether it is new. `action` is what the history calls the change."""
        with file_errors():
            file = self._open(path)
            old = None if file.data is None else self._note(file, file.data)
            self._check_revision(old.revision if old else None, if_revision)
            if old and mode == "create" and file.data != content.encode():
                raise Conflict(
                    "note_exists",
                    f"{shown(file.path)} exists, with other content.",
                    f"Send mode=append to add to it, or mode=replace (with if_revision={old.revision}, once you "
                    "have read it).",
                )
            if old and mode == "append":
                content = appended(old.content, content)
            note = self._store(file, content.encode(), action or (mode if old else "create"))
            if modified is not None:
                os.utime(file.place, (modified, modified))
            return note, old is None

    def _prune(self, folder: Path) -> None:
        """Remove a folder that a note has left, and its parents, as far as they are empty."""
        flush_folder(folder)
        with suppress(OSError):
            while folder != self._folder:
                folder.rmdir()
                folder = folder.parent

    def delete(self, path: str, if_revision: str | None) -> Note:
        with file_errors():
            note, file = self.read(path, if_revision), self._open(path)
            self._keep_hand_edit(file)
            file.place.unlink()
            self._prune(file.place.parent)
            self._history.record(file.path, file.data or b"", "delete")
            return note

    def check_free(self, path: str, new_path: str) -> str:
        """Refuse a move to a path that is taken, and return the new path in its normal form."""
        with file_errors():
            source, target = self._open(path), self._open(new_path, may_recase=path)
        if target.data is not None and not target.place.samefile(source.place):
            raise Conflict(
                "note_exists", f"{shown(target.path)} exists.", "Choose another new_path, or merge the two notes."
            )
        return target.path

    def move(self, path: str, new_path: str) -> Note:
        self.check_free(path, new_path)
        with file_errors():
            source, target = self._open(path), self._open(new_path, may_recase=path)
            self._keep_hand_edit(source)
            make_folder(target.place.parent)
            source.place.rename(target.place)
            flush_folder(target.place.parent)
            self._prune(source.place.parent)
            self._history.record(target.path, source.data or b"", "move", old_path=source.path)
            return self._note(target, source.data or b"")
