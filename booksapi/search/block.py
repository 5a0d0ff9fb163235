"""Whole chapters of one book as an array of characters, with the positions of each character and word."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.spans import NOWHERE, Positions, Spans
from booksapi.search.vocabulary import Vocabulary
from booksapi.search.voices import Voices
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


class _Character(NamedTuple):
    offset: int
    code: int
    folded: int
    bucket: int


@lru_cache(maxsize=256)
def _described(characters: str) -> Sequence[_Character]:
    codes = codes_of(characters)
    return list(map(_Character, count(), codes.tolist(), fold_table()[codes].tolist(), _bucket_table()[codes].tolist()))


class _CharacterIndex(NamedTuple):
    positions: Positions  # by bucket, then in reading order
    bounds: Sequence[int]
    varied: frozenset[int]  # the buckets that hold more than one character


class Block:
    """The text starts and ends with a chapter break, so that every character has two neighbours."""

    def __init__(self, chapters: Iterable[tuple[int, str]], language: str, voices: Voices | None = None) -> None:
        """Each chapter is its number and its paragraphs joined by PARAGRAPH_BREAK. One without text is left out."""
        texts = {number: text for number, text in chapters if text}
        self.language, self.voices = language, voices
        self.codes = codes_of(CHAPTER_BREAK.join(["", *texts.values(), ""]))
        self.chapter_numbers = np.array(list(texts), dtype=np.int32)
        # Both lists of starts have one more entry: where the next would start.
        self.chapter_starts = np.cumsum([1, *(len(text) + 1 for text in texts.values())], dtype=np.int32)
        breaks = np.flatnonzero((self.codes == ord(PARAGRAPH_BREAK)) | (self.codes == ord(CHAPTER_BREAK)))
        self.paragraph_starts = breaks.astype(np.int32) + 1
        # For one position at a time, where a call into NumPy would cost more than the work.
        self._numbers = list(texts)
        self._chapter_starts: list[int] = self.chapter_starts.tolist()
        self._first_paragraphs = self.paragraph_starts.searchsorted(self.chapter_starts).tolist()
        self._paragraph_starts = self.paragraph_starts.data
        self._index: _CharacterIndex | None = None

    def index_characters(self) -> None:
        """Worth its time for a block that will be searched again."""
        counts = np.bincount(self.codes)
        present = np.flatnonzero(counts)
        own = _bucket_table()[present]
        sizes = np.bincount(own, counts[present], 0x10000).astype(np.int32)
        positions = _bucket_table().take(self.codes).argsort(kind="stable")[sizes[_UNLISTED] :].astype(np.int32)
        sizes[_UNLISTED] = 0
        bounds = array("i", np.concatenate([[0], sizes.cumsum()]).astype(np.int32).tobytes())
        self._index = _CharacterIndex(positions, bounds, frozenset(np.flatnonzero(np.bincount(own) > 1).tolist()))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.codes, self.language)

    @cached_property
    def _buckets(self) -> NDArray[np.uint16]:
        return _bucket_table().take(self.codes)

    @property
    def nbytes(self) -> int:
        return BYTES_PER_CHARACTER * (len(self.codes) + 0x10000) + len(self.paragraph_starts) * (
            33 if self.voices else 4
        )

    def places(self, bucket: int) -> Positions:
        if self._index is None:
            return np.flatnonzero(self._buckets == bucket).astype(np.int32)
        return self._index.positions[self._index.bounds[bucket] : self._index.bounds[bucket + 1]]

    def find_characters(self, characters: str, exact: bool) -> Spans:
        """Every occurrence, overlapping ones too: the places of the rarest character, checked for the others."""
        wanted = _described(characters)
        if index := self._index:
            wanted = sorted(wanted, key=lambda each: index.bounds[each.bucket + 1] - index.bounds[each.bucket])
        starts = self.places(wanted[0].bucket)
        if wanted[0].offset:
            starts = starts - wanted[0].offset
        needs_no_check = not exact and wanted[0].folded <= 0xFFFF
        for each in wanted[needs_no_check:]:
            if not len(starts):
                return NOWHERE
            found = self.codes.take(starts + each.offset, mode="clip")  # beyond either end lies a break
            starts = starts[found == each.code if exact else fold_table().take(found) == each.folded]
        return Spans(starts, starts + len(wanted)) if len(starts) else NOWHERE

    def has_one_form(self, characters: str) -> bool:
        """Whether these characters are known to be written in only one way here."""
        return self._index is not None and self._index.varied.isdisjoint(each.bucket for each in _described(characters))

    def text(self, start: int, end: int) -> str:
        return text_of(self.codes[start:end])

    def paragraphs_at(self, positions: Positions) -> NDArray[np.intp]:
        return self.paragraph_starts.searchsorted(positions, "right") - 1

    def chapters_at(self, positions: Positions) -> NDArray[np.intp]:
        return self.chapter_starts.searchsorted(positions, "right") - 1

    def chapter_round(self, position: int) -> tuple[int, int]:
        """Where the chapter that holds this position starts, and where the next does."""
        following = bisect_right(self._chapter_starts, position)
        return self._chapter_starts[following - 1], self._chapter_starts[following]

    def ref_at(self, position: int) -> Ref:
        chapter = bisect_right(self._chapter_starts, position) - 1
        first, beyond = self._first_paragraphs[chapter : chapter + 2]
        return Ref(self._numbers[chapter], bisect_right(self._paragraph_starts, position, first, beyond) - first)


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
