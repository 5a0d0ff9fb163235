"""How much text one book may hold, and the refusal of more."""

from booksapi.errors import Refused
from booksapi.model import MAX_BOOK_CHARS

MAX_BOOK_LINES = 5_000_000


def too_long() -> Refused:
    """Make the error for a book that has too many characters or lines."""
    return Refused(
        "book_too_long",
        f"The text is over the limit for one book: {MAX_BOOK_CHARS:,} characters, in {MAX_BOOK_LINES:,} lines.",
        "Split it into volumes.",
    )
