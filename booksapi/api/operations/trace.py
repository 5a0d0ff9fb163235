"""Following a clue: the shape of a subject, and whether a quote is true."""

import math
from collections import Counter
from typing import Annotated

from pydantic import Field

from booksapi.api.operations.hits import Advice, NoteHints, NotePointer, TermCount, advice_for, term_counts
from booksapi.api.parameters import (
    DEFAULT_MAX_CHARS,
    BookName,
    Exact,
    FromChapter,
    MaxChars,
    Offset,
    PassageLimit,
    QueryText,
    Since,
    Speaker,
    ToChapter,
    Until,
    WithinReach,
    span_of,
    voice_filter,
)
from booksapi.api.registry import Call, Link, Parameters, Reply, again, operation
from booksapi.library.book import OpenBook
from booksapi.model import Access
from booksapi.search.deadline import Deadline
from booksapi.search.match.matcher import Findings, Found
from booksapi.search.people.leads import find_leads
from booksapi.search.quotes import Passage, Verdict, judge_quote
from booksapi.search.rank.windows import text_and_lines, widened
from booksapi.search.suggest.advice import Adviser

_MOST_RANGES, _MOST_PEAKS = 24, 5


class Trace(Parameters):
    book: BookName
    q: QueryText
    within: WithinReach = None
    exact: Exact = False
    from_chapter: FromChapter = None
    to_chapter: ToChapter = None
    speaker: Speaker = None
    since: Since = None
    until: Until = None


class ShortHit(Reply):
    ref: str
    chapter_title: str
    text: str
    lines: list[str] | None = Field(None, description="The ref of each line of text, where it spans paragraphs.")


class Range(Reply):
    from_chapter: int
    to_chapter: int
    total: int


class Peak(Reply):
    chapter: int
    title: str
    total: int


class LeadEntry(Reply):
    term: str
    near: int = Field(description="Its occurrences near the hits.")
    count: int = Field(description="Its occurrences in all the chapters traced.")


class Shape(Reply):
    book: str
    total: int
    terms: list[TermCount]
    first: ShortHit | None
    last: ShortHit | None
    timeline: list[Range] = Field(description="The ranges of chapters that have hits.")
    peaks: list[Peak]
    leads: list[LeadEntry]
    notes: list[NotePointer] | None = None
    advice: Advice | None = None


