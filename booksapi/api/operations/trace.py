"""The shape of a subject: where it appears, and what keeps it company."""

import math
from collections import Counter

from pydantic import Field

from booksapi.access import Permission
from booksapi.api.dates import speaker_filter_of
from booksapi.api.operations.cast import OtherNames, other_names
from booksapi.api.operations.hits import (
    Advice,
    NotePointer,
    ShortHit,
    TermCount,
    advice_for,
    note_pointers,
    term_counts,
)
from booksapi.api.parameters import (
    BookName,
    Exact,
    FromChapter,
    QueryText,
    Since,
    Speaker,
    ToChapter,
    Until,
    Withheld,
    WithinReach,
    withheld_notice,
)
from booksapi.api.registry import Parameters, Reply, operation
from booksapi.library.search import BookHits, SearchRequest
from booksapi.library.view import View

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
    other_names: list[OtherNames] | None = None
    first: ShortHit | None
    last: ShortHit | None
    timeline: list[Range] = Field(description="The ranges of chapters that have hits.")
    peaks: list[Peak]
    leads: list[LeadEntry]
    notes: list[NotePointer] | None = None
    withheld: Withheld = None
    advice: Advice | None = None


def _short_hit(hits: BookHits, end: int) -> ShortHit:
    ref, text, lines = hits.glimpse(end)
    return ShortHit(ref=str(ref), chapter_title=hits.book.chapter(ref.chapter).title, text=text, lines=lines)


def timeline(by_chapter: dict[int, int], most_ranges: int) -> list[Range]:
    """Count the hits in ranges of one width, from the first hit to the last."""
    if not by_chapter:
        return []
    first, last = min(by_chapter), max(by_chapter)
    width = math.ceil((last - first + 1) / most_ranges)
    totals: Counter[int] = Counter()
    for chapter, total in by_chapter.items():
        totals[chapter - (chapter - first) % width] += total
    return [Range(from_chapter=at, to_chapter=min(at + width - 1, last), total=n) for at, n in sorted(totals.items())]


@operation(
    "GET /api/books/{book}/trace", needs=Permission.READ, example=lambda sample: {"book": sample.book, "q": sample.term}
)
def trace(view: View, asked: Trace) -> Shape:
    """A subject's shape without its text: first and last hit, timeline, peak chapters, and leads (the names and
    words unusually frequent near it)."""
    selection = view.select(asked.book, asked.from_chapter, asked.to_chapter)
    speaker_filter = speaker_filter_of(asked.since, asked.until, asked.speaker)
    result = view.search(
        selection, SearchRequest(asked.q, asked.exact, asked.within, speaker_filter, reads_all_text=True)
    )
    book, hits = selection.only, next(iter(result.books), None)
    by_chapter = hits.findings.hits_by_chapter() if hits else {}
    peaks = sorted(by_chapter, key=lambda chapter: -by_chapter[chapter])[:_MOST_PEAKS]
    return Shape(
        book=book.id,
        total=result.total,
        terms=term_counts(result, is_first_page=True),
        other_names=other_names(view, book.id, asked.to_chapter, result.query) or None,
        first=_short_hit(hits, 0) if hits else None,
        last=_short_hit(hits, -1) if hits else None,
        timeline=timeline(by_chapter, _MOST_RANGES),
        peaks=[Peak(chapter=n, title=book.chapter(n).title, total=by_chapter[n]) for n in peaks],
        leads=[LeadEntry(term=term, near=near, count=count) for term, near, count in hits.leads()] if hits else [],
        notes=note_pointers(result, selection),
        withheld=withheld_notice(view.withholds_notes_on(selection, result.query)),
        advice=advice_for(result, selection, asked),
    )
