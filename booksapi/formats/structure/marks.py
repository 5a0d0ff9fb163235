"""Where chapters begin: at the entries of the contents, and where those fall short, at headings and files."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.headings import (
    CHAPTER,
    SECTION,
    VOLUME,
    Heading,
    guessed_headings,
    heading_of,
    worded_headings,
)
from booksapi.formats.structure.lines import Joint, Line

_OVERLONG_CHAPTER = 30_000
_TITLE_LINES = 3


@dataclass(frozen=True)
class Mark:
    line: int
    level: int  # deeper marks have higher levels, not necessarily by one
    label: str = ""  # empty where the line itself is the title
    stand_in: str = ""  # the title if neither a label nor a heading gives one


@dataclass(frozen=True)
class PageStart:
    line: int
    title: str
    apart: bool  # it does not continue the page before


def _tagged(lines: Sequence[Line]) -> dict[int, int]:
    return {at: line.heading for at, line in enumerate(lines) if line.heading and line.joint is Joint.BLOCK}


def _worded_levels(headings: dict[int, Heading]) -> dict[int, int]:
    numbered_ranks = {heading.rank for heading in headings.values() if heading.number is not None}
    # A prologue stands beside the chapters, whatever the book calls those.
    beside = CHAPTER if CHAPTER in numbered_ranks else min(numbered_ranks, default=CHAPTER)
    return {at: beside if heading.number is None else heading.rank for at, heading in headings.items()}


def _numbered(headings: dict[int, Heading]) -> int:
    return sum(heading.number is not None for heading in headings.values())


def marks_in_text(lines: Sequence[Line]) -> list[Mark]:
    """For text without contents."""
    tagged, worded = _tagged(lines), worded_headings(lines)
    untagged = {at: heading for at, heading in worded.items() if at not in tagged}
    if len(tagged) > 1 and _numbered(untagged) <= max(len(tagged), 2):
        levels = tagged
    else:
        found = worded if _numbered(worded) else worded | guessed_headings(lines)
        levels = dict.fromkeys(tagged, CHAPTER) | _worded_levels(found)
    return [Mark(at, level) for at, level in sorted(levels.items())]


class _Contents:
    def __init__(self, lines: Sequence[Line], marks: Sequence[Mark]) -> None:
        self.lines, self.marks = lines, marks
        self._places = [mark.line for mark in marks]

    def over(self, at: int) -> Mark | None:
        place = bisect_right(self._places, at)
        return self.marks[place - 1] if place else None

    def opening(self, mark: Mark) -> Sequence[Line]:
        return self.lines[mark.line : mark.line + _TITLE_LINES]

    def lists(self, at: int) -> bool:
        """Whether a mark is at this line, or only a title or an ornament away from it."""
        mark = self.over(at)
        if mark is None or at - mark.line >= _TITLE_LINES:
            return False
        own = heading_of(self.lines[at].text)
        if at > mark.line and own and (listed := heading_of(mark.label)) and listed != own:
            return False
        return all(line.heading or line.is_caption or len(line.text) <= 3 for line in self.lines[mark.line : at])

    def tag_level(self, mark: Mark | None) -> int:
        return next((line.heading for line in self.opening(mark) if line.heading), 0) if mark else 0

    def largest_share(self) -> tuple[float, int]:
        bounds = [0, *self._places, len(self.lines)]
        sizes = [sum(len(line.text) for line in self.lines[start:end]) for start, end in pairwise(bounds)]
        return max(sizes) / max(sum(sizes), 1), max(sizes)

    def beneath(self, at: int, level: int) -> Mark:
        """A mark for an unlisted heading: beside the listed one before it if they are of a kind, else under it."""
        mark = self.over(at)
        if mark is None:
            return Mark(at, 0)
        listed, own = heading_of(mark.label), heading_of(self.lines[at].text)
        if listed and own and listed.number is not None:
            return Mark(at, mark.level + own.rank - listed.rank)
        if 0 < self.lines[at].heading <= self.tag_level(mark):
            return Mark(at, mark.level)
        return Mark(at, mark.level + level)


def _unlisted_headings(contents: _Contents) -> dict[int, int]:
    """The levels of the headings that the contents leave out, if they leave out too much to be of use."""
    lines, marks = contents.lines, contents.marks
    share, size = contents.largest_share()
    if size < _OVERLONG_CHAPTER and len(marks) > 10:
        return {}
    worded = {at: heading for at, heading in worded_headings(lines).items() if heading.rank != SECTION}
    unlisted = {at: heading for at, heading in worded.items() if not contents.lists(at)}
    if _numbered(unlisted) > len(marks) or (share > 0.6 and _numbered(unlisted) >= 2):
        # The first may stand where an entry for the whole book points.
        labels = {mark.line: heading_of(mark.label) for mark in marks}
        covered = {at: own for at, own in worded.items() if own.number and at in labels and not labels[at]}
        return _worded_levels(unlisted | covered)
    if share <= 0.6:
        return {}
    # Converters take stray lines of prose for headings.
    tagged = {
        at: level for at, level in _tagged(lines).items() if not contents.lists(at) and "，" not in lines[at].text
    }
    peers = {at: level for at, level in tagged.items() if level <= contents.tag_level(contents.over(at))}
    if size < _OVERLONG_CHAPTER:
        return peers if len(peers) >= 2 else {}
    guessed = {at: CHAPTER for at in guessed_headings(lines) if not contents.lists(at)}
    return tagged if len(tagged) >= max(3, len(guessed) / 4) else guessed


def _unlisted_pages(contents: _Contents, pages: Sequence[PageStart]) -> Iterator[Mark]:
    """A page that no entry points to goes on with the chapter before, unless it plainly starts one."""
    for page in pages:
        mark, first = contents.over(page.line), contents.lines[page.line]
        outranks = first.heading and first.heading <= (contents.tag_level(mark) or first.heading)
        own = heading_of(first.text) if first.is_prose else None
        if (outranks or page.apart or (own and own.rank != SECTION)) and not contents.lists(page.line):
            yield Mark(page.line, mark.level if mark else 0, stand_in=page.title)


def _nested(marks: Sequence[Mark]) -> Iterator[Mark]:
    """Flat contents list BOOK ONE and its CHAPTER I side by side."""
    volume: Mark | None = None
    for mark in marks:
        heading = heading_of(mark.label)
        rank = heading.rank if heading and heading.number is not None else None
        if volume and mark.level == volume.level and rank in (CHAPTER, SECTION):
            yield replace(mark, level=mark.level + 1)
            continue
        if volume is None or mark.level <= volume.level:
            volume = mark if rank == VOLUME else None
        yield mark


def chapter_marks(
    lines: Sequence[Line], listed: Sequence[Mark], pages: Sequence[PageStart], repairs: Repairs
) -> list[Mark]:
    """`listed` are the marks of the contents, in their own order."""
    if not listed:
        marks = marks_in_text(lines)
        repairs.note(
            "There is no usable table of contents, so the book is split at its "
            + ("headings" if len(marks) > 1 else "files")
        )
        if len(marks) <= 1:
            return [Mark(page.line, 0, stand_in=page.title) for page in pages]
        contents = _Contents(lines, marks)
        extra = [mark for mark in _unlisted_pages(contents, pages) if not lines[mark.line].heading]
        return sorted([*marks, *extra], key=lambda mark: mark.line)
    contents = _Contents(lines, list(_nested(sorted(listed, key=lambda mark: mark.line))))
    found = {at: contents.beneath(at, level) for at, level in _unlisted_headings(contents).items()}
    if found:
        repairs.note(f"The table of contents leaves out {len(found)} headings, which were found in the text")
    found = {mark.line: mark for mark in _unlisted_pages(contents, pages)} | found
    return sorted([*contents.marks, *found.values()], key=lambda mark: mark.line)
