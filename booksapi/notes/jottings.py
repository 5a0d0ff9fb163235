"""Dated journal notes, and the entries in them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from booksapi.notes.claims import LINE_NAME, LINE_WRAP, Claim, unwrapped
from booksapi.notes.edits import headings_in
from booksapi.notes.note import Note, stem_of
from booksapi.text.labels import name_key

JOURNAL_SECTION = "From the journal"  # where an entry is filed in the note on its subject

_DATE = re.compile(r"(?<!\d)(\d{4})[-_./年](1[0-2]|0?[1-9])[-_./月](3[01]|[12]\d|0?[1-9])(?!\d)")
_JOURNAL_NAMES = {"journal", "diary", "daily", "daily notes", "日记", "日志"}
_CHECKBOX = re.compile(r"\[.\] ")


class Jotting(NamedTuple):
    """One entry of a journal: a paragraph, a line or an item of a list."""

    note: Note
    date: str
    heading: str  # the nearest above it
    written: str

    @property
    def text(self) -> str:
        return unwrapped(self.written)

    def splits(self) -> list[tuple["Jotting", "Jotting"]]:
        """Part it at each of its line ends, the last first."""
        wraps = reversed(list(LINE_WRAP.finditer(self.written)))
        return [
            (self._replace(written=self.written[: wrap.start()]), self._replace(written=self.written[wrap.end() :]))
            for wrap in wraps
        ]


def _date_in(text: str) -> str:
    found = _DATE.search(text)
    return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}" if found else ""


def is_journal(note: Note) -> bool:
    """Tell a journal by a name that begins with a date, or else by its type, its name or its folder's."""
    names = [note.field("type"), stem_of(note.path), *posixpath.dirname(note.path).split("/")]
    is_named_so = not _JOURNAL_NAMES.isdisjoint(map(name_key, names))
    return not note.is_todo and (is_named_so or bool(_DATE.match(stem_of(note.path))))


def _entries(note: Note) -> Iterator[tuple[int, str]]:
    """Yield where each entry starts, and the entry as it is written, with any checkbox.

    A wrapped paragraph is one entry. Lines that each end a sentence are as many, since that is how a journal grows.
    """
    paragraphs: list[list[Claim]] = []
    for claim in note.claims:
        if paragraphs and LINE_WRAP.fullmatch(note.content, paragraphs[-1][-1].end, claim.start):
            paragraphs[-1].append(claim)
        else:
            paragraphs.append([claim])
    for claims in paragraphs:
        is_wrapped = any(LINE_WRAP.search(claim.written) for claim in claims)
        for start, end in (
            [(claims[0].start, claims[-1].end)] if is_wrapped else [(each.start, each.end) for each in claims]
        ):
            box = _CHECKBOX.fullmatch(note.content, max(start - len("[x] "), 0), start)
            yield start, LINE_NAME.sub("", note.content[box.start() if box else start : end])


def jottings_in(note: Note) -> Iterator[Jotting]:
    """Yield a journal's entries that have a date: that of a heading above them, or else the note's."""
    date, heading = _date_in(note.path) or _date_in(note.field("date")), ""
    headings = headings_in(note.content)[::-1]
    for start, written in _entries(note):
        while headings and headings[-1].start < start:
            heading = headings.pop().title
            date = _date_in(heading) or date
        if date:
            yield Jotting(note, date, heading, written)
