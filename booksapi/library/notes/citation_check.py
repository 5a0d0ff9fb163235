"""A note's citations, checked against the books."""

from collections.abc import Iterator
from typing import NamedTuple

from booksapi.errors import BadRequest, counted
from booksapi.library.book import OpenBook
from booksapi.library.catalog import Catalog
from booksapi.library.selection import ChapterName, SelectedBook, SpoilerGuard, last_chapter_read
from booksapi.model import Ref
from booksapi.notes.citations import Citation, Cited, citations_in
from booksapi.notes.note import Note
from booksapi.search.deadline import Deadline
from booksapi.search.quotes import Passage, is_quoted_in, judge_quote, quoted_parts

# How many paragraphs a quote may run on for, before or after the one cited.
_REACH = 12
_MOST_PASSAGES = 200
_LONGEST_QUOTE_SHOWN = 200


class NoteProblem(NamedTuple):
    """Something that is wrong with a note."""

    path: str
    kind: str
    detail: str
    ref: str | None = None  # where the quoted words are
    citation: Citation | None = None  # the one that is at fault
    quote: str = ""


class _Whereabouts(NamedTuple):
    """What a book has in place of a quote that is not where it is cited."""

    description: str
    ref: str | None = None  # of the passage that was surely meant


def shortened_quote(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE_SHOWN else text[: _LONGEST_QUOTE_SHOWN - 1] + "…"


def _is_quoted_at(quote: str, citation: Citation, book: OpenBook) -> bool:
    """Tell whether the quote is true of the book at a place that touches a cited paragraph."""
    chapter, first = citation.ref
    last = citation.last_paragraph
    start = max(1, first - _REACH)
    paragraphs = book.paragraphs_from(Ref(chapter, start), last + _REACH - start + 1, chapter)
    before = "".join(f"{each.text}\n" for each in paragraphs if each.ref.paragraph < first)
    cited = "\n".join(each.text for each in paragraphs if first <= each.ref.paragraph <= last)
    after = "".join(f"\n{each.text}" for each in paragraphs if each.ref.paragraph > last)
    return is_quoted_in(quote, cited, before, after)


def _nearest_to(ref: Ref, passages: list[Passage]) -> Passage:
    def distance(passage: Passage) -> tuple[int, int]:
        return abs(passage.first.chapter - ref.chapter), abs(passage.first.paragraph - ref.paragraph)

    return min(passages, key=distance)


def _mark_problem(note: Note, citation: Citation) -> NoteProblem:
    """Report the mark that an update of the book left in a citation."""
    if citation.is_gone:
        detail = f"An update of the book dropped what {citation} cited. Cite another passage, or delete the claim."
        return NoteProblem(note.path, "paragraph_gone", detail, citation=citation)
    detail = f"An update of the book rewrote {citation}. Read it, mend the claim if need be, and take out the mark."
    return NoteProblem(note.path, "paragraph_rewritten", detail, str(citation.ref), citation)


class CitationChecker:
    """Checks that cited refs exist, and that quoted words stand there. It looks at nothing after the spoiler guard."""

    def __init__(self, catalog: Catalog, to_chapter: ChapterName | None, guard: SpoilerGuard) -> None:
        self._catalog = catalog
        self._to_chapter = to_chapter
        self._guard = guard
        self._books: dict[str, OpenBook | None] = {}
        self._deadline = Deadline()

    def _book(self, book_id: str) -> OpenBook | None:
        if book_id not in self._books:
            is_unread = self._guard.get(book_id) == 0
            self._books[book_id] = None if is_unread else self._catalog.with_id(book_id)
        return self._books[book_id]

    def _selected(self, book: OpenBook) -> SelectedBook:
        return SelectedBook.of(
            book, self._guard.get(book.id) if self._to_chapter is None else last_chapter_read(book, self._to_chapter)
        )

    def _fault(self, citation: Citation, book_id: str) -> str | None:
        """Say why the cited paragraphs do not exist, or None if they do."""
        if not (book := self._book(book_id)):
            return f"the library has no book {book_id}; cite one as [@book-id/{citation.ref}]"
        chapter, chapters = citation.ref.chapter, self._selected(book).chapters
        if chapter not in chapters:
            return f"the chapters are 1 to {chapters[-1]}"
        count = book.outline[chapter].paragraphs
        exists = 1 <= citation.ref.paragraph <= citation.last_paragraph <= count
        return None if exists else f"chapter {chapter} has {counted(count, 'paragraph')}"

    def _whereabouts(self, quote: str, citation: Citation, book: OpenBook) -> _Whereabouts:
        """Look for the quote, or for something like it, in the whole book."""
        try:
            judgement = judge_quote(self._selected(book).text(self._deadline), quote, _MOST_PASSAGES)
        except BadRequest:
            return _Whereabouts("check_quote finds the true wording")
        if not judgement.passages:
            return _Whereabouts("the book does not say it anywhere")
        passage = _nearest_to(citation.ref, judgement.passages)
        wording, place = shortened_quote(passage.text), citation._replace(ref=passage.first)
        if judgement.verdict == "absent":
            return _Whereabouts(f"the nearest that the book has is “{wording}” {place}")
        description = f"it is at {place}" if passage.is_true else f"the book has “{wording}” {place}"
        return _Whereabouts(description, str(passage.first))

    def _check(self, note: Note, cited: Cited) -> Iterator[NoteProblem]:
        """Check citations that stand together. Their quote need be true of only one of them."""
        faults = {citation: self._fault(citation, citation.book or note.book) for citation in cited.citations}
        books = {citation: book for citation in faults if (book := self._book(citation.book or note.book))}
        existing = [citation for citation in books if not faults[citation]]
        whereabouts = None
        has_quote = bool(books and quoted_parts(cited.quote))
        if has_quote and not any(_is_quoted_at(cited.quote, citation, books[citation]) for citation in existing):
            first_citation = next(iter(books))
            whereabouts = self._whereabouts(cited.quote, first_citation, books[first_citation])
        for citation, fault in faults.items():
            if fault and whereabouts:
                detail = f"{citation} does not exist: {fault}. As for the quote, {whereabouts.description}."
                yield NoteProblem(note.path, "bad_ref", detail, whereabouts.ref, citation)
            elif fault:
                yield NoteProblem(note.path, "bad_ref", f"{citation} does not exist: {fault}.", citation=citation)
        if whereabouts and existing:
            detail = f"“{shortened_quote(cited.quote)}” is not at {existing[0]}: {whereabouts.description}."
            yield NoteProblem(note.path, "misquote", detail, whereabouts.ref, existing[0], shortened_quote(cited.quote))

    def problems(self, note: Note) -> Iterator[NoteProblem]:
        """Yield what is wrong with each of the note's citations."""
        for cited in citations_in(note.content):
            if marked := [citation for citation in cited.citations if citation.mark]:
                yield from (_mark_problem(note, citation) for citation in marked)
                # The quote may be of the text that was, so only the other refs are checked.
                cited = Cited("", [citation for citation in cited.citations if not citation.mark])
            yield from self._check(note, cited)
