"""A book's chapters without their text: checking refs, searching their titles, and grouping them into blocks."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from booksapi.errors import BadRequest, NotFound
from booksapi.library.chapter_names import ChapterNames
from booksapi.model import ChapterInfo, Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, Query, parse_query
from booksapi.text.characters import fold

# Large enough that a long novel is a few blocks, and small enough that one loads in a fraction of a second.
BLOCK_CHARS = 6_000_000


class Extent(NamedTuple):
    """The chapters that make one block, and their size."""

    chapters: range
    chars: int
    paragraphs: int

    @classmethod
    def of(cls, run: Sequence[ChapterInfo]) -> "Extent":
        return cls(
            range(run[0].number, run[-1].number + 1),
            sum(chapter.chars for chapter in run),
            sum(chapter.paragraphs for chapter in run),
        )


class Outline:
    """The chapters of one book, by their numbers, which start at 1."""

    def __init__(self, chapters: Sequence[ChapterInfo], language: str) -> None:
        self.chapters = chapters
        self.names = ChapterNames(chapters)
        self._language = language

    def __getitem__(self, number: int) -> ChapterInfo:
        return self.chapters[number - 1]

    @cached_property
    def blocks(self) -> list[Extent]:
        """The runs of chapters whose text is loaded together. A chapter is never split."""
        runs: list[list[ChapterInfo]] = [[]]
        chars = 0
        for chapter in self.chapters:
            if chars and chars + chapter.chars > BLOCK_CHARS:
                runs.append([])
                chars = 0
            runs[-1].append(chapter)
            chars += chapter.chars
        return [Extent.of(run) for run in runs if run]

    @cached_property
    def _folded_titles(self) -> str:
        return fold(" ".join(chapter.title for chapter in self.chapters))

    @cached_property
    def _title_block(self) -> Block:
        return Block(((chapter.number, chapter.title) for chapter in self.chapters), self._language)

    def titles(self, span: range) -> Scope:
        """Give the titles as the text of a book, so that the one matcher searches them."""
        return Scope([Stretch.of(self._title_block, span)], Deadline())

    def _is_plainly_in_no_title(self, pattern: Pattern) -> bool:
        """Rule a pattern out without the matcher, as can be done for most searches in Chinese."""
        opening = pattern.pieces[0]
        return opening.form == "characters" and fold(opening.text) not in self._folded_titles

    def titled(self, query: Query, span: range) -> list[int]:
        """Find the chapters whose titles match a query."""
        if all(map(self._is_plainly_in_no_title, query.terms[0].patterns)):
            return []
        return list(Findings(self.titles(span), query, "chapter").hits_by_chapter())

    def fitting(self, asked: str, span: range) -> list[int]:
        """Find the chapters whose titles fit, as a title with numerals in any form or as a query."""
        numbers = {place + 1 for place in self.names.titles.fitting(asked)}
        with suppress(BadRequest):  # a title need not be a well-formed query
            numbers.update(self.titled(parse_query(asked), span))
        return sorted(number for number in numbers if number in span)

    def check_ref(self, ref: Ref) -> None:
        """Refuse a ref that the book does not have."""
        (number,) = self.names.span(str(ref.chapter))
        if not 1 <= ref.paragraph <= (count := self[number].paragraphs):
            raise NotFound(
                "ref_not_found",
                f"There is no ref {ref}: chapter {number} has {count} paragraphs.",
                "Take a ref from search or read_chapter.",
            )
