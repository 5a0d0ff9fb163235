"""Matching a query in each book of a selection that the index proposes, for as long as there is time."""

from collections import Counter
from collections.abc import Collection, Sequence

from booksapi.library.book_hits import BookHits, BoundHits, LoneHits, Matches
from booksapi.library.catalog import Catalog
from booksapi.library.omnibus_files import Membership
from booksapi.library.selection import SelectedBook
from booksapi.search.deadline import Deadline
from booksapi.search.index import proposals_for
from booksapi.search.match.matcher import Findings
from booksapi.search.match.omnibus import Omnibus, OmnibusFindings
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.query import Query, Within
from booksapi.text.words import stemming_language

# No further book is begun after this share of a call's time, since ranking and showing the hits needs the rest.
_SHARE_OF_TIME = 0.5
# Fewer of an omnibus's books than this are searched sooner one by one.
_FEWEST_WORTH_AN_OMNIBUS = 3


class BookMatcher:
    """Runs queries on some books. What it has found in a book is kept for the next query."""

    def __init__(
        self, catalog: Catalog, books: Sequence[SelectedBook], speaker_filter: SpeakerFilter | None, deadline: Deadline
    ) -> None:
        self.books = books
        self._catalog, self._speaker_filter, self._deadline = catalog, speaker_filter, deadline
        self._texts: dict[SelectedBook, Scope] = {}
        self._bound_so_far: dict[SelectedBook, Membership] = {}

    def text_of(self, book: SelectedBook) -> Scope:
        """Give a book's text: as a part of its omnibus if it was searched there, which spares opening its own file."""
        if book not in self._texts and book in self._bound_so_far:
            omnibus, member = self._bound_so_far[book]
            self._texts[book] = Scope([omnibus.text_of(member)], self._deadline)
        if book not in self._texts:
            self._texts[book] = book.text(self._deadline, self._speaker_filter)
        return self._texts[book]

    def _proposed(self, query: Query) -> tuple[set[SelectedBook], set[SelectedBook]]:
        """Ask the index which books may have any term, since each is counted, and which may have one in a title."""
        if len(self.books) <= 1:  # asking would take longer than looking
            return set(self.books), set(self.books)
        languages = set(map(stemming_language, {book.language for book in self.books}))
        by_id = {book.id: book for book in self.books}
        proposals = proposals_for(query.terms, languages, set(by_id), self._catalog.ids_satisfying)
        in_text, in_titles = set().union(*proposals.in_text), set().union(*proposals.in_titles[: len(query.wanted)])
        return set(map(by_id.__getitem__, in_text)), set(map(by_id.__getitem__, in_titles))

    def _bound(self, books: Collection[SelectedBook]) -> dict[SelectedBook, Membership]:
        """Choose those of the books that are best searched in their omnibuses."""
        if len(books) < _FEWEST_WORTH_AN_OMNIBUS:
            return {}
        bound = self._catalog.memberships(books)
        members = Counter(at.omnibus for at in bound.values())
        return {book: at for book, at in bound.items() if members[at.omnibus] >= _FEWEST_WORTH_AN_OMNIBUS}

    def match(self, query: Query, within: Within | None, may_stop: bool = False) -> Matches:
        """Match the query. A `within` of None is each book's usual reach.

        When time runs short it is an error, unless it `may_stop` with the books that it has covered.
        """
        proposed, maybe_titled = self._proposed(query)
        bound, omnibuses = self._bound(proposed), dict[Omnibus, OmnibusFindings]()
        self._bound_so_far |= bound
        found: list[BookHits] = []
        for place, book in enumerate(self.books):
            if book not in proposed:
                continue
            if may_stop and found and self._deadline.share_spent > _SHARE_OF_TIME:
                return Matches(query, found, self.books[:place], maybe_titled.intersection(self.books[:place]))
            reach = book.usual_reach if within is None else within
            if book in bound:
                omnibus, member = bound[book]
                if omnibus not in omnibuses:
                    omnibuses[omnibus] = OmnibusFindings(omnibus, query, reach, self._deadline)
                found.append(BoundHits(book, omnibuses[omnibus], member))
            else:
                found.append(LoneHits(book, Findings(self.text_of(book), query, reach)))
        return Matches(query, found, self.books, maybe_titled)
