"""Choosing among books by their details, putting them in order, and telling apart those that look alike."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from anyascii import anyascii

from booksapi.library.corrections import checked_language
from booksapi.model import BookInfo
from booksapi.text.labels import has_label, label_words, name_key
from booksapi.text.numerals import natural_order

BookOrder = Literal["title", "author", "added", "series"]

_UNKNOWN = "und"  # the language of a book that gives none
_ARTICLE = re.compile(r"^\W*(?:(?:the|an?) +)?")
_BETWEEN_WORDS = re.compile(r"[\s\"'《》,，、:：;]+")
_AFTER_A_SURNAME = re.compile(r"\(.*?\)|,? (?:jr|sr|ii|iii)\.?$")


def _has_words(words_asked: str, described: str) -> bool:
    """Tell whether a text holds each of the words, in any order."""
    return all(word in name_key(described) for word in _BETWEEN_WORDS.split(name_key(words_asked)))


def _searched_text(book: BookInfo) -> str:
    return " ".join([book.details.title, *book.details.authors, book.details.series, book.id])


@dataclass(frozen=True)
class BookFilter:
    """Conditions that a book must all meet. One that is empty is left out."""

    words: str | None = None
    language: str | None = None  # zh stands for zh-Hant too
    tag: str | None = None
    series: str | None = None

    def among(self, books: Iterable[BookInfo]) -> list[BookInfo]:
        language = self.language if self.language in (None, "", _UNKNOWN) else checked_language(self.language or "")
        return [
            book
            for book in books
            if (not self.words or _has_words(self.words, _searched_text(book)))
            and (not language or f"{book.details.language}-".lower().startswith(f"{language}-".lower()))
            and (not self.tag or has_label(self.tag, book.details.tags))
            and (not self.series or has_label(self.series, [book.details.series]))
        ]


def _alphabetical(name: str) -> list[tuple[str, int]]:
    """Sort a name as it would be spelled in Latin letters, without a leading article, and with 2 before 10."""
    return natural_order(_ARTICLE.sub("", anyascii(name).lower()))


def _by_title(book: BookInfo) -> Any:
    return _alphabetical(book.details.title)


def _by_series(book: BookInfo) -> Any:
    """Keep the volumes of a series together and in order. A volume without a number comes after the others."""
    details = book.details
    index = math.inf if details.series_index is None else details.series_index
    return _alphabetical(name_key(details.series) or details.title), name_key(details.series), index, _by_title(book)


def _by_author(book: BookInfo) -> Any:
    """Sort by the first author's surname, which is the last word unless a comma follows it."""
    author = _AFTER_A_SURNAME.sub("", next(iter(book.details.authors), "").lower()).strip()
    surname = author.partition(",")[0] if "," in author else author.rpartition(" ")[2]
    return not author, _alphabetical(surname), sorted(label_words(author)), _by_series(book)


def _newest_first(book: BookInfo) -> Any:
    return -book.added.timestamp() if book.added else 0


_KEYS: dict[BookOrder, Callable[[BookInfo], Any]] = {
    "title": _by_title,
    "author": _by_author,
    "added": _newest_first,
    "series": _by_series,
}


def in_order(books: Iterable[BookInfo], order: BookOrder | None) -> list[BookInfo]:
    """Sort books. Those that tie, and all of them if there is no order, stay as they are."""
    return sorted(books, key=_KEYS[order]) if order else list(books)


def volume_name(book: BookInfo) -> str:
    """Name a book's series with its place in it, as in "Barsetshire 2". It is empty if there is none."""
    details = book.details
    return details.series if details.series_index is None else f"{details.series} {details.series_index:g}"


def _marks(book: BookInfo) -> list[str]:
    return [
        ", ".join(book.details.authors),
        volume_name(book),
        book.details.language,
        book.source_name,
        f"{book.chars:,} characters",
        f"added {book.added:%Y-%m-%d}" if book.added else "",
    ]


def telling_marks(books: Sequence[BookInfo]) -> dict[str, list[str]]:
    """For each book whose title another has too, list by its id the details in which they differ."""
    namesakes = defaultdict(list)
    for book in books:
        namesakes[name_key(book.details.title)].append(book)
    telling = {}
    for group in (group for group in namesakes.values() if len(group) > 1):
        marks = {book.id: _marks(book) for book in group}
        differs = [len(set(column)) > 1 for column in zip(*marks.values(), strict=True)]
        for book_id, book_marks in marks.items():
            telling[book_id] = [
                mark for mark, is_telling in zip(book_marks, differs, strict=True) if mark and is_telling
            ]
    return telling
