"""Whole chapters of one book as an array of characters, with the positions of each character and word."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.spans import NOWHERE, Positions, Spans
from booksapi.search.vocabulary import Vocabulary
from booksapi.text.characters import (
    CHAPTER_BREAK,
    PARAGRAPH_BREAK,
    SYMBOL,
    codes_of,
    fold_table,
    kind_table,
    text_of,
)

# Its code and its position in the index. A word and its vocabulary take about as much for each letter.
BYTES_PER_CHARACTER = 8
_UNLISTED = 0


@cache
def _bucket_table() -> NDArray[np.uint16]:
    """Folded characters in 16 bits, which NumPy sorts in linear time. Rare ones share the surrogates' numbers."""
    folded = fold_table()
    buckets = np.where(folded > 0xFFFF, 0xD800 + folded % 0x800, folded).astype(np.uint16)
    buckets[kind_table() < SYMBOL] = _UNLISTED
    return buckets


class _CharacterIndex(NamedTuple):
    positions: Positions  # by bucket, then in reading order
    bounds: NDArray[np.int64]


class Block:
    """The text starts and ends with a chapter break, so that every character has two neighbours."""

    def __init__(self, chapters: Iterable[tuple[int, str]], language: str) -> None:
        """Each chapter is its number and its paragraphs joined by PARAGRAPH_BREAK. One without text is left out."""
        texts = {number: text for number, text in chapters if text}
        self.language = language
        self.codes = codes_of(CHAPTER_BREAK.join(["", *texts.values(), ""]))
        self.chapter_numbers = np.array(list(texts), dtype=np.int32)
        # Both lists of starts have one more entry: where the next would start.
        self.chapter_starts = np.cumsum([1, *(len(text) + 1 for text in texts.values())], dtype=np.int32)
        breaks = np.flatnonzero((self.codes == ord(PARAGRAPH_BREAK)) | (self.codes == ord(CHAPTER_BREAK)))
        self.paragraph_starts = breaks.astype(np.int32) + 1
        self._first_paragraphs = self.paragraph_starts.searchsorted(self.chapter_starts)
        self._index: _CharacterIndex | None = None

    def index_characters(self) -> None:
        """Worth its time for a block that will be searched again."""
        buckets = _bucket_table()[self.codes]
        sizes = np.bincount(buckets, minlength=0x10000)
        positions = buckets.argsort(kind="stable")[sizes[_UNLISTED] :].astype(np.int32)
        sizes[_UNLISTED] = 0
        self._index = _CharacterIndex(positions, np.concatenate([[0], sizes.cumsum()]))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.codes, self.language)

    @cached_property
    def _buckets(self) -> NDArray[np.uint16]:
        return _bucket_table()[self.codes]

    @property
    def nbytes(self) -> int:
        return BYTES_PER_CHARACTER * (len(self.codes) + 0x10000) + self.paragraph_starts.nbytes

    def places(self, bucket: int) -> Positions:
        if self._index is None:
            return np.flatnonzero(self._buckets == bucket).astype(np.int32)
        return self._index.positions[self._index.bounds[bucket] : self._index.bounds[bucket + 1]]

    def find_characters(self, characters: str, exact: bool) -> Spans:
        """Every occurrence, overlapping ones too: the places of the rarest character, checked for the others."""
        wanted = codes_of(characters)
        buckets = _bucket_table()[wanted].tolist()
        order = list(range(len(wanted)))
        if index := self._index:
            order.sort(key=lambda offset: index.bounds[buckets[offset] + 1] - index.bounds[buckets[offset]])
        starts = self.places(buckets[order[0]]) - np.int32(order[0])
        folds = fold_table()
        needs_no_check = not exact and int(folds[wanted[order[0]]]) <= 0xFFFF
        for offset in order[needs_no_check:]:
            if not len(starts):
                return NOWHERE
            found = self.codes.take(starts + offset, mode="clip")  # beyond either end lies a break
            starts = starts[found == wanted[offset] if exact else folds.take(found) == folds[wanted[offset]]]
        return Spans(starts, starts + np.int32(len(wanted)))

    def text(self, start: int, end: int) -> str:
        return text_of(self.codes[start:end])

    def paragraphs_at(self, positions: Positions) -> NDArray[np.intp]:
        return self.paragraph_starts.searchsorted(positions, "right") - 1

    def chapters_at(self, positions: Positions) -> NDArray[np.intp]:
        return self.chapter_starts.searchsorted(positions, "right") - 1

    def refs_at(self, positions: Positions) -> list[Ref]:
        chapters = self.chapters_at(positions)
        paragraphs = self.paragraphs_at(positions) - self._first_paragraphs[chapters] + 1
        return list(map(Ref, self.chapter_numbers[chapters].tolist(), paragraphs.tolist()))


class Stretch(NamedTuple):
    """The part of a block that a search may look at."""

    block: Block
    start: int
    end: int

    @classmethod
    def of(cls, block: Block, chapters: range | None = None) -> "Stretch":
        if chapters is None:
            return cls(block, 1, len(block.codes))
        start, end = block.chapter_starts[block.chapter_numbers.searchsorted([chapters.start, chapters.stop])]
        return cls(block, int(start), int(end))

    def inside(self, positions: Positions) -> slice:
        """Which of these sorted positions lie here."""
        if self.start == 1 and self.end == len(self.block.codes):
            return slice(None)
        return slice(*positions.searchsorted(np.array([self.start, self.end], dtype=np.int32)))
