"""One family of errors. Each has a stable code, says what is wrong, and says what to do instead."""

from collections.abc import Sequence


class BooksApiError(Exception):
    status = 500

    def __init__(self, code: str, detail: str, hint: str) -> None:
        super().__init__(code, detail, hint)
        self.code, self.detail, self.hint = code, detail, hint

    def __str__(self) -> str:
        return f"{self.detail} {self.hint}"


class BadRequest(BooksApiError):
    status = 400


class Unauthorized(BooksApiError):
    status = 401


class Forbidden(BooksApiError):
    status = 403


class NotFound(BooksApiError):
    status = 404


class WrongMethod(BooksApiError):
    status = 405


class Conflict(BooksApiError):
    status = 409


class TooLarge(BooksApiError):
    status = 413


class Refused(BooksApiError):
    """A file that cannot become a book."""

    status = 422


class TooManyCalls(BooksApiError):
    status = 429


class Unavailable(BooksApiError):
    """The library folder or the database cannot be used just now."""

    status = 503


def shown(value: object, most: int = 80) -> str:
    """Write a caller's value as an error quotes it: short, and with unprintable characters escaped."""
    text = str(value)
    return repr(text if len(text) <= most else text[:most] + "…")


def listed(items: Sequence[str], most: int = 10) -> str:
    """Join the first few items, and say how many more there are."""
    rest = f", and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def counted(count: int, noun: str) -> str:
    """Write a number with its noun, in the singular or the plural."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
