"""The books that `series:NAME`, `tag:NAME` and `author:NAME` stand for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from booksapi.access import ChosenBooks
from booksapi.errors import BadRequest, NotFound, listed, shown
from booksapi.library.listing import in_order
from booksapi.model import BookInfo
from booksapi.text.characters import UNSPACED, kind_of
from booksapi.text.labels import distinct, label_words, name_key

_GROUP_NAME = re.compile(r"\s*(series|tag|author)\s*[:：](.*)", re.IGNORECASE | re.DOTALL)
_MOST_NEAREST, _LONGEST_COMPARED = 8, 200


def _has_every_word(asked: str, label: str) -> bool:
    """Tell whether each word asked for is one of a label's. In a script without spaces, a part of one will do."""
    words = label_words(label)
    return bool(label_words(asked)) and all(
        any(word in other for other in words) if kind_of(word[0]) == UNSPACED else word in words
        for word in label_words(asked)
    )


class BookGroup(NamedTuple):
    """A series, a tag or an author, as a caller named it."""

    kind: str
    name: str

    @classmethod
    def parse(cls, asked: str) -> "BookGroup | None":
        found = _GROUP_NAME.fullmatch(asked)
        return cls(found[1].lower(), found[2].strip()) if found else None

    def _labels(self, books: Sequence[BookInfo]) -> tuple[str, ...]:
        return distinct(label for book in books for label in book.details.labels(self.kind))

    def _fitting(self, labels: Sequence[str]) -> list[str]:
        """Choose the labels that are meant. Files write one author in many ways, so all that fit are taken."""
        loosely = [label for label in labels if _has_every_word(self.name, label)]
        if self.kind == "author":
            return loosely
        if exactly := [label for label in labels if name_key(label) == name_key(self.name)]:
            return exactly
        # A slash cannot stand in a URL's path, so a name may come without its punctuation.
        alike = [label for label in loosely if label_words(label) == label_words(self.name)]
        fitting = alike or (loosely if self.kind == "series" else [])
        if len(fitting) > 1:
            detail = f"{shown(self.name)} fits several: {listed([f'{self.kind}:{label}' for label in fitting])}."
            raise BadRequest("ambiguous_book", detail, "Send one of those.")
        return fitting

    def chosen_among(self, books: Sequence[BookInfo]) -> ChosenBooks:
        """Name the group by the very labels that these books have."""
        return ChosenBooks(labels=tuple((self.kind, label) for label in self._fitting(self._labels(books))))

    def among(self, books: Sequence[BookInfo]) -> list[BookInfo]:
        """List the group's books by title, with the volumes of a series together and in order."""
        return in_order(filter(self.chosen_among(books).includes, books), "series")

    def not_found(self, books: Sequence[BookInfo]) -> NotFound:
        """Make the error for a group that has no books, which names those most like it."""
        asked = self.name[:_LONGEST_COMPARED]
        matches = process.extract(
            asked, self._labels(books), scorer=fuzz.WRatio, processor=name_key, limit=_MOST_NEAREST
        )
        if matches:
            hint = f"The nearest are {'; '.join(f'{self.kind}:{label}' for label, _, _ in matches)}."
        else:
            hint = "No book has one yet: update_book gives it, as `booksapi edit` does."
        return NotFound("book_not_found", f"No book has the {self.kind} {shown(self.name)}.", hint)
