"""The SQL that puts books in and takes them out."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple, cast

import psycopg
from sqlalchemy import Connection, text

from booksapi.model import BookInfo, Chapter, IndexedPart
from booksapi.storage.postgres.queries import book_lexeme

_VERSIONS = text("SELECT id, record_hash, index_version FROM booksapi.books WHERE id = coalesce(:id, id)")
_INSERT = text("""
    INSERT INTO booksapi.books
        (id, title, authors, language, description, chapters, chars, warnings, kind, text_hash, record_hash,
        index_version)
    VALUES (:id, :title, :authors, :language, :description, :chapters, :chars, :warnings, :kind, :text_hash,
        :record_hash, :index_version)
    RETURNING key
""")
_DELETE = text("DELETE FROM booksapi.books WHERE id = :id RETURNING key")
_DELETE_TEXT = [
    text(f"DELETE FROM booksapi.{table} WHERE book = :key") for table in ("chapters", "paragraphs", "chapter_parts")
]
_LOAD_IN_BULK = text("SELECT set_config('gin_pending_list_limit', '16MB', true), set_config('work_mem', '96MB', true)")
_FLUSH = text("SELECT gin_clean_pending_list('booksapi.chapter_parts_lexemes')")


class Version(NamedTuple):
    """What a book's rows were made from."""

    record_hash: str
    index_version: str


def versions(connection: Connection, book_id: str | None = None) -> dict[str, Version]:
    return {found: Version(*rest) for found, *rest in connection.execute(_VERSIONS, {"id": book_id})}


def delete_book(connection: Connection, book_id: str) -> None:
    if (key := connection.scalar(_DELETE, {"id": book_id})) is not None:
        for statement in _DELETE_TEXT:
            connection.execute(statement, {"key": key})


def _copy(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    driver = cast(psycopg.Connection, connection.connection.driver_connection)
    with driver.cursor() as cursor, cursor.copy(f"COPY booksapi.{table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _chapter_row(chapter: Chapter) -> tuple[object, ...]:
    times = [message.time for message in chapter.messages if message.time]
    period = min(times, default=None), max(times, default=None)
    return chapter.title, chapter.depth, len(chapter.paragraphs), chapter.chars, chapter.hash, *period


def _paragraph_rows(chapter: Chapter) -> Iterable[tuple[object, ...]]:
    messages = [message for message in chapter.messages for _ in range(message.paragraphs)]
    speakers, times = [each.speaker for each in messages], [each.time or None for each in messages]
    return zip_longest(range(1, len(chapter.paragraphs) + 1), chapter.paragraphs, speakers, times)


def insert_book(
    connection: Connection,
    info: BookInfo,
    version: Version,
    chapters: Sequence[Chapter],
    parts_of: Callable[[Chapter], Iterable[IndexedPart]],
) -> None:
    lists = {"authors": list(info.details.authors), "warnings": list(info.warnings)}
    key = connection.execute(_INSERT, vars(info.details) | vars(info) | version._asdict() | lists).scalar_one()
    connection.execute(_LOAD_IN_BULK)
    numbered = list(enumerate(chapters, 1))
    _copy(connection, "chapters", ((key, n, *_chapter_row(c)) for n, c in numbered))
    _copy(connection, "paragraphs", ((key, n, *row) for n, c in numbered for row in _paragraph_rows(c)))
    own = book_lexeme(key)
    parts = (
        (key, n, part, f"{own} {lexemes}", pairs)
        for n, c in numbered
        for part, (lexemes, pairs) in enumerate(parts_of(c))
    )
    _copy(connection, "chapter_parts", parts)


def settle_index(connection: Connection) -> None:
    """Move new entries into the index proper: every search reads all of those that are still pending."""
    connection.execute(_FLUSH)
