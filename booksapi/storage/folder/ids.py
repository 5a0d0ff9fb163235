"""Book ids."""

import re
from collections.abc import Container
from itertools import count

from anyascii import anyascii

BOOK_ID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_LONGEST = 60
# An id names a folder, and Windows has none of these names.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def new_id(title: str, taken: Container[str]) -> str:
    if not title.isascii():
        from pypinyin import lazy_pinyin  # its dictionaries take half a second to load

        title = " ".join(lazy_pinyin(title))
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=\w)'(?=\w)", "", anyascii(title).lower()))
    stem = "-".join(words)
    if len(stem) > _LONGEST:
        stem = stem[: _LONGEST + 1].rpartition("-")[0] or stem[:_LONGEST]
    stem = f"{stem}-book" if _RESERVED.fullmatch(stem) else stem or "book"
    return next(book_id for n in count(1) if (book_id := stem if n == 1 else f"{stem}-{n}") not in taken)
