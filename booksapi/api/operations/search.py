"""Searching one book, or all of them."""

from itertools import islice
from typing import Annotated

from pydantic import Field

from booksapi.api.operations.hits import Advice, Hit, NoteHints, NotePointer, TermCount, advice_for, hit_of, term_counts
from booksapi.api.operations.paragraphs import ChapterTitle
from booksapi.api.parameters import (
    DEFAULT_MAX_CHARS,
    Exact,
    FromChapter,
    MaxChars,
    Offset,
    PassageLimit,
    QueryText,
    Reader,
    Since,
    Speaker,
    ToChapter,
    Until,
    WithinReach,
    span_of,
    voice_filter,
)
from booksapi.api.registry import Call, Link, Parameters, Reply, again, operation
from booksapi.errors import BadRequest
from booksapi.library.book import OpenBook
from booksapi.library.catalog import Snapshot
from booksapi.library.search import library_suggestions, sweep, titled_chapters
from booksapi.model import Access
from booksapi.search.deadline import Deadline
from booksapi.search.match.matcher import Findings
from booksapi.search.rank.pages import Order, Searched, page_of
from booksapi.search.suggest.advice import Adviser

_MOST_TITLES, _MOST_BOOKS = 8, 100


class Search(Parameters):
    q: QueryText
    book: Annotated[str | None, Field(description="An id, or part of a title. Without it, the whole library.")] = None
    within: WithinReach = None
    context: Annotated[
        int | None, Field(ge=0, le=5000, description="Characters on either side of a match. Default: as for within.")
    ] = None
    order: Annotated[
        Order | None,
        Field(
            description="book (the default in one book), reverse, spread (the first page samples the whole span) "
            "or relevance (the default across books)."
        ),
    ] = None
    from_chapter: FromChapter = None
    to_chapter: ToChapter = None
    chapter: Annotated[int | str | None, Field(description="Only this chapter.")] = None
    exact: Exact = False
    speaker: Speaker = None
    since: Since = None
    until: Until = None
    limit: PassageLimit = 10
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    offset: Offset = 0
    skip_books: Annotated[int, Field(ge=0, le=10**9, description="Across a large library: next sets it.")] = 0


class BookTotal(Reply):
    id: str
    title: str
    total: int
    first: str = Field(description="Its first hit's ref.")


class TitledChapter(ChapterTitle):
    book: str | None = None


class Results(Reply):
    book: str | None = None
    total: int = Field(description="How many paragraphs are hits.")
    complete: bool | None = Field(None, description="Across the library: false if the totals are only lower bounds.")
    first: str | None = Field(description="In one book, the first hit's ref.")
    last: str | None
    terms: list[TermCount]
    books: list[BookTotal] | None = Field(None, description="Across the library: the books with the most hits.")
    chapters: list[TitledChapter] | None = Field(None, description="Chapters whose titles match.")
    notes: list[NotePointer] | None = Field(None, description="Notes about the terms: read them before chasing a lead.")
    hits: list[Hit]
    advice: Advice | None = None
    reader: Reader = None
    next: Link | None


def _searched(book: OpenBook, findings: Findings, span: range, asked: Search) -> Searched:
    context = book.usual_reach if asked.context is None else asked.context
    return Searched(findings, lambda: book.outline.titles(span), context, book.usual_reach)


def _span(book: OpenBook, asked: Search) -> range:
    span = span_of(book, asked.from_chapter, asked.to_chapter)
    if asked.chapter is None:
        return span
    number = book.outline.number(str(asked.chapter), span[-1])
    if number not in span:
        raise BadRequest(
            "bad_range", f"chapter ({number}) is outside from_chapter and to_chapter.", "Leave one of them out."
        )
    return range(number, number + 1)


