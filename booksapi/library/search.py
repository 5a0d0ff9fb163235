"""The one path of a search, over any selection: read the query, match it, and then show what is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.library.advice import SelectionAdvice
from booksapi.library.book_hits import BookHits
from booksapi.library.book_matcher import BookMatcher
from booksapi.library.catalog import Catalog
from booksapi.library.notes.hints import NoteHint, NoteHints
from booksapi.library.passages.finder import PassageFinder
from booksapi.library.selected_text import SelectedText
from booksapi.library.selection import SelectedBook, Selection
from booksapi.model import Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.matcher import Findings
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.passages.question import reads_like_a_sentence
from booksapi.search.people.arc.passages import Arc, arc_of
from booksapi.search.people.arc.subject import Identity, Subject, subject_of
from booksapi.search.people.leads import Lead, find_leads
from booksapi.search.people.spellings.other_spellings import OtherSpelling, other_spellings
from booksapi.search.query import Query, Term, Within, parse_query, phrase
from booksapi.search.rank.pages import HitPage, Order, Searched, page_of
from booksapi.search.rank.windows import text_and_lines, widened
from booksapi.search.suggest.advice import Suggestion
from booksapi.search.suggest.titles import nearly_titled
from booksapi.text.languages import unit_of

_GLIMPSES_IN_A_REACH = 4
# Spellings and leads are sought in all of so few books. Among more, they are sought where the term is commonest.
_FEW_BOOKS, _BOOKS_FOR_SPELLINGS = 12, 3
_MOST_CHARS_READ_FOR_NAMES = 10_000_000


@dataclass(frozen=True)
class SearchRequest:
    q: str
    exact: bool = False
    within: Within | None = None  # None stands for each book's usual reach
    speaker_filter: SpeakerFilter | None = None
    may_stop: bool = False  # at the time limit, with the books that have been covered
    skip_books: int = 0  # those that earlier calls have covered
    take_books: int | None = None  # as many as the first page covered, so that the later ones have the same hits


class Glimpse(NamedTuple):
    """One hit, with a few words on either side."""

    book: SelectedBook
    ref: Ref
    text: str
    lines: list[str] | None


class SubjectStory(NamedTuple):
    """A subject's arc, and the book of each of the stretches that it names."""

    subject: Subject
    arc: Arc
    books: list[SelectedBook]


