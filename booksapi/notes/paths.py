"""Which paths a note may have, and where on disk one lies."""

import os
import re
import unicodedata
from pathlib import Path

from booksapi.errors import BadRequest, shown

_LONGEST_NAME_BYTES, _LONGEST_PATH_BYTES = 255, 700
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*]|[ .]$')
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³])\s*(?:\..*)?", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|bmp|svg|pdf|epub|zip|mp[34]|m4a|wav|ogg|mov|webm)$", re.IGNORECASE
)


def is_attachment(name: str) -> bool:
    return bool(_ATTACHMENT.search(name))


def _bad_path(path: str, fault: str) -> BadRequest:
    return BadRequest(
        "bad_path", f"The path {shown(path)} {fault}.", "Send one such as people/cuff.md or 人物/吴明.md."
    )


def _fault(name: str) -> str | None:
    if name in ("", ".", ".."):
        return "must stay in the book's folder, with no empty, . or .. part"
    if name.startswith("."):
        return "is hidden"
    if found := _UNPRINTABLE.search(name):
        return f"holds {found[0]!r}, which a file name cannot"
    if len(unicodedata.normalize("NFD", name).encode()) > _LONGEST_NAME_BYTES:
        return f"has a name over {_LONGEST_NAME_BYTES} bytes long"
    return None


def checked_path(path: str) -> str:
    """The path in NFC, if a note could be there."""
    path = unicodedata.normalize("NFC", path)
    if fault := next(filter(None, map(_fault, path.split("/"))), None):
        raise _bad_path(path, fault)
    if len(path.encode()) > _LONGEST_PATH_BYTES:
        raise _bad_path(path, f"is over {_LONGEST_PATH_BYTES} bytes long")
    if is_attachment(path):
        raise _bad_path(path, "names a kind of file that is not text")
    return path


def locate(folder: Path, path: str, may_recase: str = "") -> Path:
    """The note's file, which a Mac may have given a decomposed name. `may_recase` is a note that is being renamed."""
    place = folder
    names = path.split("/")
    for depth, name in enumerate(names, 1):
        if place.exists() and not place.is_dir():
            raise _bad_path(path, f"goes through {shown(place.name)}, which is a note and not a folder")
        if place.is_dir() and not os.path.lexists(place / name):
            wanted = name.casefold()
            for other in os.listdir(place):  # noqa: PTH208
                composed = other if other.isascii() else unicodedata.normalize("NFC", other)
                if composed == name:
                    name = other
                elif composed.casefold() == wanted and (depth < len(names) or may_recase.casefold() != path.casefold()):
                    raise _bad_path(
                        path, f"differs only in case from {shown(composed)}, as on Windows and macOS it cannot"
                    )
        place /= name
        # A file that a person has already named so stays usable.
        if (_NOT_ON_WINDOWS.search(name) or _RESERVED.fullmatch(name)) and not os.path.lexists(place):
            raise _bad_path(path, f"has a name that Windows does not allow, {shown(name)}")
        if place.is_symlink():
            raise _bad_path(path, "is a symbolic link, which could lead out of the book's folder")
    if place.exists() and not place.is_file():
        raise _bad_path(path, "is a folder")
    return place


def name_for(text: str) -> str:
    """A file name, without its ending, made of the text's first words."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.casefold())))[:40].strip("-")
    return name if name and not _RESERVED.fullmatch(name) else f"note-{name}".strip("-")