def _in_book(call: Call, book: OpenBook, asked: Search) -> Results:
    span, deadline = _span(book, asked), Deadline(call.library.settings.search_seconds)
    steering = NoteHints(call, [book.id], None if asked.to_chapter is None else span[-1])
    query = steering.parse(asked.q, asked.exact)
    within = book.usual_reach if asked.within is None else asked.within
    said = voice_filter(book, asked.since, asked.until, asked.speaker)
    findings = Findings(book.scope(span, deadline, query, said=said), query, within)
    page = page_of(
        [_searched(book, findings, span, asked)], asked.order or "book", asked.offset, asked.limit, asked.max_chars
    )
    titled, advice = [] if asked.offset or said else book.outline.titled(query, span), None
    if not findings.total:
        adviser = Adviser(book.scope(span, deadline, said=said), book.outline.titles(span), book.usual_reach)
        advice = advice_for(adviser.suggestions(query, within), book.usual_reach, asked, book.id)
        titled = titled or adviser.titled(query)
    return Results(
        book=book.id,
        total=findings.total,
        first=str(findings.first) if findings.total else None,
        last=str(findings.last) if findings.total else None,
        terms=term_counts(query, [findings], with_forms=not asked.offset),
        chapters=[TitledChapter(chapter=n, title=book.outline[n].title) for n in titled[:_MOST_TITLES]] or None,
        notes=steering.notes_on(query),
        hits=[hit_of(book, window) for _, window in page.windows],
        advice=advice,
        reader=call.reader(book.id) if findings.total and not asked.offset else None,
        next=again("search", asked, book=book.id, offset=asked.offset + len(page.windows)) if page.has_more else None,
    )


def _in_library(call: Call, snapshot: Snapshot, asked: Search) -> Results:
    if any(end is not None for end in (asked.from_chapter, asked.to_chapter, asked.chapter)):
        raise BadRequest("missing_parameter", "A chapter is a chapter of one book, and book is missing.", "Add book.")
    deadline = Deadline(call.library.settings.search_seconds)
    steering = NoteHints(call, [book.id for book in snapshot.books])
    query = steering.parse(asked.q, asked.exact)
    said = voice_filter(None, asked.since, asked.until, asked.speaker)
    swept = sweep(snapshot, query, asked.within, asked.skip_books, deadline, said)
    found = sorted(((book, own) for book, own in swept.findings if own.total), key=lambda pair: pair[0].id)
    searched = [_searched(book, findings, book.everything, asked) for book, findings in found]
    page = page_of(searched, asked.order or "relevance", asked.offset, asked.limit, asked.max_chars)
    rest = again("search", asked, offset=None, skip_books=swept.next_book) if swept.next_book else None
    found_most = sorted(found, key=lambda pair: -pair[1].total)[:_MOST_BOOKS]
    titled = titled_chapters(snapshot, query) if not (asked.offset or asked.skip_books or said) else []
    return Results(
        total=sum(findings.total for _, findings in found),
        complete=swept.next_book is None and not asked.skip_books,
        first=None,
        last=None,
        terms=term_counts(
            query, [findings for _, findings in swept.findings], not asked.offset, not swept.counts_every_term
        ),
        books=[
            BookTotal(id=book.id, title=book.info.details.title, total=own.total, first=str(own.first))
            for book, own in found_most
        ],
        chapters=[
            TitledChapter(book=book.id, chapter=n, title=book.outline[n].title)
            for book, n in islice(titled, _MOST_TITLES)
        ]
        or None,
        notes=steering.notes_on(query),
        hits=[hit_of(found[place][0], window, name_book=True) for place, window in page.windows],
        reader=call.reader("{book}") if found and not asked.offset else None,
        advice=None
        if found
        else advice_for(library_suggestions(snapshot, query, asked.within, deadline, said), None, asked),
        next=again("search", asked, offset=asked.offset + len(page.windows)) if page.has_more else rest,
    )


@operation(
    "GET /api/search",
    "GET /api/books/{book}/search",
    needs=Access.PUBLIC,
    example=lambda sample: {"book": sample.book, "q": sample.term},
)
def search(call: Call, asked: Search) -> Results:
    """Hits in context, with refs and exact totals; without book, in the whole library. within (what near means):
    characters, paragraph or chapter. order: book, reverse, spread (samples the whole arc) or relevance (best for
    handbooks).

    A hit is a paragraph that holds the first term, with every other term near it and no excluded term near it.
    Nearness crosses paragraphs, never chapters. Hits whose windows overlap share one entry.
    """
    if asked.book is not None:
        return call.library.with_book(asked.book, call.access, lambda book: _in_book(call, book, asked))
    with call.snapshot() as snapshot:
        return _in_library(call, snapshot, asked)