def _glimpse(hits: BookHits, index: int) -> Glimpse:
    """Show a book's first hit, for an index of 0, or its last, for -1."""
    found, reach = hits.findings.with_hits[index], hits.book.usual_reach
    match_start, match_end = (int(edges[found.hits[index]]) for edges in found.matches)
    window = widened(found.block, match_start, match_end, reach // _GLIMPSES_IN_A_REACH, reach)
    return Glimpse(hits.book, found.ref_of(index), *text_and_lines(found.block, *window))


def _searched(hits: BookHits, context: int | None) -> Searched:
    reach = hits.book.usual_reach
    return Searched(lambda: hits.findings, reach if context is None else context, reach)


def searchable(selection: Selection, speaker_filter: SpeakerFilter | None) -> Sequence[SelectedBook]:
    """Keep the books that a filter on speakers or dates can apply to, which are the chat archives."""
    if not speaker_filter:
        return selection.books
    books = [book for book in selection.books if book.info.kind == "chats"]
    if not books and selection.kind != "library":
        check_has_speakers(selection.books[0], speaker_filter)
    return books


class SearchResult:
    """Runs a search when it is made. Its pages, titles and advice are worked out only when they are asked for."""

    def __init__(
        self, catalog: Catalog, selection: Selection, request: SearchRequest, hints: NoteHints, deadline: Deadline
    ) -> None:
        self._catalog = catalog
        self._selection = selection
        self._request = request
        self._hints = hints
        self._deadline = deadline
        self._other_spellings: dict[int, list[tuple[SelectedBook, OtherSpelling]]] = {}
        self.query = parse_query(request.q, request.exact, hints.names_of)
        books = searchable(selection, request.speaker_filter)
        skipped = 0 if selection.is_one_book else request.skip_books
        self._matcher = BookMatcher(catalog, books[skipped:][: request.take_books], request.speaker_filter, deadline)
        self._matches = self._matcher.match(self.query, request.within, request.may_stop and not request.take_books)
        self.total, self.count, self.forms = self._matches.total, self._matches.count, self._matches.forms
        self.books = [hits for hits in self._matches.books if hits.total]  # those with hits, in order
        self.all_books = len(books)
        self.covered = range(skipped, skipped + len(self._matches.covered))  # the places of those that were searched
        self.is_complete = len(self.covered) == self.all_books and not selection.lacks_books

    def first_hit(self) -> Glimpse:
        return _glimpse(self.books[0], 0)

    def last_hit(self) -> Glimpse:
        return _glimpse(self.books[-1], -1)

    def _text_of(self, books: Sequence[SelectedBook]) -> SelectedText:
        scopes = ((book, self._matcher.text_of(book)) for book in books)
        return SelectedText(scopes, self._deadline, self._request.speaker_filter)

    def _sample(self, most: int, count_in: Callable[[BookHits], int]) -> Sequence[SelectedBook]:
        """Give all the books if they are few, and else so many of those with the highest counts."""
        if len(self._matcher.books) <= _FEW_BOOKS:
            return self._matcher.books
        return [hits.book for hits in sorted(self._matches.books, key=lambda hits: -count_in(hits))[:most]]

    def _counted_in_all(self, other: OtherSpelling) -> tuple[SelectedBook, OtherSpelling]:
        """Count in all the books a spelling that was found in a few of them, and find the first to have it."""
        found = self._matcher.match(Query((Term((phrase(other.text),)),)), None).books
        book, first = next((hits.book, ref) for hits in found if (ref := hits.first))
        return book, other._replace(occurrences=sum(hits.count(0) for hits in found), first=first)

    def _find_other_spellings(self, term: int) -> list[tuple[SelectedBook, OtherSpelling]]:
        sample = self._sample(_BOOKS_FOR_SPELLINGS, lambda hits: hits.count(term))
        text = self._text_of(sample)
        others = other_spellings(text.scope, self.query.terms[term])
        if len(sample) == len(self._matcher.books) or self._request.speaker_filter:
            return [(text.books[other.stretch], other) for other in others]
        return list(map(self._counted_in_all, others))

    def other_spellings(self, term: int) -> list[tuple[SelectedBook, OtherSpelling]]:
        """List what else probably means the term at this place in the query, each with the first book to have it."""
        is_out_of_time = len(self._matches.covered) < len(self._matcher.books)
        if self.query.terms[term].excluded or is_out_of_time:
            return []
        if term not in self._other_spellings:
            self._other_spellings[term] = self._find_other_spellings(term)
        return self._other_spellings[term]

    @cached_property
    def main_book(self) -> SelectedBook:
        """The book with the most hits. Where the books differ in script, its script is taken for the subject's."""
        return max(self.books, key=lambda hits: hits.total).book if self.books else self._matcher.books[0]

    @property
    def _within(self) -> Within:
        """What near means in several books that are read as one."""
        return self.main_book.usual_reach if self._request.within is None else self._request.within

    def richest_of(self, selection: Selection) -> Selection:
        """Narrow a large selection to the books with the most hits, for work that has to read all of its text."""
        totals = {hits.book.id: hits.total for hits in self.books}
        kept, chars = set[SelectedBook](), 0
        for book in sorted(selection.books, key=lambda book: -totals.get(book.id, 0)):
            chars += book.chars
            if kept and chars > _MOST_CHARS_READ_FOR_NAMES:
                break
            kept.add(book)
        return replace(selection, books=tuple(book for book in selection.books if book in kept))

    def leads(self) -> list[Lead]:
        """Find what keeps the hits company. Books in another script are left out, or any word would seem unusual."""
        reach, sample = self.main_book.usual_reach, self._sample(_FEW_BOOKS, lambda hits: hits.total)
        text = self._text_of([book for book in sample if book.usual_reach == reach])
        return find_leads(Findings(text.scope, self.query, self._within), reach)

    def arc(self, identities: Sequence[Identity], max_chars: int) -> SubjectStory:
        """Tell the story of the query's subject, given what is known of each wanted term's person."""
        text = self._text_of(self._matcher.books)
        with_slips = []
        for term, identity in enumerate(identities):
            slips = [other.text for _, other in self.other_spellings(term) if other.is_sure]
            other_names = list(dict.fromkeys([*identity.other_names, *slips]))
            with_slips.append(Identity() if self._request.exact else replace(identity, other_names=other_names))
        subject = subject_of(text.scope, self.query, self._within, with_slips)
        return SubjectStory(subject, arc_of(subject, max_chars, unit_of(self.main_book.language)), text.books)

    def page(self, order: Order, context: int | None, offset: int, limit: int, max_chars: int) -> HitPage:
        """Return one page of the entries, each with the place of its book in `books`."""
        searched = [_searched(hits, context) for hits in self.books]
        page = page_of(searched, order, offset, limit, max_chars, self._matches.scores)
        self._catalog.read_outlines(self.books[place].book.info for place, _ in page.windows)
        return page

    def notes(self) -> list[NoteHint]:
        """Find the notes that are named like the terms."""
        return self._hints.notes_on(self.query)

    def titled_chapters(self, most: int) -> list[tuple[SelectedBook, int]]:
        """Find the chapters whose titles match."""
        books = (book for book in self._matcher.books if book in self._matches.maybe_titled)
        return list(islice(((book, number) for book in books for number in book.chapters_titled(self.query)), most))

    @cached_property
    def closest(self) -> PassageFinder | None:
        """The query taken as a question, if it is several words and has no hits in any of the books."""
        if self.total or len(self.covered) < self.all_books:
            return None
        if len(self.query.wanted) == 1 and not reads_like_a_sentence(self.query.terms[0].patterns[0].text):
            return None
        question, speaker_filter = self.query.in_plain_words, self._request.speaker_filter
        return PassageFinder(self._catalog, self._matcher.books, question, speaker_filter, self._deadline)

    @cached_property
    def _advice(self) -> SelectionAdvice:
        return SelectionAdvice(self._catalog, self._matcher, self.query, self._request.speaker_filter, self._deadline)

    def nearly_titled_chapters(self, most: int) -> list[tuple[SelectedBook, int]]:
        """Find the chapters of one book whose titles hold the most of a query that has no hits."""
        if not self._selection.is_one_book:
            return []
        return [
            (self._selection.only, number) for number in nearly_titled(self._selection.only.titles(), self.query)[:most]
        ]

    def suggestions(self) -> list[Suggestion]:
        """Suggest searches that do have hits. There are none until the search has covered its last book."""
        if self.covered.stop < self.all_books:
            return []
        return self._advice.suggestions(self._request.within, self.closest.keywords() if self.closest else {})


def check_has_speakers(book: SelectedBook, speaker_filter: SpeakerFilter | None) -> None:
    """Refuse a filter on speakers or dates for a book that is no chat archive."""
    if speaker_filter and book.info.kind != "chats":
        raise BadRequest(
            "not_a_chat_archive",
            f"{book.id} is a book, which has no dates or speakers.",
            "Leave out since, until and speaker.",
        )
