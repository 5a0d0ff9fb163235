"""Reading a chapter, or round a ref."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Annotated

from pydantic import Field

from booksapi.api.parameters import DEFAULT_MAX_CHARS, BookName, MaxChars, ToChapter, span_of
from booksapi.api.registry import Call, Link, Parameters, Reply, again, operation
from booksapi.errors import BadRequest, NotFound
from booksapi.library.book import OpenBook
from booksapi.model import Access, Paragraph, Ref

# However short they are: each costs its ref too.
_MOST_PARAGRAPHS = 1000


class ParagraphEntry(Reply):
    ref: str
    speaker: str | None = None
    time: str | None = None
    text: str


class ChapterTitle(Reply):
    chapter: int
    title: str


def _fitting(paragraphs: Iterable[Paragraph], max_chars: int) -> list[Paragraph]:
    """Always one, so that paging moves."""
    kept: list[Paragraph] = []
    for paragraph in paragraphs:
        if (max_chars := max_chars - len(paragraph.text)) < 0 and kept:
            break
        kept.append(paragraph)
    return kept


def _entries(paragraphs: Iterable[Paragraph]) -> list[ParagraphEntry]:
    return [
        ParagraphEntry(ref=str(ref), text=text, speaker=speaker, time=time) for ref, text, speaker, time in paragraphs
    ]


def _last_chapter(book: OpenBook, wanted: int, to_chapter: int | str | None) -> int:
    last = span_of(book, None, to_chapter)[-1]
    if wanted > last:
        raise BadRequest(
            "past_to_chapter",
            f"Chapter {wanted} is after to_chapter ({last}).",
            "Read an earlier one, or raise to_chapter.",
        )
    return last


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
    needs=Access.PUBLIC,
    example=lambda sample: {"book": sample.book, "chapter": 1},
)
def read_chapter(call: Call, asked: ReadChapter) -> ChapterText:
    """One chapter's paragraphs, each with its ref. To read on across chapters, use read_context with a large after."""
    with call.snapshot() as snapshot:
        book = snapshot.book(asked.book)
        guard = None if str(asked.chapter).isdecimal() else span_of(book, None, asked.to_chapter)[-1]
        chapter = book.outline[book.outline.number(str(asked.chapter), guard)]
        number, last = chapter.number, _last_chapter(book, chapter.number, asked.to_chapter)
        if asked.start > max(chapter.paragraphs, 1):
            raise NotFound(
                "ref_not_found", f"Chapter {number} has {chapter.paragraphs} paragraphs.", "Send a smaller start."
            )
        likely = 10 + 2 * asked.max_chars * chapter.paragraphs // max(chapter.chars, 1)
        page = _fitting(
            book.paragraphs_from(Ref(number, asked.start), min(likely, _MOST_PARAGRAPHS), number), asked.max_chars
        )
    beyond = asked.start + len(page)
    neighbours = {"previous": number - 1, "next": number + 1}
    return ChapterText(
        book=book.id,
        chapter=number,
        chapter_title=chapter.title,
        part=book.outline.part_of(number),
        paragraphs=_entries(page),
        next=again("read_chapter", asked, book=book.id, chapter=number, start=beyond)
        if beyond <= chapter.paragraphs
        else None,
        links={
            way: again("read_chapter", asked, book=book.id, chapter=n, start=None)
            for way, n in neighbours.items()
            if 1 <= n <= last
        },
    )


class ReadContext(Parameters):
    book: BookName
    ref: Annotated[str, Field(description="chapter:paragraph, as search gives it.")]
    before: Annotated[int, Field(ge=0, le=_MOST_PARAGRAPHS, description="How many paragraphs before it.")] = 3
    after: Annotated[int, Field(ge=0, le=_MOST_PARAGRAPHS, description="How many paragraphs after it.")] = 3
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
    needs=Access.PUBLIC,
    example=lambda sample: {"book": sample.book, "ref": sample.ref},
)
def read_context(call: Call, asked: ReadContext) -> Context:
    """The paragraphs round a ref, across chapter ends. before and after count paragraphs."""
    with call.snapshot() as snapshot:
        book = snapshot.book(asked.book)
        ref = book.outline.ref(asked.ref)
        # One more each way, for the links to start from.
        centre, *later = book.paragraphs_from(ref, asked.after + 2, _last_chapter(book, ref.chapter, asked.to_chapter))
        earlier = book.paragraphs_before(ref, asked.before + 1)
    outwards = [one for pair in zip_longest(later[: asked.after], earlier[: asked.before]) for one in pair if one]
    page = sorted(_fitting([centre, *outwards], asked.max_chars))
    earlier, unread = ([one for one in side if not page[0].ref <= one.ref <= page[-1].ref] for side in (earlier, later))
    cut = min(asked.after, len(later)) - (len(later) - len(unread))
    stride = min(max(asked.before + asked.after, 4), _MOST_PARAGRAPHS)

    def onwards(start: Paragraph, before: int, after: int) -> Link:
        return again("read_context", asked, book=book.id, ref=str(start.ref), before=before, after=after)

    links = {"before": onwards(earlier[0], stride, 0)} if earlier else {}
    return Context(
        book=book.id,
        chapters=[
            ChapterTitle(chapter=n, title=book.outline[n].title) for n in dict.fromkeys(one.ref.chapter for one in page)
        ],
        paragraphs=_entries(page),
        next=onwards(unread[0], 0, cut - 1) if cut else None,
        links=links | ({"after": onwards(unread[0], 0, stride)} if unread else {}),
    )
