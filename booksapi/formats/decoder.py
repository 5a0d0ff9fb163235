"""Bytes made into text."""

import codecs

import chardet

from booksapi.errors import BadRequest, shown
from booksapi.formats.repairs import Repairs

_ASCII = bytes(range(128))
_SAMPLE_BYTES = 50_000


def detected_encoding(data: bytes) -> str | None:
    """None for bytes that are no text."""
    # One damaged byte in the sample rules the true encoding out, and ASCII says nothing of what follows it.
    sample = len(data) - len(data.lstrip(_ASCII)) + _SAMPLE_BYTES
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, prefer_superset=True, compat_names=False, max_bytes=sample)
    return found["encoding"]


def check_encoding(name: str) -> None:
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError):
        raise BadRequest(
            "unknown_encoding", f"There is no encoding {shown(name)}.", "Try utf-8, gb18030, big5, shift_jis or cp1252."
        ) from None


class Decoder:
    """Decodes the files of one book, in the encoding that the user named or else the one detected."""

    def __init__(self, repairs: Repairs, encoding: str | None = None) -> None:
        self._repairs, self._encoding = repairs, encoding

    def text(self, data: bytes, name: str) -> str | None:
        encoding = self._encoding or detected_encoding(data)
        if encoding is None:
            return None
        text = data.decode(encoding, "replace")
        is_utf8 = codecs.lookup(encoding).name.startswith("utf-8") or (text.isascii() and len(text) == len(data))
        if not self._encoding and not is_utf8:
            self._repairs.note(
                f"Read as {encoding} (if that garbles it, import with --replace ID --encoding NAME)", name
            )
        if "\ufffd" in text:
            self._repairs.note(f"Some characters could not be read as {encoding}, and show as \ufffd", name)
        return text.removeprefix("\ufeff")
