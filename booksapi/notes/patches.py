"""The revisions of a book's notes, in one file, each stored as its difference from an earlier one.

A line has a revision, its base, its generation, a Zstandard frame in Base64 and a checksum. The frame was compressed
with the base's bytes as its prefix, which is what `zstd --patch-from` does.
"""

import sys
import zlib
from base64 import b64decode, b64encode
from collections import ChainMap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from booksapi.notes.growing_file import GrowingFile
from booksapi.notes.note import MAX_NOTE_BYTES, revision_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_NO_BASE = "-"
# Every 32nd revision of a note is based on the one 32 before it, every 1,024th on the one 1,024 before it, and so on.
# So a note with 30,000 revisions has each change stored three times, and reading any takes at most 93 patches.
_STRIDE = 32
_SHORTEST_PREFIX = 8  # Zstandard takes none that is shorter
_COMPRESSION: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    # These two let a match lie anywhere in the base, however large the note is.
    zstd.CompressionParameter.window_log: (2 * MAX_NOTE_BYTES).bit_length(),
    zstd.CompressionParameter.enable_long_distance_matching: True,
}


class NoteVersion(NamedTuple):
    """Bytes to be kept, and the revision that the note had before them, if it had one."""

    data: bytes
    parent: str | None


class _Patch(NamedTuple):
    base: str
    generation: int  # how many revisions lie between it and the one that is stored whole
    position: int  # of its line


def _as_prefix(base: bytes) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(base, is_raw=True).as_prefix if len(base) >= _SHORTEST_PREFIX else None


def _checksum(fields: bytes) -> bytes:
    return b"%08x" % zlib.crc32(fields)


def _line(revision: str, patch: _Patch, base: bytes, data: bytes) -> str:
    frame = zstd.compress(data, options=_COMPRESSION, zstd_dict=_as_prefix(base))
    fields = f"{revision} {patch.base} {patch.generation} {b64encode(frame).decode()}"
    return f"\n{fields} {_checksum(fields.encode()).decode()}"


def _base_after(parent: str, patches: Mapping[str, _Patch]) -> str:
    """Choose the base of the revision that follows this parent: the parent itself, or an ancestor of it."""
    generation = patches[parent].generation + 1
    distance = 1
    while generation % (distance * _STRIDE) == 0:
        distance *= _STRIDE
    base = parent
    while patches[base].generation > generation - distance:
        base = patches[base].base
    return base


class PatchFile(GrowingFile):
    """Reads revisions from the file, and makes the lines for new ones."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._patches: dict[str, _Patch] = {}  # by revision

    def _clear(self) -> None:
        self._patches = {}

    def _take(self, line: bytes, position: int) -> bool:
        fields, _, checksum = line.rpartition(b" ")
        if not fields or checksum != _checksum(fields):
            return False
        revision, base, generation, _frame = fields.decode().split(" ")
        # Without its base a revision cannot be read, and so no new one may be based on it.
        if base == _NO_BASE or base in self._patches:
            self._patches.setdefault(revision, _Patch(base, int(generation), position))
        return True

    def _current_patches(self) -> dict[str, _Patch]:
        with self._lock:
            self._catch_up()
            return self._patches

    def has(self, revision: str) -> bool:
        return revision in self._current_patches()

    def read(self, revision: str) -> bytes | None:
        """Put a revision together from its patches. Returns None if it is not here, or is damaged."""
        patches = self._current_patches()
        if revision not in patches:
            return None
        chain = [patches[revision]]
        while chain[-1].base != _NO_BASE:
            chain.append(patches[chain[-1].base])
        data = b""
        try:
            with self.path.open("rb") as file:
                for patch in reversed(chain):
                    file.seek(patch.position)
                    _revision, _base, _generation, frame, _crc = file.readline().split()
                    data = zstd.decompress(b64decode(frame), zstd_dict=_as_prefix(data))
        except (FileNotFoundError, ValueError, zstd.ZstdError):
            return None
        return data if revision_of(data) == revision else None

    def lines_for(self, versions: Sequence[NoteVersion]) -> str:
        """Make the text to add to the file, so that it has each of these versions."""
        patches = ChainMap({}, self._current_patches())  # the new patches go in the first of the two
        at_hand = {_NO_BASE: b""}  # bytes that need not be put together, by revision
        lines = []
        for data, parent in versions:
            revision = revision_of(data)
            at_hand[revision] = data
            if revision in patches:
                continue
            patch = _Patch(_NO_BASE, generation=0, position=0)
            if parent and parent in patches:
                base = _base_after(parent, patches)
                base_data = at_hand[base] if base in at_hand else self.read(base)
                if base_data is not None:
                    at_hand[base] = base_data
                    patch = _Patch(base, patches[parent].generation + 1, position=0)
            patches[revision] = patch
            lines.append(_line(revision, patch, at_hand[patch.base], data))
        return "".join(lines)
