"""A note's citations, checked against the books."""

from collections.abc import Iterator
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.library.book import OpenBook
from booksapi.library.catalog import Catalog
from booksapi.library.selection import ChapterName, SelectedBook
from booksapi.model import Ref
from booksapi.notes.links import Citation, Cited, citations_in
from booksapi.notes.note import Note
from booksapi.search.deadline import Deadline
from booksapi.search.quotes import Passage, judge_quote, letters_of, quoted_parts

# How many paragraphs a quote may run on for, before or after the one cited.
_REACH = 12
_MOST_PASSAGES = 200


class NoteProblem(NamedTuple):
    path: str
    kind: str
    detail: str
    ref: str | None = None  # where the quoted words are


def _short(text: str) -> str:
    return text if len(text) <= 200 else text[:199] + "…"


class CitationChecker:
    """Checks that cited refs exist, and that quoted words stand there. It looks at nothing after the spoiler guard."""

    def __init__(self, catalog: Catalog, to_chapter: ChapterName | None = None) -> None:
        self._catalog = catalog
        self._to_chapter = to_chapter
        self._books: dict[str, OpenBook | None] = {}
        self._deadline = Deadline()

    def _book(self, book_id: str) -> OpenBook | None:
        if book_id not in self._books:
            self._books[book_id] = self._catalog.with_id(book_id)
        return self._books[book_id]

    def _selected(self, book: OpenBook) -> SelectedBook:
        return SelectedBook.of(book, [self._to_chapter])

    def _fault(self, citation: Citation, own_book: str) -> str | None:
        if not (book := self._book(citation.book or own_book)):
            return f"the library has no book {citation.book or own_book}; cite one as [@book-id/{citation.ref}]"
        chapter = citation.ref.chapter
        if chapter not in self._selected(book).chapters:
            return f"the chapters are 1 to {self._selected(book).chapters[-1]}"
        count = book.outline[chapter].paragraphs
        is_there = 1 <= citation.ref.paragraph <= citation.last_paragraph <= count
        return None if is_there else f"chapter {chapter} has {count} paragraphs"

    def _is_quoted_there(self, quote: str, citation: Citation, book: OpenBook) -> bool:
        """Punctuation and omissions aside. The quote has to touch a paragraph that is cited."""
        chapter, first = citation.ref
        start = max(1, first - _REACH)
        around = book.paragraphs_from(Ref(chapter, start), citation.last_paragraph + _REACH - start + 1, chapter)
        before, cited_text, after = (
            letters_of(" ".join(paragraph.text for paragraph in around[part]))
            for part in (
                slice(first - start),
                slice(first - start, citation.last_paragraph - start + 1),
                slice(citation.last_paragraph - start + 1, None),
            )
        )
        text, (head, *rest) = before + cited_text + after, map(letters_of, quoted_parts(quote))
        at = text.find(head)
        while 0 <= at < len(before) + len(cited_text):
            end = at + len(head)
            for part in rest:
                end = found + len(part) if end >= 0 and (found := text.find(part, end)) >= 0 else -1
            if end > len(before):
                return True
            at = text.find(head, at + 1)
        return False

    def _whereabouts(self, quote: str, citation: Citation, book: OpenBook) -> tuple[str, Passage | None]:
        """What the book does say, and the passage if it is the one meant."""
        try:
            judgement = judge_quote(self._selected(book).text(self._deadline), quote, _MOST_PASSAGES)
        except BadRequest:
            return "check_quote finds the true wording", None
        if not judgement.passages:
            return "the book does not say it anywhere", None
        passage = min(
            judgement.passages, key=lambda near: [abs(a - b) for a, b in zip(near.first, citation.ref, strict=True)]
        )
        there = citation._replace(ref=passage.first)
        if judgement.verdict == "absent":
            return f"the nearest that the book has is “{_short(passage.text)}” {there}", None
        return f"it is at {there}" if not passage.errors else f"the book has “{_short(passage.text)}” {there}", passage

    def _check(self, note: Note, cited: Cited) -> Iterator[NoteProblem]:
        faults = {citation: self._fault(citation, note.book) for citation in cited.citations}
        books = {citation: book for citation in faults if (book := self._book(citation.book or note.book))}
        has_words = bool(quoted_parts(cited.quote))
        is_true = not has_words or any(
            self._is_quoted_there(cited.quote, c, book) for c, book in books.items() if not faults[c]
        )
        whereabouts, passage = "", None
        if not is_true and books:
            whereabouts, passage = self._whereabouts(cited.quote, *next(iter(books.items())))
        ref = str(passage.first) if passage else None
        for citation, fault in faults.items():
            if fault:
                also = f" As for the quote, {whereabouts}." if whereabouts else ""
                yield NoteProblem(note.path, "bad_ref", f"{citation} does not exist: {fault}.{also}", ref)
        if not is_true and (sound := [citation for citation in books if not faults[citation]]):
            yield NoteProblem(
                note.path, "misquote", f"“{_short(cited.quote)}” is not at {sound[0]}: {whereabouts}.", ref
            )

    def problems(self, note: Note) -> Iterator[NoteProblem]:
        for cited in citations_in(note.content):
            yield from self._check(note, cited)
