"""Parameters that several operations share, and the paging of lists."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field

from booksapi.api.registry import Link, Parameters, again
from booksapi.errors import BadRequest, shown
from booksapi.library.book import OpenBook
from booksapi.search.match.speakers import SpeakerFilter

Item = TypeVar("Item")

MAX_WITHIN = 10_000


def _split_list(value: Any) -> Any:
    values = [value] if isinstance(value, str) else value
    if isinstance(values, list) and all(isinstance(item, str) for item in values):
        return [part.strip() for item in values for part in re.split("[,，]", item) if part.strip()]
    return value


BookName = Annotated[str, Field(description="An id, a title, or a part of a title that fits one book.")]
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
    int | str | None, Field(description="The first chapter to look at: a number, or part of a title.")
]
ToChapter = Annotated[int | str | None, Field(description="The spoiler guard: nothing comes from after this chapter.")]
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
MaxChars = Annotated[int, Field(ge=1, le=40_000, description="The most book or note text in one reply.")]
Limit = Annotated[int, Field(ge=1, le=10_000, description="The most entries in one reply.")]
PassageLimit = Annotated[int, Field(ge=1, le=100, description="The most entries in one reply.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="How many entries to skip; next sets it.")]
Since = Annotated[str | None, Field(description="From this date: 2026, 2026-03 or 2026-03-14.")]
Until = Annotated[str | None, Field(description="Up to and including this date.")]
IfRevision = Annotated[
    str | None, Field(description="The revision that you read; the call fails if the note has changed since.")
]
DryRun = Annotated[bool, Field(description="Say what would happen, and change nothing.")]
Reader = Annotated[str | None, Field(description="The page where a person can read a ref: link your citations to it.")]
Speaker = Annotated[
    Literal["user", "assistant", "tool"] | None,
    BeforeValidator(
        lambda name: {"human": "user", "me": "user"}.get(name.lower(), name.lower()) if isinstance(name, str) else name
    ),
    Field(description="In a chat archive: only what this speaker said."),
]
Tags = Annotated[list[str], BeforeValidator(_split_list)]

DEFAULT_MAX_CHARS = 10_000


def span_of(book: OpenBook, from_chapter: int | str | None, to_chapter: int | str | None) -> range:
    return book.outline.span(*(None if end is None else str(end) for end in (from_chapter, to_chapter)))


def _moment(name: str, text: str, is_end: bool) -> datetime:
    try:
        if not (found := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text.strip())):
            moment = datetime.fromisoformat(text.strip())
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        start = datetime(int(found[1]), int(found[2] or 1), int(found[3] or 1), tzinfo=UTC)
        if not is_end:
            return start
        beyond = start + timedelta(days=1 if found[3] else 31 if found[2] else 366)
        return (beyond if found[3] else beyond.replace(day=1)) - timedelta(microseconds=1)
    except (ValueError, OverflowError):
        raise BadRequest(
            "bad_parameter", f"{name} is {shown(text)}, which is no date.", "Send one such as 2026-03-14."
        ) from None


class Period(NamedTuple):
    """In UTC, with both ends included."""

    start: datetime
    end: datetime

    @classmethod
    def of(cls, since: str | None, until: str | None) -> "Period":
        return cls(
            _moment("since", since, is_end=False) if since else datetime.min.replace(tzinfo=UTC),
            _moment("until", until, is_end=True) if until else datetime.max.replace(tzinfo=UTC),
        )

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment <= self.end


def voice_filter(
    book: OpenBook | None, since: str | None, until: str | None, speaker: str | None = None
) -> SpeakerFilter | None:
    if not (since or until or speaker):
        return None
    if book and book.info.kind != "chats":
        raise BadRequest(
            "not_a_chat_archive",
            f"{book.id} is a book, which has no dates or speakers.",
            "Leave out since, until and speaker.",
        )
    start, end = (f"{moment.isoformat(timespec='seconds')[:19]}Z" for moment in Period.of(since, until))
    return SpeakerFilter(speaker, start if since or until else "", end)


def paged(
    operation: str, asked: Parameters, items: Sequence[Item], size_of: Callable[[Item], int]
) -> tuple[Sequence[Item], Link | None]:
    """The page that `offset` and `limit` ask for, kept to `max_chars` or else 40,000 characters; and the next."""
    offset, limit, room = vars(asked)["offset"], vars(asked)["limit"], vars(asked).get("max_chars", 40_000)
    sizes = accumulate(map(size_of, items[offset : offset + limit]))
    beyond = offset + max(1, sum(size <= room for size in sizes))
    return items[offset:beyond], again(operation, asked, offset=beyond) if beyond < len(items) else None
