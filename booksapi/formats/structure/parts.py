"""Which part of a book each chapter is in, where the depths in its contents do not say so, or say so wrongly.

It takes only the stored outline, so it is right for a book however long ago that was imported, and moves no ref.
"""

import re
from collections.abc import Sequence

from booksapi.formats.structure.headings import VOLUME, heading_of
from booksapi.model import ChapterInfo
from booksapi.text.numerals import number_of

# Project Gutenberg puts a header before each book and a licence after it, and may nest the whole book under the header.
_WRAPPER = re.compile(r"\W*(?:the )?(?:full )?project gutenberg\b.{0,5}\b(?:e-?book|e-?text|licen[cs]e)", re.IGNORECASE)
# A part's own page holds a subtitle or a motto at most. A preface or a list of contents is longer.
_LONGEST_PART_PAGE_CHARS = 1000
_MOST_PART_PAGE_PARAGRAPHS = 4


def _parents_by_depth(chapters: Sequence[ChapterInfo]) -> list[ChapterInfo | None]:
    above: list[ChapterInfo] = []
    parents: list[ChapterInfo | None] = []
    for chapter in chapters:
        del above[chapter.depth :]
        if above and not _WRAPPER.match(above[-1].title) and not _WRAPPER.match(chapter.title):
            parents.append(above[-1])
        else:
            parents.append(None)
        above.append(chapter)
    return parents


def _number_in(title: str) -> int | None:
    """Read the number that a title such as CHAPTER IV, 第四章 or IV gives its chapter. A volume's does not count."""
    heading = heading_of(title)
    if heading is None:
        return number_of(title.rstrip("."))
    return None if heading.rank == VOLUME else heading.number


def _counted_runs(chapters: Sequence[ChapterInfo]) -> list[list[int]]:
    """Find the runs of chapters that stand side by side and count up from one, as places in the list."""
    runs = []
    open_runs: dict[int, list[int]] = {}  # by depth
    for at, chapter in enumerate(chapters):
        number = _number_in(chapter.title)
        open_runs = {depth: run for depth, run in open_runs.items() if depth <= chapter.depth}
        if number == 1:
            open_runs[chapter.depth] = [at]
            runs.append(open_runs[chapter.depth])
        elif number is None:
            open_runs.pop(chapter.depth, None)
        elif chapter.depth in open_runs:
            open_runs[chapter.depth].append(at)
    return runs


def _opens_a_part(page: ChapterInfo, first: ChapterInfo) -> bool:
    """Tell whether the entry just before a first chapter is the title page of that chapter's part."""
    is_short = page.chars <= _LONGEST_PART_PAGE_CHARS and page.paragraphs <= _MOST_PART_PAGE_PARAGRAPHS
    return is_short and page.depth == first.depth and _number_in(page.title) is None and not _WRAPPER.match(page.title)


def parents_of(chapters: Sequence[ChapterInfo]) -> list[ChapterInfo | None]:
    """Give the part that each chapter is directly in, or None for one that is in none.

    Contents may list SECOND EPILOGUE beside its CHAPTER I. That it is a part shows in the numbers starting again.
    """
    parents = _parents_by_depth(chapters)
    runs = _counted_runs(chapters)
    if len(runs) == 1:  # the page before a book's only first chapter is its title page or its dedication
        return parents
    for run in runs:
        first = run[0]
        if first > 0 and _opens_a_part(chapters[first - 1], chapters[first]):
            for at in run:
                parents[at] = chapters[first - 1]
    return parents
