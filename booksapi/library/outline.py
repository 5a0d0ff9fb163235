"""A book's chapters without their text: naming them, searching their titles, and grouping them into blocks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from booksapi.errors import BadRequest, NotFound, listed, shown
from booksapi.formats.structure.parts import parents_of
from booksapi.model import ChapterInfo, Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.query import Query, parse_query
from booksapi.text.characters import fold
from booksapi.text.titles import Titles, is_mere_number

# Large enough that a long novel is a few blocks, and small enough that one loads in a fraction of a second.
BLOCK_CHARS = 6_000_000
_REF = re.compile(r"\[?@?(\d{1,9})\s*[:：]\s*(\d{1,9})\]?")


class Extent(NamedTuple):
    """The chapters that make one block, and their size."""

    chapters: range
    chars: int
    paragraphs: int


class Outline:
    def __init__(self, chapters: Sequence[ChapterInfo], language: str) -> None:
        self.chapters, self._language = chapters, language
        self._numbers = range(1, len(chapters) + 1)

    def __getitem__(self, number: int) -> ChapterInfo:
        return self.chapters[number - 1]

    @cached_property
    def blocks(self) -> list[Extent]:
        blocks = [Extent(range(1, 1), 0, 0)]
        for chapter in self.chapters:
            if blocks[-1].chars and blocks[-1].chars + chapter.chars > BLOCK_CHARS:
                blocks.append(Extent(range(chapter.number, chapter.number), 0, 0))
            numbers, chars, paragraphs = blocks[-1]
            blocks[-1] = Extent(
                range(numbers.start, chapter.number + 1), chars + chapter.chars, paragraphs + chapter.paragraphs
            )
        return blocks

    @cached_property
    def _titles(self) -> Titles:
        return Titles([chapter.title for chapter in self.chapters])

    @cached_property
    def _folded(self) -> str:
        return fold(" ".join(chapter.title for chapter in self.chapters))

    @cached_property
    def _title_block(self) -> Block:
        return Block(((chapter.number, chapter.title) for chapter in self.chapters), self._language)

    def titles(self, span: range) -> Scope:
        """The titles as the text of a book, so that the one matcher searches them."""
        return Scope([Stretch.of(self._title_block, span)], Deadline())

    @cached_property
    def _parents(self) -> list[ChapterInfo | None]:
        return parents_of(self.chapters)

    def part_of(self, number: int) -> str | None:
        """The title of the part that a chapter is in, where its own, such as "Scene II", is a mere number."""
        parent = self._parents[number - 1]
        return parent.title if parent and is_mere_number(self[number].title) else None

    def titled(self, query: Query, span: range) -> list[int]:
        first = query.terms[0].patterns
        if all(each.pieces[0].form == "characters" and fold(each.pieces[0].text) not in self._folded for each in first):
            return []  # as for most searches
        return list(Findings(self.titles(span), query, "chapter").hits_by_chapter())

    def fitting(self, asked: str, span: range) -> list[int]:
        """The chapters whose titles fit, as a title with numerals in any form or as a query."""
        numbers = {place + 1 for place in self._titles.fitting(asked)}
        with suppress(BadRequest):
            numbers.update(self.titled(parse_query(asked), span))
        return sorted(number for number in numbers if number in span)

    def _no_chapter(self, asked: object) -> NotFound:
        return NotFound(
            "chapter_not_found",
            f"There is no chapter {shown(asked)}.",
            f"Send a number from 1 to {len(self.chapters)}, or part of a title; get_toc lists them.",
        )

    def number(self, asked: str, last: int | None = None) -> int:
        """The chapter that a parameter names. No title after `last` is considered."""
        if re.fullmatch(r"\s*[+-]?\d{1,9}\s*", asked):
            if int(asked) not in self._numbers:
                raise self._no_chapter(int(asked))
            return int(asked)
        numbers = [place + 1 for place in self._titles.closest(asked, last)]
        if len(numbers) > 1:
            titles = {number: ", ".join(filter(None, [self.part_of(number), self[number].title])) for number in numbers}
            named = listed([f"{number} ({title[:100]})" for number, title in titles.items()])
            raise BadRequest(
                "ambiguous_chapter",
                f"{shown(asked)} fits {len(numbers)} chapters: {named}.",
                "Send the number of the one you mean.",
            )
        if not numbers:
            raise self._no_chapter(asked)
        return numbers[0]

    def last_chapter(self, asked: str, last: int | None = None) -> int:
        """Find the chapter that a spoiler guard names. A number past `last`, or past the end, stands for that."""
        last = last or len(self.chapters)
        if asked.isdecimal() and int(asked[:10]) > last:
            return last
        return min(self.number(asked, last), last)

    def ref(self, asked: str) -> Ref:
        if not (found := _REF.fullmatch(asked.strip())):
            raise BadRequest(
                "bad_ref",
                f"The ref {shown(asked)} is malformed.",
                "Send chapter:paragraph, such as 197:12, as search gives it.",
            )
        ref = Ref(self.number(found[1]), int(found[2]))
        if not 1 <= ref.paragraph <= (count := self[ref.chapter].paragraphs):
            raise NotFound(
                "ref_not_found",
                f"There is no ref {ref}: chapter {ref.chapter} has {count} paragraphs.",
                "Take a ref from search or read_chapter.",
            )
        return ref
