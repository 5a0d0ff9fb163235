"""A book's contents."""

from typing import Annotated

from pydantic import Field

from booksapi.api.parameters import (
    BookName,
    FromChapter,
    Limit,
    Offset,
    Since,
    ToChapter,
    Until,
    paged,
    span_of,
    voice_filter,
)
from booksapi.api.registry import Call, Link, Parameters, Reply, operation
from booksapi.library.digests import digested_with
from booksapi.model import Access, ChapterInfo
from booksapi.storage.folder.digests import Digest


class GetToc(Parameters):
    book: BookName
    q: Annotated[str | None, Field(max_length=2000, description="Only chapters whose title or digest fits this.")] = (
        None
    )
    from_chapter: FromChapter = None
    to_chapter: ToChapter = None
    since: Since = None
    until: Until = None
    limit: Limit = 200
    offset: Offset = 0


class DigestEntry(Reply):
    model: str
    summary: str
    keywords: list[str]


class TocEntry(Reply):
    chapter: int
    title: str
    depth: int = Field(description="0 at the top, and one more inside each volume or part.")
    paragraphs: int
    chars: int
    time: str | None = Field(None, description="When a conversation began.")
    updated: str | None = Field(None, description="The time of its last message.")
    digest: DigestEntry | None = Field(None, description="What a model wrote about it: not the book's own words.")


class Toc(Reply):
    book: str
    total: int
    chapters: list[TocEntry]
    next: Link | None


def _entry(chapter: ChapterInfo, digest: Digest | None) -> TocEntry:
    return TocEntry(
        **{key: getattr(chapter, key) for key in ("title", "depth", "paragraphs", "chars", "updated")},
        chapter=chapter.number,
        time=chapter.started,
        digest=DigestEntry(model=digest.model, summary=digest.summary, keywords=digest.keywords) if digest else None,
    )


@operation("GET /api/books/{book}/toc", needs=Access.PUBLIC, example=lambda sample: {"book": sample.book})
def get_toc(call: Call, asked: GetToc) -> Toc:
    """The chapters, with their numbers and sizes. q searches their titles."""
    with call.snapshot() as snapshot:
        book = snapshot.book(asked.book)
        span = span_of(book, asked.from_chapter, asked.to_chapter)
    known = call.library.shelf.digests(book.id).read()
    digests = {n: known[own] for n in span if (own := book.outline[n].hash) in known} if known else {}
    numbers = (
        sorted({*book.outline.fitting(asked.q, span), *digested_with(asked.q, digests, book.language)})
        if asked.q
        else span
    )
    chapters = [book.outline[number] for number in numbers]
    if period := voice_filter(book, asked.since, asked.until):
        chapters = [
            each for each in chapters if (each.updated or "") >= period.since and (each.started or "") <= period.until
        ]
    page, rest = paged(
        "get_toc",
        asked,
        chapters,
        lambda each: len(each.title) + (4 * len(digests[each.number].summary) if each.number in digests else 0),
    )
    entries = [_entry(chapter, digests.get(chapter.number)) for chapter in page]
    return Toc(book=book.id, total=len(chapters), chapters=entries, next=rest)
