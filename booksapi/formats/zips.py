"""A zip file whose members are found however their names were mangled, and read within limits."""

import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import BinaryIO
from urllib.parse import unquote

from booksapi.errors import Refused
from booksapi.formats.decoder import detected_encoding
from booksapi.formats.repairs import Repairs
from booksapi.model import MAX_FILE_BYTES

MAX_ENTRIES = 200_000
# Prose packs about three to one, and markup full of repeats twenty to one.
_BOMB_RATIO, _BOMB_BYTES = 100, 32_000_000
_UTF8_NAME, _PASSWORD = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError)


def natural_order(name: str) -> list[tuple[str, int]]:
    """Sorts part2 before part10."""
    return [(words.casefold(), int(digits or -1)) for words, digits in re.findall(r"(\D*)(\d{0,18})", name)]


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", unquote(name)).replace("\\", "/").strip().lstrip("/").casefold()


def open_zip(file: BinaryIO) -> zipfile.ZipFile:
    try:
        # Asked first, since opening the zip lists every entry in memory.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and (end[4] > MAX_ENTRIES or end[5] > 500 * MAX_ENTRIES):
            raise Refused(
                "too_many_entries",
                f"The zip file lists more than the limit of {MAX_ENTRIES:,} entries.",
                "Import the books in it one by one.",
            )
        return zipfile.ZipFile(file)
    except _DAMAGE:
        raise Refused(
            "damaged_file",
            "The file is a damaged or incomplete zip, as a download that was cut off is.",
            "Download or copy it again.",
        ) from None


class Archive:
    def __init__(self, file: BinaryIO, repairs: Repairs) -> None:
        self._zip, self._repairs = open_zip(file), repairs
        self._unpacked = self._packed = 0
        members = [member for member in self._zip.infolist() if member.filename and not member.is_dir()]
        self._members = {
            name: member
            for name, member in zip(self._true_names(members), members, strict=True)
            if not any(part == "__MACOSX" or part.startswith("._") for part in name.split("/"))
        }
        self.names = sorted(self._members, key=natural_order)

    def _true_names(self, members: list[zipfile.ZipInfo]) -> list[str]:
        """Python reads a name that is not flagged as UTF-8 as CP437, though archivers use their system's encoding."""
        unflagged = {m.filename: m.filename.encode("cp437", "replace") for m in members if not m.flag_bits & _UTF8_NAME}
        encoding = detected_encoding(b"\n".join(raw for raw in unflagged.values() if not raw.isascii())) or "utf-8"
        decoded = {name: raw.decode(encoding, "replace") for name, raw in unflagged.items() if not raw.isascii()}
        if decoded and encoding.lower() != "utf-8":
            self._repairs.note(f"The file names in the zip were read as {encoding}")
        return [decoded.get(member.filename, member.filename).replace("\\", "/") for member in members]

    @cached_property
    def _by_loose_name(self) -> dict[str, str]:
        return {_loosely(name): name for name in self.names}

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.names:
            names.setdefault(posixpath.basename(_loosely(name)), []).append(name)
        return names

    def _misencoded(self, path: str) -> str | None:
        """A few short names are too little to detect an encoding by, but the book says what they should be."""
        for encoding in ("utf-8", "gb18030", "cp950", "cp932", "cp949", "cp1252", "cp850", "cp866"):
            if member := self._zip.NameToInfo.get(path.encode(encoding, "replace").decode("cp437")):
                return next((name for name, known in self._members.items() if known is member), None)
        return None

    def find(self, href: str, beside: str = "") -> str | None:
        """The member that a reference, made in the member `beside`, means."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(beside), href.replace("\\", "/"))).lstrip("/")
        for spelling in (unquote(path), path):
            if spelling in self._members:
                return spelling
        namesakes = self._by_last_part.get(posixpath.basename(_loosely(path)), [])
        name = self._by_loose_name.get(_loosely(path)) or self._misencoded(unquote(path))
        name = name or (namesakes[0] if len(namesakes) == 1 else None)
        if name:
            self._repairs.note("Files were found under another spelling or in another folder", unquote(href))
        return name

    def check_size(self, names: Iterable[str]) -> None:
        """Refuse, before any is unpacked, members that would take too much memory."""
        members = [self._members[name] for name in names]
        unpacked = self._unpacked + sum(member.file_size for member in members)
        packed = self._packed + sum(member.compress_size for member in members)
        if unpacked > min(MAX_FILE_BYTES, max(_BOMB_BYTES, _BOMB_RATIO * packed)):
            raise Refused(
                "zip_bomb",
                f"{packed:,} bytes of this zip unpack to {unpacked:,}: too large for a book's text, like a zip bomb.",
                "Get the book from another source.",
            )

    def read(self, name: str) -> bytes | None:
        """None, with a warning, where the member is damaged."""
        member = self._members[name]
        if member.flag_bits & _PASSWORD:
            raise Refused(
                "encrypted", "The zip file is encrypted with a password.", "Unpack it, and import the folder."
            )
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(  # the other methods cannot be unpacked a little at a time
                "unsupported_compression",
                "The zip file is damaged, or compressed by a method that EPUB does not allow.",
                "Unpack it into a folder whose name ends in .epub, and import that.",
            )
        self.check_size([name])
        self._unpacked += member.file_size
        self._packed += member.compress_size
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except _DAMAGE:
            self._repairs.note("Damaged files were left out, with any text in them (download the book again)", name)
            return None
