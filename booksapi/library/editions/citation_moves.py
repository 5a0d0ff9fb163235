"""Citations follow their paragraphs into a new edition, and are marked where they cannot."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from booksapi.library.editions.paragraph_moves import EditionText, ParagraphMoves
from booksapi.model import Ref
from booksapi.notes.citations import Citation, citations_in, with_citations_replaced
from booksapi.notes.graph import Graph
from booksapi.notes.note import Note
from booksapi.notes.vault import Vault


class RevisedNote(NamedTuple):
    """A note, with the content that it is to have once its citations have moved."""

    note: Note
    content: str
    is_marked: bool  # it cites a paragraph that is gone or rewritten


def _citations_of(book_id: str, note: Note, content: str) -> Iterator[Citation]:
    return (each for cited in citations_in(content) for each in cited.citations if (each.book or note.book) == book_id)


def books_cited(note: Note) -> list[str]:
    """List the ids of the books that a note cites."""
    return sorted({each.book or note.book for cited in citations_in(note.content) for each in cited.citations})


def notes_citing(vault: Vault, book_id: str) -> list[Note]:
    """List the notes, of any book or of the user, that cite this book."""
    return [note for note in Graph(vault, vault.books()).notes() if any(_citations_of(book_id, note, note.content))]


def _runs(citation: Citation, refs: list[Ref]) -> list[Citation]:
    """Cite these paragraphs, with one citation for each unbroken run of them."""
    runs: list[Citation] = []
    for ref in refs:
        if runs and ref == Ref(runs[-1].ref.chapter, runs[-1].last_paragraph + 1):
            runs[-1] = runs[-1]._replace(last_paragraph=ref.paragraph)
        else:
            runs.append(citation._replace(ref=ref, last_paragraph=ref.paragraph))
    return runs


def _moved(citation: Citation, moves: ParagraphMoves, edition: str) -> list[Citation]:
    """Follow a citation that was true of this edition. A run that has been parted takes several."""
    chapter, first = citation.ref
    cited = moves.old.refs(chapter)[first - 1 : citation.last_paragraph] if first else []
    destinations = [moves.destination(ref) for ref in cited]
    refs = [each.ref for each in destinations if each]
    if all(each and not each.is_rewritten for each in destinations):
        return [citation] if refs == cited else _runs(citation, refs)
    if not refs:
        return [citation.marked_gone(edition)]
    paragraphs = [ref.paragraph for ref in refs if ref.chapter == refs[0].chapter]
    return [citation.marked_rewritten(edition, Ref(refs[0].chapter, min(paragraphs)), max(paragraphs))]


class CitationMover:
    """Moves the citations of one book from the edition that is being replaced to the new one."""

    def __init__(
        self, book_id: str, replaced: str, new: EditionText, text_of_edition: Callable[[str], EditionText | None]
    ) -> None:
        @cache
        def moves_from(edition: str) -> ParagraphMoves | None:
            old = text_of_edition(edition)
            return ParagraphMoves(old, new) if old else None

        self._book_id = book_id
        self._replaced = replaced
        self._moves_from = moves_from

    def _follow(self, citation: Citation) -> list[Citation]:
        """Follow a citation from the last edition of which it was true, so that it is unmarked if its text is back."""
        edition = citation.mark.edition if citation.mark else self._replaced
        if moves := self._moves_from(edition):
            return _moved(citation.unmarked(), moves, edition)
        moves = self._moves_from(self._replaced)
        if citation.is_gone or not moves:
            return [citation]
        # The edition that its mark names has been pruned, so only the rewritten paragraph can be followed.
        place = _moved(citation._replace(mark=None), moves, self._replaced)[0]
        if place.is_gone:
            return [citation.unmarked().marked_gone(edition)]
        return [place._replace(mark=citation.mark)]

    def moved(self, note: Note) -> RevisedNote:
        def follow(citation: Citation) -> list[Citation]:
            return self._follow(citation) if (citation.book or note.book) == self._book_id else [citation]

        content = with_citations_replaced(note.content, follow)
        return RevisedNote(note, content, any(each.mark for each in _citations_of(self._book_id, note, content)))
