"""Telling a new edition of a stored book from a new book with the same title and authors."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from booksapi.errors import Refused, Unavailable, counted
from booksapi.model import Chapter, Details
from booksapi.storage.folder.records import Record, read_text
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.folder.structure import read_structure
from booksapi.text.characters import fold

_OPENING_CHARS = 20_000
_SHARE_OF_OPENING, _SHARE_OF_TEXT = 0.6, 0.9
_OPENING_MARKS, _DIGITS_OF_A_MARK = 8, 8
# Mending a few misprints may shorten a book by this much.
_SHRINK_ALLOWED = 0.01


class Resemblance(NamedTuple):
    """How a file resembles a stored book of its title and authors. The greater of two is the closer."""

    is_update: bool
    has_opening: bool  # comes before the identifier, which the volumes of a work may share
    has_identifier: bool
    share_of_text: float
    book_id: str


def _same_name(one: Details, other: Details) -> bool:
    if len(one.title) != len(other.title):  # spares folding the titles of a large library
        return False
    return fold(one.title) == fold(other.title) and set(map(fold, one.authors)) == set(map(fold, other.authors))


def _namesakes(records: dict[str, Record], new: Record) -> dict[str, Record]:
    """Keep the records with its title and authors, be they the ones that a user chose or the file's."""
    return {
        book_id: old
        for book_id, old in records.items()
        if old.kind == new.kind
        and (_same_name(old.details, new.details) or (_same_name(old.own, new.own) and not new.chosen.title))
    }


def _paragraphs(chapters: Iterable[Chapter]) -> Iterator[str]:
    return (paragraph for chapter in chapters for paragraph in chapter.paragraphs)


def _opening(chapters: Iterable[Chapter]) -> set[str]:
    paragraphs, chars = set(), 0
    for paragraph in _paragraphs(chapters):
        paragraphs.add(paragraph)
        chars += len(paragraph)
        if chars >= _OPENING_CHARS:
            break
    return paragraphs


def _share(paragraphs: set[str], found_in: set[str]) -> float:
    """Give the share of these paragraphs' text that is found among the others."""
    return sum(map(len, paragraphs & found_in)) / max(1, sum(map(len, paragraphs)))


def _has_identifier(old: Record, new: Record) -> bool:
    return bool(new.own.identifier) and old.own.identifier == new.own.identifier


def _documents_of(folder: Path, record: Record) -> set[str]:
    """Name the documents of a book that is a folder. Any other has none."""
    structure = read_structure(folder, record) or []
    return {landmark.file for chapter in structure for landmark in chapter.landmarks if landmark.file}


def _resemblance(
    shelf: Shelf, book_id: str, old: Record, new: Record, chapters: Sequence[Chapter], is_volume: bool
) -> Resemblance:
    try:
        old_chapters = shelf.chapters(book_id, old)
    except Unavailable:  # a book whose text is damaged is still known by its identifier
        old_chapters = []
    new_text, old_opening = set(_paragraphs(chapters)), _opening(old_chapters)
    # A folder may have gained a file before its first, and a file that was cut short has only a part of the opening.
    has_opening = max(_share(old_opening, new_text), _share(_opening(chapters), old_opening)) >= _SHARE_OF_OPENING
    old_text = set(_paragraphs(old_chapters))
    share_of_text = _share(old_text, new_text)
    if not has_opening and _documents_of(shelf.folder_of(book_id), old):  # a folder may lose its first file, too
        has_opening = max(share_of_text, _share(new_text, old_text)) >= _SHARE_OF_OPENING
    is_update = (
        (_has_identifier(old, new) and (has_opening or not is_volume))
        or (old.source_name == new.source_name and has_opening)
        or (share_of_text >= _SHARE_OF_TEXT and new.chapters > old.chapters)
    )
    return Resemblance(is_update, has_opening, _has_identifier(old, new), share_of_text, book_id)


def closest_namesake(shelf: Shelf, new: Record, staged: Path, is_volume: bool) -> Resemblance | None:
    """Find the stored book of the same title and authors that a file, split into a staging folder, is most like.

    A file that is known to be a volume of a series is no update for its identifier alone.
    """
    if not (namesakes := _namesakes(shelf.records(), new)):
        return None
    chapters = read_text(staged, new)
    return max(_resemblance(shelf, book_id, old, new, chapters, is_volume) for book_id, old in namesakes.items())


def opening_marks(chapters: Sequence[Chapter]) -> list[str]:
    """Make a few hashes by which a removed book, whose text is gone, is known again."""
    hashes = (hashlib.sha256(paragraph.encode()).hexdigest()[:_DIGITS_OF_A_MARK] for paragraph in _opening(chapters))
    return sorted(hashes)[:_OPENING_MARKS]


def removed_book_like(shelf: Shelf, new: Record) -> str | None:
    """Find the id of the removed book that a file brings back, and whose notes it is to have."""
    removed = shelf.records(removed=True)
    same_file = [book_id for book_id, old in removed.items() if old.source_hash == new.source_hash]
    same_work = [
        book_id
        for book_id, old in _namesakes(removed, new).items()
        if _has_identifier(old, new) or not set(old.opening).isdisjoint(new.opening)
    ]
    return next(iter(same_file + same_work), None)


def check_no_shrinking(shelf: Shelf, book_id: str, new: Record, staged: Path) -> None:
    """Refuse an update with less text, which is more often a download that was cut off than what the user means.

    A folder's documents are edited and deleted every day, so it may shrink unless it loses most of them.
    """
    if not (old := shelf.record(book_id)):
        return
    remedy = f"Import it with --replace {book_id} if that is meant, or with --new to keep both."
    had, has = len(_documents_of(shelf.folder_of(book_id), old)), len(_documents_of(staged, new))
    if had and has:
        if has < had / 2 and new.chars < old.chars:
            raise Refused("would_shrink", f"It would shrink {book_id} from {had:,} documents to {has:,}.", remedy)
        return
    has_fewer_parts = new.chapters < old.chapters or new.paragraphs < old.paragraphs
    least_chars = old.chars if has_fewer_parts else old.chars * (1 - _SHRINK_ALLOWED)
    if new.chars < least_chars:
        raise Refused(
            "would_shrink",
            f"It would shrink {book_id} from {counted(old.chapters, 'chapter')} and {old.chars:,} characters "
            f"to {new.chapters:,} and {new.chars:,}.",
            remedy,
        )
