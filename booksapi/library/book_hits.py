"""What a query found in each book of a selection, whether the book was searched alone or in an omnibus."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from booksapi.library.selection import SelectedBook
from booksapi.model import Ref
from booksapi.search.match.matcher import Findings
from booksapi.search.match.omnibus import OmnibusFindings
from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, Query
from booksapi.search.rank.relevance import Candidates, Scores, rarity, relevance


class LoneHits:
    """What a query found in a book that was searched alone."""

    def __init__(self, book: SelectedBook, findings: Findings) -> None:
        self.book, self.findings = book, findings
        self.source = findings
        self.hits_in_source = range(findings.total)
        self.total = findings.total

    @property
    def first(self) -> Ref | None:
        return self.findings.first

    def count(self, term: int) -> int:
        return self.findings.count(term)

    def count_of(self, pattern: Pattern) -> int:
        return self.findings.scope.count(pattern)

    def titles_of_source(self) -> Scope:
        return self.book.titles()


class BoundHits:
    """What a query found in a member of an omnibus."""

    def __init__(self, book: SelectedBook, omnibus: OmnibusFindings, member: int) -> None:
        self.book, self.omnibus, self.member = book, omnibus, member
        self.source = omnibus.whole
        self.hits_in_source = omnibus.hits_of(member)
        self.total = len(self.hits_in_source)

    @cached_property
    def findings(self) -> Findings:
        return self.omnibus.findings_of(self.member)

    @property
    def first(self) -> Ref | None:
        return self.omnibus.ref_of(self.member, self.hits_in_source[0]) if self.total else None

    def count(self, term: int) -> int:
        return self.omnibus.term_counts[term][self.member]

    def count_of(self, pattern: Pattern) -> int:
        return self.omnibus.pattern_counts[pattern][self.member]

    def titles_of_source(self) -> Scope:
        return self.omnibus.titles()


# The `source` of either is the findings of the text that was searched, of which `hits_in_source` are the book's.
BookHits = LoneHits | BoundHits


class Matches(NamedTuple):
    """What a query found in the first books of a list, which are all of them unless time ran out."""

    query: Query
    books: list[BookHits]  # in order; those that have none of the terms may be left out
    covered: Sequence[SelectedBook]
    maybe_titled: set[SelectedBook]  # of those covered, the ones whose chapters' titles may hold a wanted term

    @property
    def total(self) -> int:
        return sum(hits.total for hits in self.books)

    def count(self, term: int) -> int:
        """Count the occurrences of the term at this place in the query, near the others or not."""
        return sum(hits.count(term) for hits in self.books)

    def forms(self, term: int) -> Counter[str]:
        """Count the ways in which the term at this place in the query is written."""
        forms: Counter[str] = Counter()
        members = defaultdict(list)
        for hits in self.books:
            if isinstance(hits, BoundHits):
                members[hits.omnibus].append(hits.member)
            else:
                hits.findings.add_forms(term, forms)
        for omnibus, places in members.items():
            omnibus.add_forms(places, term, forms)
        return forms

    def scores(self) -> list[Scores]:
        """Score the hits of each book that has any. A pattern is weighed in all the books, so that scores compare."""
        chars = sum(book.chars for book in self.covered)
        patterns = (pattern for term in self.query.wanted for pattern in term.patterns)
        rarities = {pattern: rarity(sum(hits.count_of(pattern) for hits in self.books), chars) for pattern in patterns}
        with_hits = [hits for hits in self.books if hits.total]
        titled = {hits.source for hits in with_hits if hits.book in self.maybe_titled}
        sources = {hits.source: hits for hits in with_hits}
        candidates = [
            Candidates(source, hits.titles_of_source() if source in titled else None, hits.book.usual_reach)
            for source, hits in sources.items()
        ]
        scores = dict(zip(sources, relevance(candidates, rarities), strict=True))
        return [scores[hits.source][hits.hits_in_source.start : hits.hits_in_source.stop] for hits in with_hits]
