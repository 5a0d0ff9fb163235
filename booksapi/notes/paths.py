"""Which paths a note may have, and where on disk one lies."""

import os
import re
import unicodedata
from pathlib import Path

from booksapi.errors import BadRequest, shown
from booksapi.files import path_as_text
from booksapi.notes.file_kinds import is_media

_LONGEST_NAME_BYTES = 255
_LONGEST_PATH_BYTES = 700
_LONGEST_MADE_NAME = 40
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*]|[ .]$')
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³])\s*(?:\..*)?", re.IGNORECASE)


def _bad_path(path: str, fault: str) -> BadRequest:
    return BadRequest(
        "bad_path", f"The path {shown(path)} {fault}.", "Send one such as people/cuff.md or 人物/吴明.md."
    )


def _fault_in(name: str) -> str | None:
    """Say what is wrong with one part of a path, if anything is."""
    if name in ("", ".", ".."):
        return "must stay in the book's folder, with no empty, . or .. part"
    if name.startswith("."):
        return "is hidden"
    if found := _UNPRINTABLE.search(name):
        return f"holds {found[0]!r}, which a file name cannot"
    # A Mac may store the name decomposed, which is longer.
    if len(unicodedata.normalize("NFD", name).encode()) > _LONGEST_NAME_BYTES:
        return f"has a name over {_LONGEST_NAME_BYTES} bytes long"
    return None


def checked_path(path: str) -> str:
    """Refuse a path at which no note could be, and return any other in NFC."""
    path = unicodedata.normalize("NFC", path)
    for name in path.split("/"):
        if fault := _fault_in(name):
            raise _bad_path(path, fault)
    if len(path.encode()) > _LONGEST_PATH_BYTES:
        raise _bad_path(path, f"is over {_LONGEST_PATH_BYTES} bytes long")
    if is_media(path):
        raise _bad_path(path, "names a kind of file that is not text")
    return path


def readable_path(on_disk: str) -> str:
    """Give the path that callers know a file by. A Mac may have decomposed it, and its bytes may not be UTF-8."""
    return on_disk if on_disk.isascii() else unicodedata.normalize("NFC", path_as_text(on_disk))


def _name_on_disk(folder: Path, name: str, path: str, may_differ_in_case: bool) -> str:
    """Find how the folder spells a name. Refuse one that differs only in case."""
    if not folder.is_dir() or os.path.lexists(folder / name):
        return name
    spelling, folded = name, name.casefold()
    for other in os.listdir(folder):  # noqa: PTH208 (names are quicker than paths, in a folder of thousands)
        composed = readable_path(other)
        if composed == name:
            spelling = other
        elif composed.casefold() == folded and not may_differ_in_case:
            raise _bad_path(path, f"differs only in case from {shown(composed)}, as on Windows and macOS it cannot")
    return spelling


def locate(folder: Path, path: str, may_recase: str = "") -> Path:
    """Find where a note's file is or would be, and refuse a place that is unsafe or not portable.

    `may_recase` is the path of a note that is being renamed, which may take its own name in another case.
    """
    is_recasing = may_recase.casefold() == path.casefold()
    place = folder
    names = path.split("/")
    for depth, name in enumerate(names, 1):
        if place.exists() and not place.is_dir():
            raise _bad_path(path, f"goes through {shown(place.name)}, which is a note and not a folder")
        is_file_name = depth == len(names)
        place /= _name_on_disk(place, name, path, may_differ_in_case=is_recasing and is_file_name)
        # A file that a person has already named so stays usable.
        if (_NOT_ON_WINDOWS.search(name) or _RESERVED.fullmatch(name)) and not os.path.lexists(place):
            raise _bad_path(path, f"has a name that Windows does not allow, {shown(name)}")
        if place.is_symlink():
            raise _bad_path(path, "is a symbolic link, which could lead out of the book's folder")
    if place.exists() and not place.is_file():
        raise _bad_path(path, "is a folder")
    return place


def name_for(text: str) -> str:
    """Make a file name, without its suffix, from the text's first words."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.casefold()))
    name = "-".join(words)[:_LONGEST_MADE_NAME].strip("-")
    if not name:
        return "note"
    return f"note-{name}" if _RESERVED.fullmatch(name) else name
