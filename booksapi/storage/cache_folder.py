"""Where this machine keeps what can be made again from a library's folder."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

from booksapi.files import write_whole

_NAME_DIGITS = 16
_PRIVATE_MODE = 0o700
_LIBRARY_FILE = ".library"  # holds the path of the library that a folder of positions is for


def cache_folder() -> Path:
    """Give the folder that holds this user's private servers and positions."""
    return Path("/var/cache/booksapi") if os.geteuid() == 0 else platformdirs.user_cache_path("booksapi")


def name_in_cache(library: Path) -> str:
    return hashlib.sha256(os.fsencode(library.resolve())).hexdigest()[:_NAME_DIGITS]


def is_library_gone(library_file: Path) -> bool:
    """Tell whether the library folder whose path this file holds no longer exists."""
    return not os.path.lexists(os.fsdecode(library_file.read_bytes()))


def _discard_orphans(folders: Path) -> None:
    """Delete the positions of the libraries whose folder is gone."""
    for library_file in folders.glob(f"*/{_LIBRARY_FILE}"):
        with suppress(FileNotFoundError):  # another process is deleting it
            if is_library_gone(library_file):
                shutil.rmtree(library_file.parent, ignore_errors=True)


def positions_in_cache(library: Path) -> Path:
    return cache_folder() / "positions" / name_in_cache(library)


def make_positions_folder(library: Path) -> Path:
    """Make the folder for a library's positions, which only this user may read, since they hold its text.

    A service may have no cache folder that it can write to. Its positions then go into the library's own folder.
    """
    folder = positions_in_cache(library)
    try:
        if not (folder / _LIBRARY_FILE).exists():
            folder.parent.mkdir(_PRIVATE_MODE, parents=True, exist_ok=True)
            write_whole(folder / _LIBRARY_FILE, os.fsencode(library.resolve()))
        _discard_orphans(folder.parent)
    except OSError:
        folder = library / ".positions"
        folder.mkdir(_PRIVATE_MODE, exist_ok=True)
    return folder
