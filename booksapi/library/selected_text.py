"""The text of several books as one scope, so that whatever reads one book can read a series."""

from collections.abc import Iterable, Sequence

from booksapi.errors import BadRequest
from booksapi.library.selection import SelectedBook
from booksapi.model import MAX_BOOK_CHARS
from booksapi.search.deadline import Deadline
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter


def check_fits_in_memory(books: Sequence[SelectedBook]) -> None:
    """Refuse to hold more text at once than the largest book has."""
    if (chars := sum(book.chars for book in books)) > MAX_BOOK_CHARS:
        raise BadRequest(
            "selection_too_large",
            f"These {len(books):,} books have {chars:,} characters, and at most {MAX_BOOK_CHARS:,} are read as one.",
            "Name fewer books. search takes any number, and says which have the most hits.",
        )


class SelectedText:
    """Books' texts, one after another. A place in it is known by the index of its stretch."""

    def __init__(
        self,
        scopes: Iterable[tuple[SelectedBook, Scope]],
        deadline: Deadline,
        speaker_filter: SpeakerFilter | None = None,
    ) -> None:
        parts = list(scopes)
        # Two copies of a book share their blocks, so a block does not tell whose it is.
        self.books = [book for book, scope in parts for _ in scope.stretches]  # one for each stretch
        stretches = [stretch for _, scope in parts for stretch in scope.stretches]
        # A scope keeps what has been found in it, so a single one is not made again.
        self.scope = parts[0][1] if len(parts) == 1 else Scope(stretches, deadline, speaker_filter)

    @classmethod
    def of(cls, books: Sequence[SelectedBook], deadline: Deadline) -> "SelectedText":
        """Read all of the books' selected chapters."""
        check_fits_in_memory(books)
        return cls(((book, book.text(deadline)) for book in books), deadline)
