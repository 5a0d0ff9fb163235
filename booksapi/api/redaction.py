"""Errors as a caller over the network gets them. The command line shows the same errors with their paths."""

import re
from pathlib import Path

from booksapi.errors import BooksApiError, Unavailable

# PostgreSQL's own messages name its socket and its files.
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s"'(])/[^\s"'/]+/[^\s"':,)]*""")


def without_paths(error: BooksApiError, library_folder: Path) -> BooksApiError:
    """Name the library's files from its folder, and leave out any other path of a fault of the server."""
    folder = re.compile(rf"(?<![\w/]){re.escape(str(library_folder))}(/|(?![\w-]))")

    def redacted(text: str) -> str:
        text = folder.sub(lambda found: "" if found[1] else "the library folder", text)
        return _ABSOLUTE_PATH.sub("…", text) if isinstance(error, Unavailable) else text

    return type(error)(error.code, redacted(error.detail), redacted(error.hint))
