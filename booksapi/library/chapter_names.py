"""Finding the chapters that a caller names: by a number, a title, a part, or a chapter's place in its part."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from booksapi.errors import BadRequest, NotFound, listed, shown
from booksapi.formats.structure.parts import parents_of
from booksapi.model import ChapterInfo
from booksapi.text.titles import Titles, is_label, is_mere_number

_NUMBER = re.compile(r"\s*[+-]?\d{1,9}\s*")
# Where a part's name may end and its chapter's begin: Book 6, chapter 16; 第二卷第三章; 卷二第三回.
_SEAM = re.compile(r"[\s,，、/>]+|(?<=\w)(?=第)")
_CHAPTER_OF_A_PART = re.compile(r"(.+?) (?:of|in) (.+)", re.IGNORECASE)
_MOST_LEVELS = 3  # as in "Hamlet, act 3, scene 1"
_LONGEST_PATH, _LONGEST_TITLE_SHOWN = 200, 100


def _parts_and_chapters(asked: str) -> Iterator[tuple[str, str]]:
    """Yield the ways of reading a name as a part's name and then a chapter's, of which one must be a label.

    A numeral alone will not do, or "Act 7" would be the seventh scene of some act.
    """
    if len(asked) > _LONGEST_PATH:
        return
    readings = [(asked[: seam.start()], asked[seam.end() :]) for seam in _SEAM.finditer(asked)]
    if inverted := _CHAPTER_OF_A_PART.fullmatch(asked):
        readings.append((inverted[2], inverted[1]))
    for part, chapter in readings:
        if is_label(part) or is_label(chapter):
            yield part, chapter


class ChapterNames:
    """A book's chapters by name. A part's name stands for the part's own page and every chapter in it."""

    def __init__(self, chapters: Sequence[ChapterInfo]) -> None:
        self._chapters = chapters

    @cached_property
    def titles(self) -> Titles:
        return Titles([chapter.title for chapter in self._chapters])

    @cached_property
    def _parents(self) -> dict[int, ChapterInfo]:
        """The part that each chapter is directly in, by the chapter's number."""
        return {number: parent for number, parent in enumerate(parents_of(self._chapters), 1) if parent}

    @cached_property
    def _part_ends(self) -> dict[int, int]:
        """The last chapter of each part, by the number of the part's own page."""
        ends: dict[int, int] = {}
        for number, parent in reversed(self._parents.items()):
            ends.setdefault(parent.number, ends.get(number, number))
        return ends

    def part_of(self, number: int) -> str | None:
        """Return the title of the part that a chapter is in, where its own, such as "Scene II", is a mere number."""
        parent = is_mere_number(self._chapters[number - 1].title) and self._parents.get(number)
        return parent.title if parent else None

    def _are_one_part(self, spans: list[range]) -> bool:
        """Tell whether the spans lie inside the first, or stand side by side as 第二卷 第一章 and 第二卷 第二章 do."""
        return all(span.stop <= spans[0].stop for span in spans) or all(
            one.stop == other.start and self._parents.get(one.start) == self._parents.get(other.start)
            for one, other in pairwise(spans)
        )

    def _titled(self, asked: str, among: range) -> list[range]:
        """Find the chapters and parts whose titles fit best."""
        numbers = [place + 1 for place in self.titles.closest(asked, range(among.start - 1, among.stop - 1))]
        spans = [range(number, min(self._part_ends.get(number, number) + 1, among.stop)) for number in numbers]
        if spans and is_label(asked) and self._are_one_part(spans):
            return [range(spans[0].start, max(span.stop for span in spans))]
        return spans

    def _titled_in(self, part: range, asked: str) -> list[range]:
        """Find what fits in a part, leaving out its own page. Its chapter 1 comes before section 1 of any chapter."""
        spans = self._titled(asked, part[1:] if part.start in self._part_ends else part)
        depths = {span: self._chapters[span.start - 1].depth for span in spans}
        least_depth = min(depths.values(), default=0)
        return [span for span in spans if depths[span] == least_depth]

    def _fitting(self, asked: str, among: range, levels: int = _MOST_LEVELS) -> list[range]:
        """Find what a name fits as a title, or else as the names of a part and of something in it."""
        if (spans := self._titled(asked, among)) or levels == 1:
            return spans
        for part_name, chapter_name in _parts_and_chapters(asked):
            parts = self._fitting(part_name, among, levels - 1)
            if spans := [span for part in parts for span in self._titled_in(part, chapter_name)]:
                return list(dict.fromkeys(spans))
        return []

    def _described(self, number: int) -> str:
        title = ", ".join(filter(None, [self.part_of(number), self._chapters[number - 1].title]))
        return f"{number} ({title[:_LONGEST_TITLE_SHOWN]})"

    def _ambiguity(self, asked: str, numbers: list[int], is_guard: bool) -> BadRequest:
        """Make the error for a name that fits several. The reader who sets a guard may have read only the first."""
        hint = "Send the number of the one you mean, or name its part too, as in: book 2 chapter 3."
        if is_guard:
            choices = [self._described(numbers[0]), *map(str, numbers[1:])]
            hint += " The later titles are withheld, since they may give the story away."
        else:
            choices = list(map(self._described, numbers))
        return BadRequest("ambiguous_chapter", f"{shown(asked)} fits {len(numbers)} chapters: {listed(choices)}.", hint)

    def _absence(self, asked: object, last: int) -> NotFound:
        return NotFound(
            "chapter_not_found",
            f"There is no chapter {shown(asked)}" + ("." if last == len(self._chapters) else " up to to_chapter."),
            f"Send a number from 1 to {last}, or part of a title; get_toc lists them.",
        )

    def span(self, asked: str, last: int | None = None, is_guard: bool = False) -> range:
        """Find the chapters that a name stands for. A number is one chapter; no title after `last` is considered."""
        if _NUMBER.fullmatch(asked):
            if not 1 <= int(asked) <= len(self._chapters):
                raise self._absence(int(asked), len(self._chapters))
            return range(int(asked), int(asked) + 1)
        last = last or len(self._chapters)
        spans = self._fitting(asked.strip(), range(1, last + 1))
        if not spans:
            raise self._absence(asked, last)
        if len(spans) > 1:
            raise self._ambiguity(asked, sorted(span.start for span in spans), is_guard)
        return spans[0]

    def guard(self, asked: str, last: int | None = None) -> int:
        """Find the last chapter that a spoiler guard leaves. A number past `last`, or past the end, stands for that."""
        last = last or len(self._chapters)
        if asked.isdecimal() and (not _NUMBER.fullmatch(asked) or int(asked) > last):
            return last
        return min(self.span(asked, last, is_guard=True)[-1], last)
