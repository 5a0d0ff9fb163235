"""The SQL that reads books."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, text

from booksapi.model import BookInfo, ChapterInfo, Details, Paragraph, Probe, Ref

_COLUMNS = """
    key, record_hash, id, title, authors, language, description, series, series_index, tags,
    chapters, chars, warnings, text_hash, kind, source_name, added, is_private, position
"""
_BOOK = text(f"SELECT {_COLUMNS} FROM booksapi.books WHERE id = :id")
_BOOKS = text(f'SELECT {_COLUMNS} FROM booksapi.books ORDER BY id COLLATE "C"')
_SERIES_NAMES = text("SELECT DISTINCT series FROM booksapi.books WHERE series <> ''")
_VOLUMES = text(f'SELECT {_COLUMNS} FROM booksapi.books WHERE series = ANY(:names) ORDER BY id COLLATE "C"')
_IS_FILLED = text("SELECT is_filled FROM booksapi.library")
_CHAPTERS = text("""
    SELECT chapter, title, depth, paragraphs, chars, hash, started, updated FROM booksapi.chapters
    WHERE book = :book ORDER BY chapter
""")
_FROM = text("""
    SELECT chapter, paragraph, text, speaker, time FROM booksapi.paragraphs
    WHERE book = :book AND (chapter, paragraph) >= (:chapter, :paragraph) AND chapter <= :last_chapter
    ORDER BY chapter, paragraph LIMIT :count
""")
_BEFORE = text("""
    SELECT chapter, paragraph, text, speaker, time FROM booksapi.paragraphs
    WHERE book = :book AND (chapter, paragraph) < (:chapter, :paragraph)
    ORDER BY chapter DESC, paragraph DESC LIMIT :count
""")
_TEXTS = text("""
    SELECT chapter, array_to_string(ARRAY(
        SELECT text FROM booksapi.paragraphs WHERE book = :book AND chapter = wanted.chapter ORDER BY paragraph
    ), :separator)
    FROM unnest(CAST(:chapters AS integer[])) AS wanted (chapter)
""")
_VOICES = text("""
    SELECT array_agg(speaker ORDER BY chapter, paragraph), array_agg(coalesce(time, '') ORDER BY chapter, paragraph)
    FROM booksapi.paragraphs WHERE book = :book AND chapter = ANY(:chapters)
""")
# The planner does not price reading a large tsvector, so for a common term it would read them all.
_USE_THE_INDEX = text("SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)")
# A part is proposed only if its Bloom filter has every bit that the probe asks for.
_WITH_PAIRS = """
    SELECT book, array_agg(DISTINCT chapter) FROM booksapi.chapter_parts
    WHERE {} NOT EXISTS (
        SELECT FROM unnest(CAST(:bits AS integer[])) AS bit WHERE get_bit(pairs, bit % bit_length(pairs)) = 0
    )
    GROUP BY book
"""
_CANDIDATES = text(_WITH_PAIRS.format("lexemes @@ CAST(:tsquery AS tsquery) AND"))
_CANDIDATES_BY_PAIRS = text(_WITH_PAIRS.format(""))


class StoredBook(NamedTuple):
    """A book as the database has it."""

    key: int  # of its rows; new each time it is indexed
    info: BookInfo
    record_hash: str


def book_lexeme(key: int) -> str:
    """Give the lexeme that every part of a book has, so that a search in one book skips the others inside the index."""
    return f"#{key}"


def _stored(row: Sequence[Any]) -> StoredBook:
    key, record_hash, book_id, title, authors, language, description, series, series_index, tags, *rest = row
    chapters, chars, warnings, text_hash, kind, source_name, added, is_private, position = rest
    details = Details(title, tuple(authors), language, description, "", series, series_index, tuple(tags))
    ref = Ref(*position) if position else None
    info = BookInfo(
        book_id, details, chapters, chars, tuple(warnings), text_hash, kind, source_name, added, is_private, ref
    )
    return StoredBook(key, info, record_hash)


def book(connection: Connection, book_id: str) -> StoredBook | None:
    row = connection.execute(_BOOK, {"id": book_id}).first()
    return _stored(row) if row else None


def books(connection: Connection) -> list[StoredBook]:
    return [_stored(row) for row in connection.execute(_BOOKS)]


def series_names(connection: Connection) -> list[str]:
    return list(connection.scalars(_SERIES_NAMES))


def volumes(connection: Connection, series: list[str]) -> list[StoredBook]:
    """List the books whose series is written in one of these ways."""
    return [_stored(row) for row in connection.execute(_VOLUMES, {"names": series})]


def is_filled(connection: Connection) -> bool:
    """Tell whether the folder's books have all been indexed once since the tables were made."""
    return bool(connection.scalar(_IS_FILLED))


def chapters(connection: Connection, key: int) -> list[ChapterInfo]:
    return [ChapterInfo(*row) for row in connection.execute(_CHAPTERS, {"book": key})]


def paragraphs_from(connection: Connection, key: int, ref: Ref, count: int, last_chapter: int) -> list[Paragraph]:
    """Read up to `count` paragraphs, starting at the ref and going no further than `last_chapter`."""
    rows = connection.execute(_FROM, {"book": key, "count": count, "last_chapter": last_chapter, **ref._asdict()})
    return [Paragraph(Ref(chapter, paragraph), *rest) for chapter, paragraph, *rest in rows]


def paragraphs_before(connection: Connection, key: int, ref: Ref, count: int) -> list[Paragraph]:
    """Read up to `count` paragraphs before the ref, the nearest first."""
    rows = connection.execute(_BEFORE, {"book": key, "count": count, **ref._asdict()})
    return [Paragraph(Ref(chapter, paragraph), *rest) for chapter, paragraph, *rest in rows]


def _use_the_index(connection: Connection) -> None:
    """Turn sequential scans off, once in each transaction."""
    if connection.in_transaction() and connection.info.get("planned") is connection.get_transaction():
        return
    connection.execute(_USE_THE_INDEX)
    connection.info["planned"] = connection.get_transaction()


def chapter_texts(connection: Connection, key: int, numbers: Sequence[int], separator: str) -> list[tuple[int, str]]:
    """Read these chapters in order, each as its number and its paragraphs joined by the separator."""
    _use_the_index(connection)
    rows = connection.execute(_TEXTS, {"book": key, "chapters": list(numbers), "separator": separator})
    return sorted((number, words) for number, words in rows)


def speakers_and_times(connection: Connection, key: int, numbers: Sequence[int]) -> tuple[list[str], list[str]]:
    """List the speaker of each paragraph in these chapters of a chat archive, and the time of each."""
    speakers, times = connection.execute(_VOICES, {"book": key, "chapters": list(numbers)}).one()
    return speakers, times


def candidates(connection: Connection, probes: Iterable[Probe], key: int | None = None) -> dict[int, set[int]]:
    """Find the chapters that have a part which satisfies any of the probes, by the key of their book."""
    _use_the_index(connection)
    chapters: dict[int, set[int]] = {}
    for probe in probes:
        tsquery, bits = probe if key is None else probe.with_lexeme(book_lexeme(key))
        statement = _CANDIDATES if tsquery else _CANDIDATES_BY_PAIRS
        for book_key, numbers in connection.execute(statement, {"tsquery": tsquery, "bits": list(bits)}):
            chapters.setdefault(book_key, set()).update(numbers)
    return chapters
