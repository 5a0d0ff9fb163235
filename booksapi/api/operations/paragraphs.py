"""Reading a chapter, or round a ref."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from booksapi.access import Permission
from booksapi.api.parameters import (
    DEFAULT_MAX_CHARS,
    BookName,
    MaxChars,
    ToChapter,
)
from booksapi.api.registry import Link, Parameters, Reply, again, operation
from booksapi.library.selection import MOST_PARAGRAPHS
from booksapi.library.view import View
from booksapi.model import Paragraph, Ref

_SHORTEST_STRIDE = 4  # of the links that read on, in paragraphs


class ParagraphEntry(Reply):
    ref: str
    speaker: str | None = None
    time: str | None = None
    text: str


class ChapterTitle(Reply):
    chapter: int
    title: str


def _entries(paragraphs: Iterable[Paragraph]) -> list[ParagraphEntry]:
    return [
        ParagraphEntry(ref=str(ref), text=text, speaker=speaker, time=time) for ref, text, speaker, time in paragraphs
    ]


class ReadChapter(Parameters):
    book: BookName
    chapter: Annotated[int | str, Field(description="Its number, or part of its title with numerals in any form.")]
    start: Annotated[int, Field(ge=1, le=10**9, description="The paragraph to start at.")] = 1
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    to_chapter: ToChapter = None


class ChapterText(Reply):
    book: str
    chapter: int
    chapter_title: str
    part: str | None = Field(None, description="What the chapter is part of, where its title is a mere number.")
    paragraphs: list[ParagraphEntry]
    next: Link | None = Field(description="The rest of this chapter.")
    links: dict[str, Link] = Field(description="previous and next: the neighbouring chapters.")


@operation(
    "GET /api/books/{book}/chapters/{chapter}",
    needs=Permission.READ,
    example=lambda sample: {"book": sample.book, "chapter": 1},
)
def read_chapter(view: View, asked: ReadChapter) -> ChapterText:
    """One chapter's paragraphs, each with its ref. To read on across chapters, use read_context with a large after."""
    book = view.book(asked.book, to_chapter=asked.to_chapter)
    chapter = book.chapter_named(asked.chapter)
    page = book.read_chapter(chapter, asked.start, asked.max_chars)
    beyond = asked.start + len(page)

    def leading_to(number: int, start: int | None = None) -> Link:
        return again("read_chapter", asked, book=book.id, chapter=number, start=start)

    neighbours = {"previous": chapter.number - 1, "next": chapter.number + 1}
    return ChapterText(
        book=book.id,
        chapter=chapter.number,
        chapter_title=chapter.title,
        part=book.part_of(chapter.number),
        paragraphs=_entries(page),
        next=leading_to(chapter.number, beyond) if beyond <= chapter.paragraphs else None,
        links={way: leading_to(number) for way, number in neighbours.items() if number in book.chapters},
    )


class ReadContext(Parameters):
    book: BookName
    ref: Annotated[str, Field(description="chapter:paragraph, as search gives it.")]
    before: Annotated[int, Field(ge=0, le=MOST_PARAGRAPHS, description="How many paragraphs before it.")] = 3
    after: Annotated[int, Field(ge=0, le=MOST_PARAGRAPHS, description="How many paragraphs after it.")] = 3
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    to_chapter: ToChapter = None


class Context(Reply):
    book: str
    chapters: list[ChapterTitle]
    paragraphs: list[ParagraphEntry]
    next: Link | None = Field(description="The paragraphs after these that were asked for and did not fit.")
    links: dict[str, Link] = Field(description="before and after: reading on either way.")


@operation(
    "GET /api/books/{book}/context",
    needs=Permission.READ,
    example=lambda sample: {"book": sample.book, "ref": sample.ref},
)
def read_context(view: View, asked: ReadContext) -> Context:
    """The paragraphs round a ref, across chapter ends. before and after count paragraphs."""
    book = view.book(asked.book, to_chapter=asked.to_chapter)
    page, previous, following, cut_after = book.read_round(asked.ref, asked.before, asked.after, asked.max_chars)
    stride = min(max(asked.before + asked.after, _SHORTEST_STRIDE), MOST_PARAGRAPHS)

    def leading_to(ref: Ref, before: int, after: int) -> Link:
        return again("read_context", asked, book=book.id, ref=str(ref), before=before, after=after)

    links = {}
    if previous:
        links["before"] = leading_to(previous, stride, 0)
    if following:
        links["after"] = leading_to(following, 0, stride)
    numbers = dict.fromkeys(paragraph.ref.chapter for paragraph in page)
    return Context(
        book=book.id,
        chapters=[ChapterTitle(chapter=number, title=book.chapter(number).title) for number in numbers],
        paragraphs=_entries(page),
        next=leading_to(following, 0, cut_after - 1) if following and cut_after else None,
        links=links,
    )
