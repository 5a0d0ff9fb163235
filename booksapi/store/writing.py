"""The SQL that puts books in and takes them out."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, cast

import psycopg
from sqlalchemy import Connection, text

from booksapi.model import BookInfo, Chapter
from booksapi.store.reading import book_lexeme

_VERSIONS = text("SELECT id, record_hash, index_version FROM booksapi.books WHERE id = coalesce(:id, id)")
_INSERT = text("""
    INSERT INTO booksapi.books
        (id, title, authors, language, description, chapters, chars, warnings, text_hash, record_hash, index_version)
    VALUES (:id, :title, :authors, :language, :description, :chapters, :chars, :warnings, :text_hash,
        :record_hash, :index_version)
    RETURNING key
""")
_DELETE = text("DELETE FROM booksapi.books WHERE id = :id RETURNING key")
_DELETE_TEXT = [
    text(f"DELETE FROM booksapi.{table} WHERE book = :key") for table in ("chapters", "paragraphs", "chapter_parts")
]
_LOAD_IN_BULK = text("SELECT set_config('gin_pending_list_limit', '64MB', true), set_config('work_mem', '96MB', true)")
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


def insert_book(
    connection: Connection,
    info: BookInfo,
    version: Version,
    chapters: Sequence[Chapter],
    tsvectors: Callable[[Chapter], Iterable[str]],
) -> None:
    lists = {"authors": list(info.details.authors), "warnings": list(info.warnings)}
    key = connection.execute(_INSERT, vars(info.details) | vars(info) | version._asdict() | lists).scalar_one()
    connection.execute(_LOAD_IN_BULK)
    numbered = list(enumerate(chapters, 1))
    _copy(connection, "chapters", ((key, n, c.title, c.depth, len(c.paragraphs), c.chars) for n, c in numbered))
    _copy(connection, "paragraphs", ((key, n, *row) for n, c in numbered for row in enumerate(c.paragraphs, 1)))
    own = book_lexeme(key)
    parts = ((key, n, part, f"{own} {lexemes}") for n, c in numbered for part, lexemes in enumerate(tsvectors(c)))
    _copy(connection, "chapter_parts", parts)


def settle_index(connection: Connection) -> None:
    """Move new entries into the index proper: every search reads all of those that are still pending."""
    connection.execute(_FLUSH)
