"""Using files: their names, their errors, writes that a crash cannot leave half done, and locks that it releases."""

import fcntl
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from booksapi.errors import Unavailable, shown

UNFINISHED_PREFIX = ".unfinished-"
_STRAY_BYTES = re.compile(r"[\udc80-\udcff]+")  # as the error handler surrogateescape writes them

Stamp = tuple[int, int, int]  # a file's inode, size and time of change


def stamp_of(found: os.stat_result) -> Stamp:
    """Give a value that changes whenever the file is written or replaced."""
    return found.st_ino, found.st_size, found.st_ctime_ns


def path_as_text(path: str | Path) -> str:
    """Write a path as text. A byte that is not UTF-8 becomes %XX, so that files with different names stay apart."""
    text = os.fsencode(path).decode(errors="surrogateescape")
    return _STRAY_BYTES.sub(lambda stray: quote(stray[0], errors="surrogateescape"), text)


@contextmanager
def file_errors() -> Iterator[None]:
    """Turn the system's errors about files into the error that callers are shown."""
    try:
        yield
    except OSError as error:
        name = ""
        if isinstance(error.filename, str | bytes | Path):
            # Its name alone, since a caller over the network has no business knowing the server's folders.
            name = " " + shown(Path(os.fsdecode(error.filename)).name)
        raise Unavailable(
            "file_error",
            f"A file or folder{name} cannot be used: {error.strerror or error}.",
            "Check the permissions and the free space of the library folder, and try again.",
        ) from error


def flush_folder(folder: Path) -> None:
    """Put a folder's list of names on disk, so that a new or renamed file outlasts a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, so that they outlast a power cut."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush_folder(folder.parent)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is whole and on disk."""
    make_folder(path.parent)
    unfinished = path.with_name(UNFINISHED_PREFIX + secrets.token_hex(8))
    try:
        with unfinished.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    flush_folder(path.parent)


def write_whole(path: Path, data: bytes) -> None:
    """Write a file so that readers, and a crash, find either all of the old one or all of the new."""
    with replacing(path) as file:
        file.write(data)


def write_new(path: Path, data: bytes, modified: float | None = None) -> None:
    """Write a file that nobody reads yet, give it a date if one is named, and put it on disk."""
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        if modified is not None:
            os.utime(path, (modified, modified))
        os.fsync(file.fileno())


def try_lock(file: BinaryIO | int) -> bool:
    """Take the exclusive lock on an open file unless someone holds it, and say whether it was taken."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Make a folder if need be, and hold its lock. An error about files becomes the one that callers are shown."""
    with file_errors():
        make_folder(folder)
        with locked(folder):
            yield


@contextmanager
def locked(path: Path, waits: bool = True) -> Iterator[bool]:
    """Hold this machine's exclusive lock on a file or folder that exists.

    Without `waits`, a lock that someone else holds is not taken. The value says whether it was.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if waits:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield waits or try_lock(descriptor)
    finally:
        os.close(descriptor)
