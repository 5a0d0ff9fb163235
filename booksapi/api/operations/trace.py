"""The shape of a subject: where it appears, and what keeps it company."""

import math
from collections import Counter
from collections.abc import Mapping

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
    BooksName,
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
from booksapi.library.book_hits import BookHits
from booksapi.library.search import Glimpse, SearchRequest
from booksapi.library.selection import SelectedBook, Selection
from booksapi.library.view import View

_MOST_RANGES, _MOST_PEAKS = 24, 5
_MOST_BOOKS_CHARTED = 100

HitCounts = Mapping[SelectedBook, Mapping[int, int]]  # by book, and then by chapter


class Trace(Parameters):
    book: BooksName
    q: QueryText
    within: WithinReach = None
    exact: Exact = False
    from_chapter: FromChapter = None
    to_chapter: ToChapter = None
    speaker: Speaker = None
    since: Since = None
    until: Until = None


class Range(Reply):
    book: str | None = None
    from_chapter: int
    to_chapter: int
    total: int


class Peak(Reply):
    book: str | None = None
    chapter: int
    title: str
    total: int


class LeadEntry(Reply):
    term: str
    near: int = Field(description="Its occurrences near the hits.")
    count: int = Field(description="Its occurrences in all the chapters traced.")


class Shape(Reply):
    book: str | None = None
    total: int
    terms: list[TermCount]
    other_names: list[OtherNames] | None = None
    first: ShortHit | None
    last: ShortHit | None
    timeline: list[Range] = Field(
        description=f"The ranges of chapters that have hits, in the {_MOST_BOOKS_CHARTED} books with the most."
    )
    peaks: list[Peak]
    leads: list[LeadEntry]
    notes: list[NotePointer] | None = None
    withheld: Withheld = None
    advice: Advice | None = None


def _short_hit(selection: Selection, glimpse: Glimpse) -> ShortHit:
    book, ref, text, lines = glimpse
    title = book.chapter(ref.chapter).title
    return ShortHit(book=selection.id_to_show(book.id), ref=str(ref), chapter_title=title, text=text, lines=lines)


def timeline(selection: Selection, by_book: HitCounts, most_ranges: int) -> list[Range]:
    """Count the hits in ranges of one width, from each book's first hit to its last. No range spans two books."""
    spanned = sum(max(by_chapter) - min(by_chapter) + 1 for by_chapter in by_book.values())
    width = math.ceil(spanned / most_ranges)
    ranges = []
    for book, by_chapter in by_book.items():
        first, last, shown_id = min(by_chapter), max(by_chapter), selection.id_to_show(book.id)
        totals: Counter[int] = Counter()
        for chapter, total in by_chapter.items():
            totals[chapter - (chapter - first) % width] += total
        ranges += [
            Range(book=shown_id, from_chapter=start, to_chapter=min(start + width - 1, last), total=total)
            for start, total in sorted(totals.items())
        ]
    return ranges


def _hit_counts(books: list[BookHits]) -> HitCounts:
    fullest = {hits.book for hits in sorted(books, key=lambda hits: -hits.total)[:_MOST_BOOKS_CHARTED]}
    return {hits.book: hits.findings.hits_by_chapter() for hits in books if hits.book in fullest}


def _peaks(selection: Selection, by_book: HitCounts) -> list[Peak]:
    totals = Counter({(book, number): n for book, by_chapter in by_book.items() for number, n in by_chapter.items()})
    return [
        Peak(book=selection.id_to_show(book.id), chapter=number, title=book.chapter(number).title, total=total)
        for (book, number), total in totals.most_common(_MOST_PEAKS)
    ]


@operation(
    "GET /api/books/{book}/trace", needs=Permission.READ, example=lambda sample: {"book": sample.book, "q": sample.term}
)
def trace(view: View, asked: Trace) -> Shape:
    """A subject's shape without its text: first and last hit, timeline, peak chapters, and leads (the names and
    words unusually frequent near it)."""
    selection = view.select(asked.book, asked.from_chapter, asked.to_chapter)
    speaker_filter = speaker_filter_of(asked.since, asked.until, asked.speaker)
    result = view.search(selection, SearchRequest(asked.q, asked.exact, asked.within, speaker_filter))
    by_book = _hit_counts(result.books)
    return Shape(
        book=selection.book_id,
        total=result.total,
        terms=term_counts(result, selection, is_first_page=True),
        other_names=other_names(view, selection.book_id or asked.book, asked.to_chapter, result) or None,
        first=_short_hit(selection, result.first_hit()) if result.books else None,
        last=_short_hit(selection, result.last_hit()) if result.books else None,
        timeline=timeline(selection, by_book, _MOST_RANGES),
        peaks=_peaks(selection, by_book),
        leads=[LeadEntry(term=term, near=near, count=count) for term, near, count in result.leads()],
        notes=note_pointers(result, selection),
        withheld=withheld_notice(view.withholds_notes_on(selection, result.query)),
        advice=advice_for(result, selection.book_id or asked.book, asked),
    )