def _short_hit(book: OpenBook, found: Found, hit: int) -> ShortHit:
    start, end = (int(edge[found.hits[hit]]) for edge in found.matches)
    ref = found.ref_of(hit)
    text, lines = text_and_lines(
        found.block, *widened(found.block, start, end, book.usual_reach // 4, book.usual_reach)
    )
    return ShortHit(ref=str(ref), chapter_title=book.outline[ref.chapter].title, text=text, lines=lines)


def _timeline(by_chapter: dict[int, int]) -> list[Range]:
    """Ranges of one width, from the first hit to the last."""
    if not by_chapter:
        return []
    first, last = min(by_chapter), max(by_chapter)
    width = math.ceil((last - first + 1) / _MOST_RANGES)
    totals: Counter[int] = Counter()
    for chapter, total in by_chapter.items():
        totals[chapter - (chapter - first) % width] += total
    return [Range(from_chapter=at, to_chapter=min(at + width - 1, last), total=n) for at, n in sorted(totals.items())]


@operation(
    "GET /api/books/{book}/trace", needs=Access.PUBLIC, example=lambda sample: {"book": sample.book, "q": sample.term}
)
def trace(call: Call, asked: Trace) -> Shape:
    """A subject's shape without its text: first and last hit, timeline, peak chapters, and leads (the names and
    words unusually frequent near it)."""
    return call.library.with_book(asked.book, call.access, lambda book: _shape(call, book, asked))


def _shape(call: Call, book: OpenBook, asked: Trace) -> Shape:
    span = span_of(book, asked.from_chapter, asked.to_chapter)
    steering = NoteHints(call, [book.id], None if asked.to_chapter is None else span[-1])
    query = steering.parse(asked.q, asked.exact)
    said = voice_filter(book, asked.since, asked.until, asked.speaker)
    scope = book.scope(span, Deadline(call.library.settings.search_seconds), said=said)
    within = book.usual_reach if asked.within is None else asked.within
    findings = Findings(scope, query, within)
    by_chapter = findings.hits_by_chapter()
    peaks = sorted(by_chapter, key=lambda chapter: -by_chapter[chapter])[:_MOST_PEAKS]
    adviser = Adviser(scope, book.outline.titles(span), book.usual_reach)
    return Shape(
        book=book.id,
        total=findings.total,
        terms=term_counts(query, [findings], with_forms=True),
        first=_short_hit(book, findings.with_hits[0], 0) if findings.total else None,
        last=_short_hit(book, findings.with_hits[-1], -1) if findings.total else None,
        timeline=_timeline(by_chapter),
        peaks=[Peak(chapter=n, title=book.outline[n].title, total=by_chapter[n]) for n in peaks],
        leads=[
            LeadEntry(term=term, near=near, count=count) for term, near, count in find_leads(findings, book.usual_reach)
        ],
        notes=steering.notes_on(query),
        advice=None
        if findings.total
        else advice_for(adviser.suggestions(query, within), book.usual_reach, asked, book.id),
    )


class CheckQuote(Parameters):
    book: BookName
    text: Annotated[str, Field(description="The words to check. They may span paragraphs, and … marks an omission.")]
    from_chapter: FromChapter = None
    to_chapter: ToChapter = None
    limit: PassageLimit = 10
    max_chars: MaxChars = DEFAULT_MAX_CHARS
    offset: Offset = 0


class Quoted(ShortHit):
    part: str | None = None
    around: str = Field(description="The same with a little on either side, which shows who is speaking.")
    last_ref: str | None = Field(None, description="Where it ends, if in another paragraph.")


class QuoteVerdict(Reply):
    book: str
    verdict: Verdict
    total: int = Field(description="How many places have it.")
    matches: list[Quoted] = Field(description="In the book's own wording.")
    nearest: Quoted | None = Field(None, description="Where it is absent: the passage most like it, if any is.")
    next: Link | None


def _quoted(book: OpenBook, passage: Passage) -> Quoted:
    return Quoted(
        ref=str(passage.first),
        last_ref=str(passage.last) if passage.last != passage.first else None,
        chapter_title=book.outline[passage.first.chapter].title,
        text=passage.text,
        lines=list(passage.lines) or None,
        part=book.outline.part_of(passage.first.chapter),
        around=passage.around,
    )


@operation(
    "GET /api/books/{book}/quote",
    needs=Access.PUBLIC,
    example=lambda sample: {"book": sample.book, "text": sample.term},
)
def check_quote(call: Call, asked: CheckQuote) -> QuoteVerdict:
    """Whether the book says this (exact, close or absent), where, and in which words.

    Exact ignores what search does, and white space. Close means that punctuation, an omission or up to a fifth of the
    letters differ.
    """
    return call.library.with_book(asked.book, call.access, lambda book: _verdict(call, book, asked))


def _verdict(call: Call, book: OpenBook, asked: CheckQuote) -> QuoteVerdict:
    span = span_of(book, asked.from_chapter, asked.to_chapter)
    scope = book.scope(span, Deadline(call.library.settings.search_seconds))
    verdict, passages, total = judge_quote(scope, asked.text, asked.limit, asked.offset)
    fitting = max(1, asked.max_chars // max((len(passage.text + passage.around) for passage in passages), default=1))
    quoted = [_quoted(book, passage) for passage in passages[:fitting]]
    if verdict == "absent":
        return QuoteVerdict(
            book=book.id, verdict=verdict, total=0, matches=[], nearest=quoted[0] if quoted else None, next=None
        )
    beyond = asked.offset + len(quoted)
    rest = again("check_quote", asked, offset=beyond) if beyond < total else None
    return QuoteVerdict(book=book.id, verdict=verdict, total=total, matches=quoted, next=rest)
