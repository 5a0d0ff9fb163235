"""The one path of a search, over any selection: read the query, plan, match, and then show what is asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.library import rounds
from booksapi.library.catalog import Catalog
from booksapi.library.notes.hints import NoteHint, NoteHints
from booksapi.library.selected_text import SelectedText, check_fits_in_memory
from booksapi.library.selection import SelectedBook, Selection
from booksapi.model import Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import block_bytes
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.people.arc.passages import Arc, arc_of
from booksapi.search.people.arc.subject import Identity, Subject, subject_of
from booksapi.search.people.leads import Lead, find_leads
from booksapi.search.people.spellings.other_spellings import OtherSpelling, other_spellings
from booksapi.search.query import Query, Within, parse_query
from booksapi.search.rank.pages import HitPage, Order, Searched, page_of
from booksapi.search.rank.relevance import Rarities, rarities_in
from booksapi.search.rank.windows import text_and_lines, widened
from booksapi.search.suggest.advice import Adviser, Suggestion
from booksapi.text.languages import unit_of

_MOST_TITLED_BOOKS = 20
_MOST_RECOUNTED_SUGGESTIONS = 3
_GLIMPSES_IN_A_REACH = 4
# Books that take no more of the cache than this are read whole, as one book is. Of more, the index proposes chapters.
_MOST_BYTES_READ_WHOLE = 150_000_000
_ROUNDS_AT_ONCE = 8  # for books that the caller named, who would rather wait for their exact total


@dataclass(frozen=True)
class SearchRequest:
    q: str
    exact: bool = False
    within: Within | None = None  # None stands for each book's usual reach
    speaker_filter: SpeakerFilter | None = None
    skip_books: int = 0  # those that earlier rounds have read
    reads_all_text: bool = False  # as leads need, which compare the text near the hits with the rest


class Glimpse(NamedTuple):
    """One hit, with a few words on either side."""

    ref: Ref
    text: str
    lines: list[str] | None


@dataclass(frozen=True)
class BookHits:
    """What a search found in one book."""

    book: SelectedBook
    findings: Findings

    def glimpse(self, end: int) -> Glimpse:
        """Show the first hit, for an `end` of 0, or the last, for -1."""
        found, reach = self.findings.with_hits[end], self.book.usual_reach
        match_start, match_end = (int(edges[found.hits[end]]) for edges in found.matches)
        window = widened(found.block, match_start, match_end, reach // _GLIMPSES_IN_A_REACH, reach)
        return Glimpse(found.ref_of(end), *text_and_lines(found.block, *window))


class SubjectStory(NamedTuple):
    """A subject's arc, and the book of each of the stretches that it names."""

    subject: Subject
    arc: Arc
    books: list[SelectedBook]


class _Round(NamedTuple):
    books: list[BookHits]
    next_book: int | None  # how many books the next round skips, if there is one
    counts_every_term: bool

    @property
    def total(self) -> int:
        return sum(hits.findings.total for hits in self.books)


def _is_read_whole(selection: Selection, request: SearchRequest) -> bool:
    if selection.kind == "library":
        return False
    if selection.is_one_book or request.reads_all_text:
        return True
    return sum(block_bytes(book.info.chars, 0, False) for book in selection.books) <= _MOST_BYTES_READ_WHOLE


