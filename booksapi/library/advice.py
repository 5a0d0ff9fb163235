"""Advice on a search of any selection. Among many books, it is sought in the likeliest and then counted in all."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from booksapi.library.book_matcher import BookMatcher
from booksapi.library.catalog import Catalog
from booksapi.library.selection import SelectedBook
from booksapi.search.deadline import Deadline
from booksapi.search.index import one_slip_from
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.query import Query, Term, Within, bare
from booksapi.search.suggest.advice import MOST_SUGGESTIONS, Adviser, Suggestion
from booksapi.search.suggest.clues import clues_of, telling_words_of

# An adviser runs a hundred searches, so it is given no more books and characters than these.
_MOST_BOOKS, _MOST_CHARS = 24, 30_000_000
_MOST_WORDS_RESPELLED, _MOST_KEYWORDS = 4, 3
# A book's count of a clue is weighed as if the book were this long.
_USUAL_CHARS = 1_000_000


class SelectionAdvice:
    """Suggests other searches for a query that has no hits in some books."""

    def __init__(
        self,
        catalog: Catalog,
        matcher: BookMatcher,
        query: Query,
        speaker_filter: SpeakerFilter | None,
        deadline: Deadline,
    ) -> None:
        self._catalog, self._matcher, self._query = catalog, matcher, query
        self._speaker_filter, self._deadline = speaker_filter, deadline

    def _evidence(self) -> list[dict[SelectedBook, float]]:
        """For each clue, say how strongly each book has it: a small piece of the query, or a word one slip away."""
        evidence = []
        for clue in clues_of(self._query):
            found = self._matcher.match(Query((Term((clue,)),)), None, may_stop=True).books
            rates = {hits.book: hits.total * _USUAL_CHARS / hits.book.info.chars for hits in found}
            evidence.append({book: math.log(1 + rate) for book, rate in rates.items() if rate})
        near_words = list(map(one_slip_from, telling_words_of(self._query)[:_MOST_WORDS_RESPELLED]))
        for ids in self._catalog.ids_satisfying(near_words).values():
            evidence.append({book: math.log(_USUAL_CHARS) for book in self._matcher.books if book.id in ids})
        return evidence

    @cached_property
    def _sample(self) -> list[SelectedBook]:
        """All the books if they are few, and else those that have the rarest of the query's clues."""
        books = self._matcher.books
        if len(books) == 1 or (len(books) <= _MOST_BOOKS and sum(book.chars for book in books) <= _MOST_CHARS):
            return list(books)
        votes: defaultdict[SelectedBook, float] = defaultdict(float)
        for strengths in self._evidence():
            for book, strength in strengths.items():
                votes[book] += strength * math.log(1 + len(books) / len(strengths))
        sample: list[SelectedBook] = []
        for book in sorted(votes, key=lambda book: (-votes[book], book.id))[:_MOST_BOOKS]:
            if sum(each.chars for each in sample) < _MOST_CHARS:
                sample.append(book)
        return sample

    def _other_queries(self, within: Within | None) -> list[Suggestion]:
        """Suggest small changes of the query. A `within` of None is the usual one, in a suggestion too."""
        if not self._sample:
            return []
        usual = self._sample[0].usual_reach
        text = [stretch for book in self._sample for stretch in self._matcher.text_of(book).stretches]
        adviser = Adviser(Scope(text, self._deadline, self._speaker_filter), usual)
        suggestions = [
            each._replace(within=None) if each.within == usual else each
            for each in adviser.suggestions(self._query, usual if within is None else within)
        ]
        if len(self._matcher.books) == 1:
            return suggestions
        totals = (self._matcher.match(each.query, each.within).total for each in suggestions)
        return [each._replace(total=total) for each, total in zip(suggestions, totals, strict=True) if total]

    def _rarest_keywords(self, keywords: Mapping[str, int]) -> Iterator[Suggestion]:
        """Suggest the few rarest keywords together, and then the rarest alone."""
        rarest = sorted(keywords, key=keywords.__getitem__)
        for words in filter(None, [rarest[:_MOST_KEYWORDS], rarest[:1]]):
            query = Query(tuple(Term((bare(word),)) for word in keywords if word in words))
            if total := self._matcher.match(query, None).total:
                yield Suggestion(query, None, total, "its rarest words in the closest passage", is_keywords=True)

    def suggestions(self, within: Within | None, keywords: Mapping[str, int]) -> list[Suggestion]:
        """Suggest searches that do have hits. `keywords` are the closest passage's words, with their counts."""
        distinct: dict[tuple[frozenset[str], Within | None], Suggestion] = {}
        for each in [*self._other_queries(within), *self._rarest_keywords(keywords)]:
            distinct.setdefault((frozenset(map(str, each.query.terms)), each.within), each)
        return list(distinct.values())[:MOST_SUGGESTIONS]
