"""Whole chapters of one book as an array of characters, with the positions of each character and word."""

import threading
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.match.character_index import (
    BUCKETS,
    Buckets,
    CharacterIndex,
    SoughtCharacter,
    buckets_of,
    sought_characters,
)
from booksapi.search.match.spans import NOWHERE, Positions, Spans
from booksapi.search.match.speakers import Speakers
from booksapi.search.match.vocabulary import Vocabulary
from booksapi.text.characters import CHAPTER_BREAK, PARAGRAPH_BREAK, codes_of, fold_table, text_of

# A character has its code and its entry in the index. A vocabulary takes about as much for each letter of a word.
_BYTES_PER_CHARACTER = 10
_BYTES_PER_PARAGRAPH, _BYTES_PER_CHAT_PARAGRAPH = 14, 43
# For fewer positions than this, a binary search finds their paragraphs sooner than the index does.
_FEW_POSITIONS = 200
# Indexing a block takes about as long as this many passes over it.
_SCANS_BEFORE_INDEXING = 60
_indexing = threading.Lock()  # one block at a time, for the memory


def block_bytes(chars: int, paragraphs: int, has_speakers: bool) -> int:
    """Estimate the memory that a block takes once it is indexed."""
    per_paragraph = _BYTES_PER_CHAT_PARAGRAPH if has_speakers else _BYTES_PER_PARAGRAPH
    return _BYTES_PER_CHARACTER * (chars + BUCKETS) + per_paragraph * paragraphs


class Block:
    """Chapters as one array of characters. It starts and ends with a chapter break, so each has two neighbours."""

    def __init__(self, chapters: Iterable[tuple[int, str]], language: str, speakers: Speakers | None = None) -> None:
        """Each chapter is its number and its paragraphs joined by PARAGRAPH_BREAK. One without text is left out."""
        texts = {number: text for number, text in chapters if text}
        self.language, self.speakers = language, speakers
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
        self._index: CharacterIndex | None = None
        self._scans = 0

    def index_characters(self) -> None:
        """Build the index of characters, which is worth its time for a block that will be searched again."""
        with _indexing:
            if self._index is None:
                self.codes = self.codes.copy()  # NumPy asks for huge pages, which make scattered reads far quicker
                self._index = CharacterIndex(self.codes, self._buckets, self.paragraph_starts)
        vars(self).pop("_buckets", None)  # only scans need them

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.codes, self.language)

    @cached_property
    def _buckets(self) -> Buckets:
        return buckets_of(self.codes)

    @property
    def nbytes(self) -> int:
        chars = len(self.codes) - len(self.paragraph_starts)
        paragraphs = len(self.paragraph_starts) - 1
        return block_bytes(chars, paragraphs, self.speakers is not None)

    def _candidates(self, sought: Sequence[SoughtCharacter]) -> tuple[Positions, set[int]]:
        """Find where the string may start, and the offsets of its characters whose buckets are known to be right."""
        if self._index is None and self._scans >= _SCANS_BEFORE_INDEXING:
            self.index_characters()
        if self._index is not None:
            return self._index.candidates(sought)
        self._scans += 1
        return (self._buckets == sought[0].bucket).nonzero()[0].astype(np.int32), {0}

    def find_characters(self, characters: str, exact: bool) -> Spans:
        """Find every occurrence of the string, overlapping ones too."""
        sought = sought_characters(characters)
        starts, known = self._candidates(sought)
        for character in sought:
            if not len(starts):
                return NOWHERE
            shares_its_bucket = character.folded >= BUCKETS
            if exact or shares_its_bucket or character.offset not in known:
                found = self.codes.take(starts + character.offset, mode="clip")  # beyond either end lies a break
                agrees = found == character.code if exact else fold_table().take(found) == character.folded
                starts = starts[agrees]
        return Spans(starts, starts + len(sought))

    def has_one_form(self, characters: str) -> bool:
        """Tell whether these characters are known to be written in only one way here."""
        return self._index is not None and self._index.has_one_form(sought_characters(characters))

    def text(self, start: int, end: int) -> str:
        return text_of(self.codes[start:end])

    def paragraphs_at(self, positions: Positions) -> NDArray[np.intp]:
        """Give each position's paragraph, as an index into `paragraph_starts`."""
        if self._index is None or len(positions) < _FEW_POSITIONS:
            return self.paragraph_starts.searchsorted(positions, "right") - 1
        return self._index.paragraphs_at(positions)

    def chapters_at(self, positions: Positions) -> NDArray[np.intp]:
        """Give each position's chapter, as an index into `chapter_starts` and `chapter_numbers`."""
        return self.chapter_starts.searchsorted(positions, "right") - 1

    def chapter_bounds(self, position: int) -> tuple[int, int]:
        """Give the start of the chapter that holds this position, and the start of the next."""
        following = bisect_right(self._chapter_starts, position)
        return self._chapter_starts[following - 1], self._chapter_starts[following]

    def paragraph_bounds(self, position: int) -> tuple[int, int]:
        """Give the start and the end of the paragraph that holds this position."""
        following = bisect_right(self._paragraph_starts, position)
        return self._paragraph_starts[following - 1], self._paragraph_starts[following] - 1

    def ref_at(self, position: int) -> Ref:
        """Give the ref of the paragraph that holds this position."""
        chapter = bisect_right(self._chapter_starts, position) - 1
        first, beyond = self._first_paragraphs[chapter : chapter + 2]
        paragraph = bisect_right(self._paragraph_starts, position, first, beyond) - first
        return Ref(self._numbers[chapter], paragraph)


class Stretch(NamedTuple):
    """The part of a block that a search may look at."""

    block: Block
    start: int
    end: int
    is_searched: NDArray[np.bool_] | None = None  # for each of the block's chapters, where some are left out

    @classmethod
    def of(cls, block: Block, chapters: range | None = None) -> "Stretch":
        """Take these chapters of the block, or all of it."""
        if chapters is None:
            return cls(block, 1, len(block.codes))
        indices = block.chapter_numbers.searchsorted([chapters.start, chapters.stop])
        start, end = block.chapter_starts[indices]
        return cls(block, int(start), int(end))

    def limited_to(self, chapters: Collection[int]) -> "Stretch":
        """Leave out all but these chapters, so that a search finds what it would in a block of them alone."""
        is_searched = np.isin(self.block.chapter_numbers, list(chapters))
        return self if is_searched.all() else self._replace(is_searched=is_searched)

    @property
    def chars(self) -> int:
        """How many characters may be looked at, breaks included."""
        if self.is_searched is None:
            return self.end - self.start
        lengths = np.diff(self.block.chapter_starts.clip(self.start, self.end))
        return int(lengths[self.is_searched].sum())

    def inside(self, spans: Spans) -> Spans:
        """Keep the spans that start in the stretch."""
        if self.start > 1 or self.end < len(self.block.codes):
            first, beyond = spans.starts.searchsorted(np.array([self.start, self.end], dtype=np.int32))
            spans = spans.only(slice(first, beyond))
        if self.is_searched is not None:
            spans = spans.only(self.is_searched[self.block.chapters_at(spans.starts)])
        return spans
