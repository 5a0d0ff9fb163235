"""A book's chapters without their text."""

from collections.abc import Sequence

from booksapi.errors import NotFound, counted
from booksapi.library.chapter_names import ChapterNames
from booksapi.model import ChapterInfo, Ref


class Outline:
    """The chapters of one book, by their numbers, which start at 1."""

    def __init__(self, chapters: Sequence[ChapterInfo]) -> None:
        self.chapters = chapters
        self.names = ChapterNames(chapters)

    def __getitem__(self, number: int) -> ChapterInfo:
        return self.chapters[number - 1]

    def check_ref(self, ref: Ref) -> None:
        """Refuse a ref that the book does not have."""
        (number,) = self.names.span(str(ref.chapter))
        if not 1 <= ref.paragraph <= (count := self[number].paragraphs):
            raise NotFound(
                "ref_not_found",
                f"There is no ref {ref}: chapter {number} has {counted(count, 'paragraph')}.",
                "Take a ref from search or read_chapter.",
            )
