"""Telling a new edition of a stored book from a new book."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

from booksapi.errors import Refused, Unavailable
from booksapi.model import Chapter, Details
from booksapi.notes.citations import Citation, citations_in
from booksapi.notes.graph import Graph
from booksapi.notes.vault import Vault
from booksapi.storage.folder.records import Record
from booksapi.storage.folder.shelf import Shelf
from booksapi.text.characters import fold

_OPENING_CHARS = 20_000
# Mending a few misprints may shorten a book by this much.
_SHRINK_ALLOWED = 0.01


def _same_name(one: Details, other: Details) -> bool:
    if len(one.title) != len(other.title):
        return False
    return fold(one.title) == fold(other.title) and set(map(fold, one.authors)) == set(map(fold, other.authors))


def _opening(chapters: Iterable[Chapter]) -> set[str]:
    paragraphs, chars = set(), 0
    for paragraph in (paragraph for chapter in chapters for paragraph in chapter.paragraphs):
        paragraphs.add(paragraph)
        if (chars := chars + len(paragraph)) >= _OPENING_CHARS:
            break
    return paragraphs


def shared_opening(one: Sequence[Chapter], other: Sequence[Chapter]) -> float:
    """The share of the shorter opening that both have, or 0 where that is too little to mean anything."""
    first, second = _opening(one), _opening(other)
    share = sum(map(len, first & second)) / min(sum(map(len, first)), sum(map(len, second)))
    return share if share >= 0.6 else 0


def opening_marks(chapters: Sequence[Chapter]) -> list[str]:
    """A few hashes by which a removed book, whose text is gone, is known again."""
    return sorted(hashlib.sha256(paragraph.encode()).hexdigest()[:8] for paragraph in _opening(chapters))[:8]


def is_same_work(removed: Record, new: Record) -> bool:
    has_its_identifier = bool(new.own.identifier) and removed.own.identifier == new.own.identifier
    return has_its_identifier or not set(removed.opening).isdisjoint(new.opening)


def namesakes(records: dict[str, Record], new: Record) -> dict[str, Record]:
    """Those with its title and authors, be they the ones that a user chose or the file's own."""
    return {
        book_id: old
        for book_id, old in records.items()
        if old.kind == new.kind
        and (_same_name(old.details, new.details) or (_same_name(old.own, new.own) and not new.chosen.title))
    }


def earlier_edition(
    shelf: Shelf, candidates: dict[str, Record], new: Record, chapters: Sequence[Chapter]
) -> str | None:
    """Of its namesakes, the one that it updates. Volumes may share an identifier, so their openings count for more."""
    fits = {}
    for book_id, old in candidates.items():
        share = 0.0
        with suppress(Unavailable):
            share = shared_opening(shelf.chapters(book_id, old), chapters)
        fits[book_id] = share > 0, bool(new.own.identifier) and old.own.identifier == new.own.identifier, share
    return max((book_id for book_id, fit in fits.items() if any(fit)), key=fits.__getitem__, default=None)


def check_no_shrinking(book_id: str, old: Record, new: Record) -> None:
    loses_paragraphs = new.paragraphs < old.paragraphs and new.chars < old.chars
    if new.chapters < old.chapters or loses_paragraphs or new.chars < old.chars * (1 - _SHRINK_ALLOWED):
        raise Refused(
            "would_shrink",
            f"It would shrink {book_id} from {old.chapters:,} chapters and {old.chars:,} characters "
            f"to {new.chapters:,} and {new.chars:,}.",
            f"Import it with --replace {book_id} if that is meant, or with --new to keep both.",
        )


def moved_chapters(old: Sequence[Chapter], new: Sequence[Chapter]) -> list[int]:
    """The chapters in which some ref now means other text. Text added at a chapter's end moves nothing."""
    return [
        number
        for number, chapter in enumerate(old, 1)
        if chapter.paragraphs != (new[number - 1].paragraphs[: len(chapter.paragraphs)] if number <= len(new) else ())
    ]


def notes_citing_moved_text(vault: Vault, book_id: str, old: Sequence[Chapter], new: Sequence[Chapter]) -> list[str]:
    def cited(citation: Citation, chapters: Sequence[Chapter]) -> Sequence[str]:
        chapter, first = citation.ref
        return (
            chapters[chapter - 1].paragraphs[first - 1 : citation.last_paragraph]
            if 0 < chapter <= len(chapters)
            else ()
        )

    def has_moved(citation: Citation) -> bool:
        return bool(cited(citation, old)) and cited(citation, old) != cited(citation, new)

    return sorted(
        note.path if note.book == book_id else f"{note.book}/{note.path}"
        for note in Graph(vault, vault.books()).notes()
        if any(
            (each.book or note.book) == book_id and has_moved(each)
            for group in citations_in(note.content)
            for each in group.citations
        )
    )
