"""Where a book's lines ended up once they were joined into paragraphs, so that a spot among them gets its ref."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from booksapi.formats.structure.chapters import SplitChapter
from booksapi.formats.structure.document import Spot, ink_of
from booksapi.formats.structure.paragraphs import JoinedLines
from booksapi.model import Ref

_INK = re.compile(r"\S")


class TextPoint(NamedTuple):
    """A place between two characters of a paragraph."""

    ref: Ref
    offset: int


class Placed(NamedTuple):
    """Joined lines, and the ref of the first paragraph that they became."""

    joined: JoinedLines
    first: Ref

    @property
    def refs(self) -> Iterator[Ref]:
        return (Ref(self.first.chapter, self.first.paragraph + step) for step in range(len(self.joined.paragraphs)))

    @property
    def start(self) -> TextPoint:
        return TextPoint(self.first, 0)

    @property
    def end(self) -> TextPoint:
        *_, last = self.refs
        return TextPoint(last, len(self.joined.paragraphs[-1]))


class _InkMap(NamedTuple):
    """How the ink of some joined lines is spread over those lines, and over their paragraphs."""

    line_numbers: list[int]
    line_starts: list[int]
    points: list[TextPoint]  # the place after each count of ink, from none to all


def _ink_map_of(placed: Placed) -> _InkMap:
    points = [placed.start]
    for ref, text in zip(placed.refs, placed.joined.paragraphs, strict=True):
        points += [TextPoint(ref, found.end()) for found in _INK.finditer(text)]
    line_starts = list(accumulate(map(ink_of, placed.joined.pieces), initial=0))
    return _InkMap([line.number for line in placed.joined.lines], line_starts, points)


class Placement:
    """Finds the paragraph for any line of a book. Some lines are in none: they were a title, or a running head."""

    def __init__(self, chapters: Sequence[SplitChapter]) -> None:
        self.all: list[Placed] = []
        for number, chapter in enumerate(chapters, 1):
            paragraph = 1
            for joined in chapter.body:
                self.all.append(Placed(joined, Ref(number, paragraph)))
                paragraph += len(joined.paragraphs)
        self._first_lines = [placed.joined.lines[0].number for placed in self.all]
        self._last_ink_map: tuple[Placed, _InkMap] | None = None

    def _place_at_or_before(self, line: int) -> int:
        return bisect_right(self._first_lines, line) - 1

    def holding(self, line: int) -> Placed | None:
        """Find the paragraph that a line is in."""
        place = self._place_at_or_before(line)
        return self.all[place] if place >= 0 and line <= self.all[place].joined.lines[-1].number else None

    def before(self, line: int) -> Placed | None:
        """Find the last paragraph that begins before a line."""
        place = self._place_at_or_before(line - 1)
        return self.all[place] if place >= 0 else None

    def after(self, line: int) -> Placed | None:
        """Find the first paragraph that begins after a line."""
        place = self._place_at_or_before(line) + 1
        return self.all[place] if place < len(self.all) else None

    def _ink_map(self, placed: Placed) -> _InkMap:
        """Make a paragraph's map, unless it was the last. Spots come in order, many to a paragraph."""
        if self._last_ink_map is None or self._last_ink_map[0] is not placed:
            self._last_ink_map = placed, _ink_map_of(placed)
        return self._last_ink_map[1]

    def point_of(self, spot: Spot) -> TextPoint | None:
        """Find a spot in its paragraph. One in no paragraph is at the start of the next, if there is a next."""
        placed = self.holding(spot.line)
        if placed is None:
            following = self.after(spot.line)
            return following.start if following else None
        if spot == Spot(placed.joined.lines[0].number):
            return placed.start
        line_numbers, line_starts, points = self._ink_map(placed)
        at = bisect_right(line_numbers, spot.line) - 1
        is_kept = line_numbers[at] == spot.line
        ink = min(line_starts[at] + spot.ink, line_starts[at + 1]) if is_kept else line_starts[at + 1]
        return points[min(ink, len(points) - 1)]
