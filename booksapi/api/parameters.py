"""Parameters that several operations share, and the paging of lists."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from booksapi.api.registry import Link, Parameters, again
from booksapi.model import LARGEST_LIMIT, LARGEST_MAX_CHARS
from booksapi.search.rank.pages import CutBy

Item = TypeVar("Item")

MAX_WITHIN = 10_000
STILL_INDEXING = "The library has more books, which are still being indexed: ask again shortly."
DEFAULT_MAX_CHARS = 10_000


def split_list(value: Any) -> Any:
    """Take a list that was sent as one text with commas."""
    values = [value] if isinstance(value, str) else value
    if isinstance(values, list) and all(isinstance(item, str) for item in values):
        return [part.strip() for item in values for part in re.split("[,，]", item) if part.strip()]
    return value


def _speaker_named(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "user" if value.lower() in ("human", "me") else value.lower()


BookName = Annotated[str, Field(description="An id, a title, or a part of a title that fits one book.")]
BooksName = Annotated[
    str, Field(description="One book's id or title; or several as series:NAME, tag:NAME, author:NAME or id,id.")
]
AnyBooks = Annotated[
    str | None,
    Field(description="An id or a title; series:NAME, tag:NAME, author:NAME or id,id. Without it, the whole library."),
]
NotesBook = Annotated[
    str, Field(description="A book's id or title, or _personal for notes about the user or the whole library.")
]
NotePath = Annotated[str, Field(description="The note's path in the book's memory, such as people/cuff.md.")]
QueryText = Annotated[
    str,
    Field(
        description='Terms that must all be near each other; a|b for either, -a for not, "a phrase", prefix*, @note.'
    ),
]
FromChapter = Annotated[
    int | str | None,
    Field(description="The first chapter to look at: a number, or part of a title; in several books, book-id/chapter."),
]
ToChapter = Annotated[
    int | str | None,
    Field(
        description="The spoiler guard: nothing comes from after this chapter, book-id/chapter, or the stored position."
    ),
]
NotesToChapter = Annotated[
    int | str | None,
    Field(description="The spoiler guard: only notes that cite the book, and nothing after this chapter."),
]
WithinReach = Annotated[
    Annotated[int, Field(ge=0, le=MAX_WITHIN)] | Literal["paragraph", "chapter"] | None,
    Field(
        description=f"What near means: paragraph, chapter, or up to {MAX_WITHIN} characters. Default: 200 in "
        "Chinese, Japanese and Korean books, else 500."
    ),
]
Exact = Annotated[
    bool, Field(description="Turns off inflections and the folding of case, width, accents and Chinese forms.")
]
MaxChars = Annotated[int, Field(ge=1, le=LARGEST_MAX_CHARS, description="The most book or note text in one reply.")]
Limit = Annotated[int, Field(ge=1, le=LARGEST_LIMIT, description="The most entries in one reply.")]
PassageLimit = Annotated[int, Field(ge=1, le=100, description="The most entries in one reply.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="How many entries to skip; next sets it.")]
Since = Annotated[str | None, Field(description="From this date: 2026, 2026-03 or 2026-03-14.")]
Until = Annotated[str | None, Field(description="Up to and including this date.")]
IfRevision = Annotated[
    str | None, Field(description="The revision that you read; the call fails if the note has changed since.")
]
DryRun = Annotated[bool, Field(description="Say what would happen, and change nothing.")]
Reader = Annotated[str | None, Field(description="The page where a person can read a ref: link your citations to it.")]
Withheld = Annotated[str | None, Field(description="Says that the spoiler guard has left out notes, but not which.")]
WhyCut = Annotated[CutBy | None, Field(description="Why there is a next page: limit or max_chars.")]
Speaker = Annotated[
    Literal["user", "assistant", "tool"] | None,
    BeforeValidator(_speaker_named),
    Field(description="In a chat archive: only what this speaker said."),
]
Tags = Annotated[list[str], BeforeValidator(split_list)]


def withheld_notice(has_withheld: bool) -> str | None:
    return "Notes that cite nothing, or a chapter after to_chapter, were left out." if has_withheld else None


def cut_by(rest: Link | None, page_size: int, limit: int) -> CutBy | None:
    """Say what ended a page that both bounds apply to, if it has a next."""
    if rest is None:
        return None
    return "limit" if page_size == limit else "max_chars"


def paged(
    operation: str, asked: Parameters, items: Sequence[Item], size_of: Callable[[Item], int]
) -> tuple[Sequence[Item], Link | None]:
    """Return the page that `offset`, `limit` and any `max_chars` ask for, never empty, and a link to the next."""
    arguments = vars(asked)
    offset, room = arguments["offset"], arguments.get("max_chars", LARGEST_MAX_CHARS)
    sizes = accumulate(map(size_of, items[offset : offset + arguments["limit"]]))
    beyond = offset + max(1, sum(size <= room for size in sizes))
    return items[offset:beyond], again(operation, asked, offset=beyond) if beyond < len(items) else None
