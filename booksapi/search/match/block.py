"""Whole chapters of one book as an array of characters, with the positions of each character and word."""

import threading
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.match.spans import NOWHERE, Positions, Spans
from booksapi.search.match.speakers import Speakers
from booksapi.search.match.vocabulary import Vocabulary
from booksapi.text.characters import (
    CHAPTER_BREAK,
    PARAGRAPH_BREAK,
    SYMBOL,
    Codes,
    codes_of,
    fold_table,
    kind_table,
    text_of,
)

_UNLISTED = 0
_SLICE = 1 << 18
_FEW = 200
# Indexing a block takes about as long as this many passes over it.
_SCANS_BEFORE_INDEXING = 60
_indexing = threading.Lock()  # one block at a time, for the memory


def block_bytes(chars: int, paragraphs: int, has_voices: bool) -> int:
    """A character has its code and its entry in the index. A word's vocabulary takes about as much for each letter."""
    return 10 * (chars + 0x10000) + paragraphs * (43 if has_voices else 14)


@cache
def _bucket_table() -> NDArray[np.uint16]:
    """Folded characters in 16 bits, which NumPy sorts in linear time. Rare ones share the surrogates' numbers."""
    folded = fold_table()
    buckets = np.where(folded > 0xFFFF, 0xD800 + folded % 0x800, folded).astype(np.uint16)
    buckets[kind_table() < SYMBOL] = _UNLISTED
    return buckets


def _slices(size: int) -> list[slice]:
    """NumPy widens an array of indices to 64 bits. In slices, that copy stays small and in the processor's cache."""
    return [slice(start, start + _SLICE) for start in range(0, size, _SLICE)]


def _buckets_of(codes: Codes) -> NDArray[np.uint16]:
    buckets = np.empty(len(codes), dtype=np.uint16)
    for part in _slices(len(codes)):
        _bucket_table().take(codes[part], out=buckets[part], mode="clip")
    return buckets


def _by_bucket(buckets: NDArray[np.uint16], sizes: NDArray[np.int32]) -> tuple[Positions, NDArray[np.uint16]]:
    """The listed positions in order of their buckets, and the bucket after each. One sort would take 16 bytes each."""
    positions, followers = np.empty(sizes.sum(), dtype=np.int32), np.empty(sizes.sum(), dtype=np.uint16)
    free = sizes.cumsum() - sizes
    for part in _slices(len(buckets)):
        counts = np.bincount(buckets[part], minlength=len(sizes))
        order = buckets[part].argsort(kind="stable")[counts[_UNLISTED] :] + part.start
        counts[_UNLISTED] = 0
        places = np.repeat(free - (counts.cumsum() - counts), counts) + np.arange(len(order))
        positions[places], followers[places] = order, buckets[1:].take(order)
        free += counts
    return positions, followers


class _Character(NamedTuple):
    offset: int
    code: int
    folded: int
    bucket: int


@lru_cache(maxsize=256)
def _described(characters: str) -> Sequence[_Character]:
    folded, buckets = fold_table().data, _bucket_table().data
    return [_Character(at, code, folded[code], buckets[code]) for at, code in enumerate(map(ord, characters))]


class _CharacterIndex(NamedTuple):
    positions: Positions  # by bucket, then in reading order
    followers: NDArray[np.uint16]  # the bucket after each position, which saves looking all over the text for it
    bounds: Sequence[int]
    varied: frozenset[int]  # the buckets that hold more than one character
    # A bit for each character that starts a paragraph, and for each 64 bits, the paragraph that they begin in.
    paragraph_bits: NDArray[np.uint64]
    paragraphs_before: NDArray[np.intp]


