"""The locks that writers of a library take, and the one order in which they take them.

Each lock is held twice. The one in the folder binds every process of this machine, whichever database it uses. The one
in PostgreSQL binds other machines that share the folder, since a network file system may not.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum, auto

from booksapi.files import file_errors, locked, make_folder
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres.database import Database


class LibraryLock(IntEnum):
    """Whoever holds one of these may go on to take a later one, and never an earlier one."""

    INBOX = auto()
    SHELF = auto()  # the books' files
    NOTES = auto()  # of all books, since links cross books


class _HeldLocks(threading.local):
    def __init__(self) -> None:
        self.locks: list[LibraryLock] = []


_held = _HeldLocks()


@contextmanager
def holding(lock: LibraryLock, shelf: Shelf, database: Database, waits: bool = True) -> Iterator[bool]:
    """Hold one of a library's locks. Giving it back never fails.

    Without `waits`, a lock that someone else holds is not taken. The value says whether it was.
    """
    if _held.locks and lock <= _held.locks[-1]:
        raise RuntimeError(f"Taking the lock {lock.name} while holding {_held.locks[-1].name} could deadlock.")
    # Folders are locked rather than files of their own, so nothing need be written, and there is nothing to delete.
    folder = {LibraryLock.INBOX: shelf.root, LibraryLock.SHELF: shelf.books, LibraryLock.NOTES: shelf.memory}[lock]
    with ExitStack() as stack:
        # The folder's lock comes first, so that those who wait for it use no connection.
        with file_errors():
            make_folder(folder)
            is_taken = stack.enter_context(locked(folder, waits))
        if is_taken:
            is_taken = stack.enter_context(database.locked(lock.name.lower(), waits))
        _held.locks.append(lock)
        stack.callback(_held.locks.pop)
        yield is_taken
