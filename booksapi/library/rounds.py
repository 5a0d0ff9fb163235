"""Which text a search reads. Many books are read in rounds that are small enough to answer quickly."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from booksapi.library.catalog import Catalog
from booksapi.library.selection import SelectedBook
from booksapi.search.deadline import Deadline
from booksapi.search.index.lexemes import clues, probes, title_probes
from booksapi.search.query import Query
from booksapi.text.languages import is_cjk
from booksapi.text.words import stemming_language

# A round is measured in text and not in time, so that each page of it finds the same books.
ROUND_CHARS = 14_000_000
_ADVICE_CHARS = 4_000_000
_COST_OF_A_BOOK = 60_000
_COST_OF_SPACED_TEXT = 4  # finding its words takes that much longer than comparing characters
_PRIOR_CHAPTERS = 5  # keeps a leaflet with one proposed chapter from always coming first

_ChaptersByBook = dict[int, set[int]]


class Proposal(NamedTuple):
    """A book to search, and the chapters of it that the index proposes. None leaves that to the book and its cache."""

    book: SelectedBook
    chapters: Collection[int] | None

    @property
    def cost(self) -> int:
        """What reading it costs, in characters of Chinese."""
        return 0 if self.chapters is None else _COST_OF_A_BOOK + _cost_of_text(self.book, len(self.chapters))


class Plan(NamedTuple):
    """The books that a search reads, the likeliest first."""

    proposals: list[Proposal]
    counts_every_term: bool  # false where chapters that lack one of the terms were left out


def _cost_of_text(book: SelectedBook, chapters: int) -> int:
    chars = book.info.chars * chapters // book.info.chapters
    return chars if is_cjk(book.language) else chars * _COST_OF_SPACED_TEXT


def _languages(books: Sequence[SelectedBook]) -> set[str]:
    return {stemming_language(language) for language in {book.language for book in books}}


def _with_any(book: SelectedBook, by_term: list[_ChaptersByBook]) -> set[int]:
    return set.union(*(proposed.get(book.key, set()) for proposed in by_term))


def _with_all(book: SelectedBook, by_term: list[_ChaptersByBook]) -> set[int]:
    return set.intersection(*(proposed.get(book.key, set()) for proposed in by_term))


def plan_search(catalog: Catalog, books: Sequence[SelectedBook], query: Query, deadline: Deadline) -> Plan:
    """Ask the index which chapters of these books may hold the query's terms."""
    by_term, languages = [], _languages(books)
    for term in query.terms:
        deadline.check()
        by_term.append(catalog.proposed_chapters(probes(term, languages)))
    # Counting each term needs the chapters that have any of them; the hits need only those that have all.
    proposals = [Proposal(book, chapters) for book in books if (chapters := _with_any(book, by_term))]
    counts_every_term = len(by_term) == 1 or sum(proposal.cost for proposal in proposals) <= ROUND_CHARS
    if not counts_every_term:
        wanted = by_term[: len(query.wanted)]
        proposals = [Proposal(book, chapters) for book in books if (chapters := _with_all(book, wanted))]
    proposals.sort(key=lambda each: -len(each.chapters or ()) / (_PRIOR_CHAPTERS + each.book.info.chapters))
    return Plan(proposals, counts_every_term)


def books_with_titles(catalog: Catalog, books: Sequence[SelectedBook], query: Query) -> list[SelectedBook]:
    """Ask the index which books may have a chapter whose title matches."""
    languages = _languages(books)
    by_term = [catalog.proposed_chapters(title_probes(term, languages)) for term in query.wanted]
    return [book for book in books if _with_all(book, by_term)]


def likeliest_chapters(catalog: Catalog, books: Sequence[SelectedBook], query: Query) -> list[Proposal]:
    """Choose the chapters with the rarest of the query's words and characters, as many as can be read in a moment."""
    by_key = {book.key: book for book in books}
    all_chapters = sum(book.info.chapters for book in books)
    votes: defaultdict[tuple[SelectedBook, int], float] = defaultdict(float)
    for clue in clues(query, _languages(books)):
        proposed = catalog.proposed_chapters([clue])
        places = [(by_key[key], chapter) for key in proposed.keys() & by_key.keys() for chapter in proposed[key]]
        for place in places:
            votes[place] += math.log(1 + all_chapters / (1 + len(places)))
    chosen: dict[SelectedBook, set[int]] = {}
    spent = 0
    for book, chapter in sorted(votes, key=lambda place: (-votes[place], place[0].id, place[1])):
        if book not in chosen:
            chosen[book] = set()
            spent += _COST_OF_A_BOOK
        chosen[book].add(chapter)
        spent += _cost_of_text(book, 1)
        if spent > _ADVICE_CHARS:
            break
    return [Proposal(book, chapters) for book, chapters in chosen.items()]