class SearchResult:
    """A search that has run. Its pages, titles and advice are worked out only when they are asked for."""

    def __init__(
        self, catalog: Catalog, selection: Selection, request: SearchRequest, hints: NoteHints, deadline: Deadline
    ) -> None:
        self._catalog = catalog
        self._selection = selection
        self._request = request
        self._hints = hints
        self._deadline = deadline
        self._place_of = {book: place for place, book in enumerate(selection.books)}
        self._other_spellings: dict[int, list[OtherSpelling]] = {}
        self._is_read_whole = _is_read_whole(selection, request)
        self.query = parse_query(request.q, request.exact, hints.names_of)
        self._round = self._match(self.query, request.within, request.skip_books)
        self.total = self._round.total
        self.next_book = self._round.next_book
        self.counts_every_term = self._round.counts_every_term
        self.is_complete = self._is_read_whole or (self.next_book is None and not request.skip_books)
        with_hits = (hits for hits in self._round.books if hits.findings.total)
        self.books = sorted(with_hits, key=lambda hits: self._place_of[hits.book])  # those with hits, in order

    def _plan(self, query: Query) -> rounds.Plan:
        selection, speaker_filter = self._selection, self._request.speaker_filter
        books = [book for book in selection.books if not speaker_filter or book.info.kind == "chats"]
        if not books and selection.kind != "library":
            check_has_speakers(selection.books[0], speaker_filter)
        if self._is_read_whole:
            check_fits_in_memory(books)
            return rounds.Plan([rounds.Proposal(book, None) for book in books], counts_every_term=True)
        plan = rounds.plan_search(self._catalog, books, query, self._deadline)
        if selection.kind != "library":  # so that order=book holds from one round to the next
            plan.proposals.sort(key=lambda proposal: self._place_of[proposal.book])
        return plan

    def _match(self, query: Query, within: Within | None, skip_books: int = 0) -> _Round:
        """Match the query in the planned books, until a round's worth has been read and there are hits to show."""
        plan, request = self._plan(query), self._request
        if self._is_read_whole:
            skip_books = 0
        searched: list[BookHits] = []
        spent, most = 0, rounds.ROUND_CHARS * (1 if self._selection.kind == "library" else _ROUNDS_AT_ONCE)
        for proposal in plan.proposals[skip_books:]:
            spent += proposal.cost
            if spent > most and any(hits.findings.total for hits in searched):
                return _Round(searched, skip_books + len(searched), counts_every_term=False)
            book = proposal.book
            narrowed_by = None if request.reads_all_text else query
            text = book.text(self._deadline, request.speaker_filter, narrowed_by, proposal.chapters)
            searched.append(BookHits(book, Findings(text, query, book.usual_reach if within is None else within)))
        return _Round(searched, None, plan.counts_every_term and not skip_books)

    def count(self, term: int) -> int:
        """Count the occurrences of the term at this place in the query, near the others or not."""
        return sum(hits.findings.count(term) for hits in self._round.books)

    def forms(self, term: int) -> Counter[str]:
        """Count the ways in which the term at this place in the query is written."""
        forms: Counter[str] = Counter()
        for hits in self._round.books:
            hits.findings.add_forms(term, forms)
        return forms

    @cached_property
    def _whole_text(self) -> SelectedText:
        return SelectedText.of(self._selection.books, self._deadline)

    def other_spellings(self, term: int) -> list[tuple[SelectedBook, OtherSpelling]]:
        """List what else probably means the term at this place in the query, each with the first book to have it."""
        asked = self.query.terms[term]
        if not self._is_read_whole or asked.excluded:
            return []
        if term not in self._other_spellings:
            self._other_spellings[term] = other_spellings(self._whole_text.scope, asked)
        return [(self._whole_text.books[other.stretch], other) for other in self._other_spellings[term]]

    @property
    def main_book(self) -> SelectedBook:
        """The book with the most hits. Where the books differ in script, its script is taken for the subject's."""
        return max(self._round.books, key=lambda hits: hits.findings.total).book

    def _as_one(self, searched: Sequence[BookHits]) -> tuple[SelectedText, Findings]:
        """Join the texts of these books, and match the query in the whole."""
        scopes = [(hits.book, hits.findings.scope) for hits in searched]
        text = SelectedText(scopes, self._deadline, self._request.speaker_filter)
        if len(searched) == 1:
            return text, searched[0].findings
        within = self._request.within
        return text, Findings(text.scope, self.query, self.main_book.usual_reach if within is None else within)

    def leads(self) -> list[Lead]:
        """Find what keeps the hits company. Books in another script are left out, or any word would seem unusual."""
        reach = self.main_book.usual_reach
        _, findings = self._as_one([hits for hits in self._round.books if hits.book.usual_reach == reach])
        return find_leads(findings, reach)

    def arc(self, identities: Sequence[Identity], max_chars: int) -> SubjectStory:
        """Tell the story of the query's subject, given what is known of each wanted term's person."""
        text, findings = self._as_one(self._round.books)
        with_slips = []
        for term, identity in enumerate(identities):
            slips = [other.text for _, other in self.other_spellings(term) if other.is_sure]
            other_names = list(dict.fromkeys([*identity.other_names, *slips]))
            with_slips.append(Identity() if self._request.exact else replace(identity, other_names=other_names))
        subject = subject_of(text.scope, self.query, findings.within, with_slips)
        return SubjectStory(subject, arc_of(subject, max_chars, unit_of(self.main_book.language)), text.books)

    def _rarities(self) -> Rarities:
        scopes = [hits.findings.scope for hits in self._round.books]
        return rarities_in(self.query, scopes, self._selection.chars)

    def page(self, order: Order, context: int | None, offset: int, limit: int, max_chars: int) -> HitPage:
        """Return one page of this round's entries, each with the place of its book in `books`."""
        searched = []
        for hits in self.books:
            reach = hits.book.usual_reach
            searched.append(Searched(hits.findings, hits.book.titles, reach if context is None else context, reach))
        return page_of(searched, order, offset, limit, max_chars, self._rarities)

    def notes(self) -> list[NoteHint]:
        """Find the notes that are named like the terms."""
        return self._hints.notes_on(self.query)

    def titled_chapters(self, most: int) -> list[tuple[SelectedBook, int]]:
        """Find the chapters whose titles match."""
        books = list(self._selection.books)
        if not self._is_read_whole:
            books = rounds.books_with_titles(self._catalog, books, self.query)[:_MOST_TITLED_BOOKS]
        return list(islice(((book, number) for book in books for number in book.chapters_titled(self.query)), most))

    def nearly_titled_chapters(self, most: int) -> list[tuple[SelectedBook, int]]:
        """Find the chapters of one book whose titles hold the most of a query that has no hits."""
        if not self._selection.is_one_book:
            return []
        return [(self._selection.only, number) for number in self._adviser.titled(self.query)[:most]]

    @cached_property
    def _advised_from(self) -> list[rounds.Proposal]:
        """The text that advice is drawn from: all that is read whole, or else the likeliest chapters."""
        if self._is_read_whole:
            return [rounds.Proposal(hits.book, None) for hits in self._round.books]
        return rounds.likeliest_chapters(self._catalog, self._selection.books, self.query)

    @cached_property
    def _adviser(self) -> Adviser:
        deadline, sources = self._deadline, self._advised_from
        text = [each for book, chapters in sources for each in book.text(deadline, proposed=chapters).stretches]
        titles = [each for book, _ in sources for each in book.titles().stretches]
        speaker_filter = self._request.speaker_filter if self._is_read_whole else None
        return Adviser(Scope(text, deadline, speaker_filter), Scope(titles, deadline), sources[0].book.usual_reach)

    def suggestions(self) -> list[Suggestion]:
        """Suggest searches that do have hits. A `within` of None is the usual one."""
        if not self._advised_from:
            return []
        usual = self._advised_from[0].book.usual_reach
        within = usual if self._request.within is None else self._request.within
        suggestions = [
            each._replace(within=None) if each.within == usual else each
            for each in self._adviser.suggestions(self.query, within)
        ]
        if self._is_read_whole and all(book.usual_reach == usual for book, _ in self._advised_from):
            return suggestions
        recounted = [
            each._replace(total=self._match(each.query, each.within).total)
            for each in suggestions[:_MOST_RECOUNTED_SUGGESTIONS]
        ]
        return [each for each in recounted if each.total]


def check_has_speakers(book: SelectedBook, speaker_filter: SpeakerFilter | None) -> None:
    """Refuse a filter on speakers or dates for a book that is no chat archive."""
    if speaker_filter and book.info.kind != "chats":
        raise BadRequest(
            "not_a_chat_archive",
            f"{book.id} is a book, which has no dates or speakers.",
            "Leave out since, until and speaker.",
        )
