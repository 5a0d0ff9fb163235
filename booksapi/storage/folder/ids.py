"""Making a book's id from its title."""

import re
from collections.abc import Container

from anyascii import anyascii

from booksapi.text.labels import first_free

_LONGEST_STEM = 60
# An id names a folder, and Windows has none of these names.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
_APOSTROPHE_IN_WORD = re.compile(r"(?<=\w)'(?=\w)")


def _ascii_words(title: str) -> list[str]:
    """Spell a title's words in lower-case ASCII, with Chinese as pinyin."""
    if not title.isascii():
        from pypinyin import lazy_pinyin  # its dictionaries take half a second to load

        title = " ".join(lazy_pinyin(title))
    spelled = _APOSTROPHE_IN_WORD.sub("", anyascii(title).lower())
    return re.findall(r"[a-z0-9]+", spelled)


def _stem(title: str) -> str:
    stem = "-".join(_ascii_words(title))
    if len(stem) > _LONGEST_STEM:
        whole_words, _, _ = stem[: _LONGEST_STEM + 1].rpartition("-")
        stem = whole_words or stem[:_LONGEST_STEM]
    if _RESERVED.fullmatch(stem):
        return f"{stem}-book"
    return stem or "book"


def new_id(title: str, taken: Container[str]) -> str:
    """Make an id from a title, with a number at its end if the plain one is taken."""
    return first_free(_stem(title), "-", lambda book_id: book_id in taken)