class Block:
    """The text starts and ends with a chapter break, so that every character has two neighbours."""

    def __init__(self, chapters: Iterable[tuple[int, str]], language: str, voices: Speakers | None = None) -> None:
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
        self._scans = 0

    def index_characters(self) -> None:
        """Worth its time for a block that will be searched again."""
        with _indexing:
            self._index = self._index or self._character_index()
        vars(self).pop("_buckets", None)

    def _character_index(self) -> _CharacterIndex:
        self.codes = self.codes.copy()  # NumPy asks for huge pages, which make scattered reads far quicker
        counts = np.zeros(int(self.codes.max()) + 1, dtype=np.intp)
        for part in _slices(len(self.codes)):
            counts += np.bincount(self.codes[part], minlength=len(counts))
        present = np.flatnonzero(counts)
        own = _bucket_table()[present]
        sizes = np.bincount(own, counts[present], 0x10000).astype(np.int32)
        sizes[_UNLISTED] = 0
        positions, followers = _by_bucket(self._buckets, sizes)
        bounds = array("i", np.concatenate([[0], sizes.cumsum()]).astype(np.int32).tobytes())
        varied = frozenset(np.flatnonzero(np.bincount(own) > 1).tolist())
        is_start = np.zeros(64 * (len(self.codes) // 64 + 1), dtype=bool)
        is_start[self.paragraph_starts] = True
        bits = np.packbits(is_start, bitorder="little").view(np.uint64)
        tallies = np.bitwise_count(bits).astype(np.intp)
        return _CharacterIndex(positions, followers, bounds, varied, bits, tallies.cumsum() - tallies - 1)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.codes, self.language)

    @cached_property
    def _buckets(self) -> NDArray[np.uint16]:
        return _buckets_of(self.codes)

    @property
    def nbytes(self) -> int:
        return block_bytes(
            len(self.codes) - len(self.paragraph_starts), len(self.paragraph_starts) - 1, bool(self.voices)
        )

    def _candidates(self, wanted: Sequence[_Character]) -> tuple[Positions, set[int]]:
        """Where the characters may start, and the offsets of those that are known to be in the right bucket there."""
        if self._index is None and self._scans >= _SCANS_BEFORE_INDEXING:
            self.index_characters()
        if (index := self._index) is None:
            self._scans += 1
            return (self._buckets == wanted[0].bucket).nonzero()[0].astype(np.int32), {0}
        bounds = index.bounds
        anchor = min(wanted[:-1] or wanted, key=lambda each: bounds[each.bucket + 1] - bounds[each.bucket])
        listed = slice(bounds[anchor.bucket], bounds[anchor.bucket + 1])
        if len(wanted) == 1:
            return index.positions[listed], {0}
        starts = index.positions[listed][index.followers[listed] == wanted[anchor.offset + 1].bucket]
        return starts - anchor.offset if anchor.offset else starts, {anchor.offset, anchor.offset + 1}

    def find_characters(self, characters: str, exact: bool) -> Spans:
        """Every occurrence, overlapping ones too."""
        wanted = _described(characters)
        starts, known = self._candidates(wanted)
        for each in wanted:
            if not len(starts):
                return NOWHERE
            if exact or each.offset not in known or each.folded > 0xFFFF:
                found = self.codes.take(starts + each.offset, mode="clip")  # beyond either end lies a break
                starts = starts[found == each.code if exact else fold_table().take(found) == each.folded]
        return Spans(starts, starts + len(wanted))

    def has_one_form(self, characters: str) -> bool:
        """Whether these characters are known to be written in only one way here."""
        return self._index is not None and self._index.varied.isdisjoint(each.bucket for each in _described(characters))

    def text(self, start: int, end: int) -> str:
        return text_of(self.codes[start:end])

    def paragraphs_at(self, positions: Positions) -> NDArray[np.intp]:
        if self._index is None or len(positions) < _FEW:
            return self.paragraph_starts.searchsorted(positions, "right") - 1
        words, bits = positions >> 6, (positions & 63).astype(np.uint64)
        started = self._index.paragraph_bits.take(words) << (np.uint64(63) - bits)
        return self._index.paragraphs_before.take(words) + np.bitwise_count(started)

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
