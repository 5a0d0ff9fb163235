"""A search of the whole library, in rounds of books small enough to answer quickly."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from booksapi.library.book import OpenBook
from booksapi.library.catalog import Snapshot
from booksapi.search.deadline import Deadline
from booksapi.search.index.lexemes import clues, probes, title_probes
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.query import Query, Within
from booksapi.search.suggest.advice import Adviser, Suggestion
from booksapi.text.languages import is_cjk

# A round is measured in text and not in time, so that each page of it finds the same books.
_ROUND_CHARS = 14_000_000
_ADVICE_CHARS, _MOST_TITLED_BOOKS = 4_000_000, 20
_COST_OF_A_BOOK = 60_000
_COST_OF_SPACED_TEXT = 4  # finding its words takes that much longer than comparing characters


@dataclass(frozen=True)
class Round:
    findings: list[tuple[OpenBook, Findings]]
    next_book: int | None  # how many books to skip for the next round, if there is one
    counts_every_term: bool


def _cost(book: OpenBook, chapters: Collection[int]) -> int:
    chars = book.info.chars * len(chapters) // book.info.chapters
    return _COST_OF_A_BOOK + chars * (1 if is_cjk(book.language) else _COST_OF_SPACED_TEXT)


def _with_any(book: OpenBook, by_term: list[dict[int, set[int]]]) -> set[int]:
    return set.union(*(proposed.get(book.key, set()) for proposed in by_term))


def _with_all(book: OpenBook, by_term: list[dict[int, set[int]]]) -> set[int]:
    return set.intersection(*(proposed.get(book.key, set()) for proposed in by_term))


def sweep(
    snapshot: Snapshot,
    query: Query,
    within: Within | None,
    skip_books: int,
    deadline: Deadline,
    said: SpeakerFilter | None = None,
) -> Round:
    by_term = []
    for term in query.terms:
        deadline.check()
        by_term.append(snapshot.candidates(probes(term, snapshot.stemming_languages)))

    searched = [book for book in snapshot.books if not said or book.info.kind == "chats"]
    # Counting each term needs the chapters that have any of them; the hits need only those that have all.
    books = [(book, chapters) for book in searched if (chapters := _with_any(book, by_term))]
    counts_every_term = len(by_term) == 1 or sum(_cost(*book) for book in books) <= _ROUND_CHARS
    if not counts_every_term:
        books = [(book, chapters) for book in searched if (chapters := _with_all(book, by_term[: len(query.wanted)]))]
    books.sort(key=lambda pair: -len(pair[1]) / (5 + pair[0].info.chapters))
    findings: list[tuple[OpenBook, Findings]] = []
    spent = 0
    for book, chapters in books[skip_books:]:
        spent += _cost(book, chapters)
        if spent > _ROUND_CHARS and any(found.total for _, found in findings):
            return Round(findings, skip_books + len(findings), counts_every_term=False)
        scope = book.scope(book.everything, deadline, among=chapters, said=said)
        findings.append((book, Findings(scope, query, book.usual_reach if within is None else within)))
    return Round(findings, None, counts_every_term and not skip_books)


def titled_chapters(snapshot: Snapshot, query: Query) -> Iterator[tuple[OpenBook, int]]:
    """The chapters whose titles match. The index has each title as a part of its own."""
    by_term = [snapshot.candidates(title_probes(term, snapshot.stemming_languages)) for term in query.wanted]
    proposed = [book for book in snapshot.books if _with_all(book, by_term)]
    for book in proposed[:_MOST_TITLED_BOOKS]:
        yield from ((book, chapter) for chapter in book.outline.titled(query, book.everything))


def _likeliest_chapters(snapshot: Snapshot, query: Query) -> dict[OpenBook, set[int]]:
    """Those with the rarest of the query's words and characters, as many as can be read in a moment."""
    books = {book.key: book for book in snapshot.books}
    everything = sum(book.info.chapters for book in snapshot.books)
    votes: defaultdict[tuple[int, int], float] = defaultdict(float)
    for clue in clues(query, snapshot.stemming_languages):
        proposed = {key: chapters for key, chapters in snapshot.candidates([clue]).items() if key in books}
        weight = math.log(1 + everything / (1 + sum(map(len, proposed.values()))))
        for key, chapters in proposed.items():
            for chapter in chapters:
                votes[key, chapter] += weight
    chosen: dict[OpenBook, set[int]] = {}
    spent = 0
    for key, chapter in sorted(votes, key=lambda place: (-votes[place], books[place[0]].id, place[1])):
        book = books[key]
        spent += _cost(book, [chapter]) - _COST_OF_A_BOOK * (book in chosen)
        chosen.setdefault(book, set()).add(chapter)
        if spent > _ADVICE_CHARS:
            break
    return chosen


def library_suggestions(
    snapshot: Snapshot, query: Query, within: Within | None, deadline: Deadline, said: SpeakerFilter | None
) -> list[Suggestion]:
    """What the likeliest chapters suggest, counted again across the library."""
    chosen = _likeliest_chapters(snapshot, query)
    if not chosen:
        return []
    reach = next(iter(chosen)).usual_reach
    scopes = [book.scope(book.everything, deadline, among=chapters) for book, chapters in chosen.items()]
    text = Scope((each for scope in scopes for each in scope.stretches), deadline)
    titles = Scope((each for book in chosen for each in book.outline.titles(book.everything).stretches), deadline)
    suggestions = []
    for found in Adviser(text, titles, reach).suggestions(query, reach if within is None else within)[:3]:
        own = None if found.within == reach else found.within
        if total := sum(
            findings.total for _, findings in sweep(snapshot, found.query, own, 0, deadline, said).findings
        ):
            suggestions.append(found._replace(total=total, within=own))
    return suggestions
