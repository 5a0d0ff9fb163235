"""The conversations in an export's JSON, parsed one at a time, however large or damaged the file is."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import ijson

from booksapi.formats.limits import too_long
from booksapi.formats.repairs import Repairs

# An escaped backslash, a whole surrogate pair, or (in the group) half of one.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
# Where the conversations are, as ijson writes a place.
_IN_AN_ARRAY, _IN_AN_OBJECT = "item", "conversations.item"
_BYTES_THAT_SHOW_THE_ENCODING = 4
_CHUNK_CHARS = 256 * 1024
_LONGEST_VALUE_CHARS = 50_000_000


class _MendedJson:
    """A file that gives JSON as UTF-8, with each broken character replaced, since the parser would give up at one."""

    def __init__(self, file: IO[bytes], repairs: Repairs) -> None:
        buffered = io.BufferedReader(file)  # type: ignore[type-var]
        encoding = json.detect_encoding(buffered.peek(_BYTES_THAT_SHOW_THE_ENCODING))
        self._text = io.TextIOWrapper(buffered, encoding, "replace")
        self._repairs = repairs
        self._held = self._text.read(_CHUNK_CHARS).lstrip()
        self.is_array = self._held.startswith("[")

    def _next_chunk(self) -> str:
        """Read on to a comma or a space. No escape holds either, so none is cut in two."""
        while more := self._text.read(_CHUNK_CHARS):
            cut = max(more.rfind(","), more.rfind(" ")) + 1
            if cut:
                chunk, self._held = self._held + more[:cut], more[cut:]
                return chunk
            self._held += more
            if len(self._held) > _LONGEST_VALUE_CHARS:
                raise too_long()
        chunk, self._held = self._held, ""
        return chunk

    def read(self, size: int) -> bytes:
        if size == 0:  # the parser asks for nothing at first, to learn whether the file gives bytes
            return b""
        text = self._next_chunk()
        if "\\ud" in text or "\\uD" in text:
            text = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
        if "\ufffd" in text:
            self._repairs.note("Broken characters show as \ufffd")
        return text.encode()


def conversations_in(file: IO[bytes], repairs: Repairs) -> Iterator[object]:
    """Give the items of the file's array, or of the array that its object calls `conversations`, up to any damage."""
    mended = _MendedJson(file, repairs)
    try:
        yield from ijson.items(mended, _IN_AN_ARRAY if mended.is_array else _IN_AN_OBJECT, use_float=True)
    except ijson.JSONError:
        repairs.note("The export is damaged or cut off, and what follows the damage is missing (download it again)")


def conversation_keys(head: bytes) -> set[str]:
    """Give the keys of whatever stands where conversations would, as far as the opening of a file is JSON."""
    keys = set()
    with suppress(ijson.JSONError):
        for place, event, value in ijson.parse(_MendedJson(io.BytesIO(head), Repairs()), use_float=True):
            if event == "map_key" and place in (_IN_AN_ARRAY, _IN_AN_OBJECT):
                keys.add(value)
    return keys
