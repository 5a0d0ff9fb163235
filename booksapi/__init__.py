"""Whole books, searchable by AI agents. The two names here are the Python API; the modules are internal."""

from typing import TYPE_CHECKING

from booksapi.errors import BooksApiError

if TYPE_CHECKING:
    from booksapi.python import Library

__all__ = ["BooksApiError", "Library"]


def __getattr__(name: str) -> object:
    if name != "Library":
        raise AttributeError(f"module 'booksapi' has no attribute {name!r}")
    from booksapi.python import Library  # on first use, so that the command line starts quickly

    return Library
