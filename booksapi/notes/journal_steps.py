"""The steps of a journal. Each can be applied or undone, and doing either a second time changes nothing."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from booksapi.errors import Conflict, shown


def hash_of(data: bytes | None) -> str | None:
    """Hash what a file holds. None stands for a file that does not exist."""
    return None if data is None else hashlib.sha256(data).hexdigest()


def _hash_of_file(file: Path) -> str | None:
    try:
        return hash_of(file.read_bytes())
    except FileNotFoundError:
        return None


def _changed_meanwhile(file: Path) -> Conflict:
    return Conflict(
        "revision_conflict",
        f"Another program changed {shown(file.name)} at the same moment, so nothing was saved.",
        "Read it again, and send your change again.",
    )


class StepFiles(NamedTuple):
    """The files that one step works with."""

    root: Path
    target: Path
    new: Path  # what is to take the target's place
    old: Path  # what the target was


class FileReplacement(BaseModel):
    """Makes a file or replaces it. The hashes keep it from overwriting what someone has since saved by hand."""

    kind: Literal["replace"] = "replace"
    path: str
    old_hash: str | None
    new_hash: str | None

    def apply(self, files: StepFiles) -> None:
        if not files.new.exists():
            return
        if _hash_of_file(files.target) != self.old_hash:
            raise _changed_meanwhile(files.target)
        if self.old_hash:
            files.old.unlink(missing_ok=True)
            try:
                os.link(files.target, files.old)
            except OSError:  # exFAT and some network shares have no hard links
                shutil.copy2(files.target, files.old)
        files.new.replace(files.target)

    def undo(self, files: StepFiles) -> None:
        if files.new.exists() or _hash_of_file(files.target) != self.new_hash:
            return
        if self.old_hash is None:
            files.target.unlink()
        elif files.old.exists():
            files.old.replace(files.target)


class FileRemoval(BaseModel):
    """Deletes a file, unless someone has since saved it by hand."""

    kind: Literal["remove"] = "remove"
    path: str
    old_hash: str | None

    def apply(self, files: StepFiles) -> None:
        if files.old.exists() or not files.target.exists():
            return
        if _hash_of_file(files.target) != self.old_hash:
            raise _changed_meanwhile(files.target)
        files.target.rename(files.old)

    def undo(self, files: StepFiles) -> None:
        if files.old.exists() and not files.target.exists():
            files.old.rename(files.target)


def _is_free_for(place: Path, file: Path) -> bool:
    """Tell whether a file can be renamed to this place. On a Mac, a name in another case is the same file."""
    return not place.exists() or place.samefile(file)


class FileRenaming(BaseModel):
    """Moves a file to a place where there is none."""

    kind: Literal["rename"] = "rename"
    path: str
    old_path: str

    def apply(self, files: StepFiles) -> None:
        source = files.root / self.old_path
        if not source.exists():
            return
        if not _is_free_for(files.target, source):
            raise _changed_meanwhile(files.target)
        source.rename(files.target)

    def undo(self, files: StepFiles) -> None:
        source = files.root / self.old_path
        if files.target.exists() and _is_free_for(source, files.target):
            files.target.rename(source)


class FileExtension(BaseModel):
    """Adds text to a file that only ever grows."""

    kind: Literal["extend"] = "extend"
    path: str
    old_size: int
    text: str

    def _added_so_far(self, file: Path) -> bytes:
        with suppress(FileNotFoundError), file.open("rb") as opened:
            opened.seek(self.old_size)
            return opened.read()
        return b""

    def apply(self, files: StepFiles) -> None:
        data, added = self.text.encode(), self._added_so_far(files.target)
        if added.startswith(data):
            missing = b""
        elif data.startswith(added):
            missing = data[len(added) :]
        else:
            missing = data
        with files.target.open("ab") as opened:
            opened.write(missing)
            opened.flush()
            os.fsync(opened.fileno())

    def undo(self, files: StepFiles) -> None:
        added = self._added_so_far(files.target)
        if not self.text.encode().startswith(added):  # another program's text is not ours to cut off
            return
        if self.old_size == 0:
            files.target.unlink(missing_ok=True)
        elif added:
            with files.target.open("r+b") as opened:
                opened.truncate(self.old_size)
                os.fsync(opened.fileno())


JournalStep = FileReplacement | FileRemoval | FileRenaming | FileExtension
