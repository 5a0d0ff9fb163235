"""Whole chapters of one book as an array of characters, with the positions of each character and word."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Arrays, Ref
from booksapi.search.match.character_index import CharacterIndex, character_arrays, sought_characters
from booksapi.search.match.spans import NOWHERE, Positions, Spans
from booksapi.search.match.speakers import Speakers
from booksapi.search.match.vocabulary import Vocabulary, word_arrays
from booksapi.text.characters import (
    CHAPTER_BREAK,
    NARROW_CODES,
    PARAGRAPH_BREAK,
    Codes,
    fold_table,
    stored_codes_of,
    text_of,
)

# For fewer positions than this, a binary search finds their paragraphs sooner than counting bits does.
_FEW_POSITIONS = 200
_GROUP_BITS = 64


def _paragraph_arrays(codes: Codes) -> Arrays:
    """List where paragraphs start. For many lookups at once, there is also a bit for each character that starts one."""
    starts = np.flatnonzero((codes == ord(PARAGRAPH_BREAK)) | (codes == ord(CHAPTER_BREAK))).astype(np.int32) + 1
    is_start = np.zeros(_GROUP_BITS * (len(codes) // _GROUP_BITS + 1), dtype=bool)
    is_start[starts] = True
    groups = np.packbits(is_start, bitorder="little").view(np.uint64)
    starts_in_group = np.bitwise_count(groups).astype(np.int32)
    return {
        "paragraph_starts": starts,
        "paragraph_bits": groups,
        "paragraph_at_group": starts_in_group.cumsum(dtype=np.int32) - starts_in_group - 1,
    }


def block_arrays(chapters: Iterable[tuple[int, str]], language: str) -> Arrays:
    """Make the arrays of a block. A chapter is its number and its paragraphs joined by PARAGRAPH_BREAK."""
    texts = {number: text for number, text in chapters if text}
    codes = stored_codes_of(CHAPTER_BREAK.join(["", *texts.values(), ""]))
    return {
        "codes": codes,
        "chapter_numbers": np.array(list(texts), dtype=np.int32),
        "chapter_starts": np.cumsum([1, *(len(text) + 1 for text in texts.values())], dtype=np.int32),
        **_paragraph_arrays(codes),
        **character_arrays(codes),
        **word_arrays(codes, language),
    }


class Block:
    """Chapters as one array of characters. It starts and ends with a chapter break, so each has two neighbours."""

    def __init__(self, arrays: Arrays, language: str) -> None:
        self._arrays, self.language = arrays, language
        self.codes: Codes = arrays["codes"]
        self.chapter_numbers: NDArray[np.int32] = arrays["chapter_numbers"]  # of those that have text
        # Both lists of starts have one more entry: where the next would start.
        self.chapter_starts: Positions = arrays["chapter_starts"]
        self.paragraph_starts: Positions = arrays["paragraph_starts"]
        self.speakers = Speakers.among(arrays)
        self._index = CharacterIndex(arrays)
        self.vocabulary = Vocabulary(arrays, language)
        # An array's `data` gives plain integers, which for one at a time is quicker than calling NumPy.
        self._chapter_starts, self._paragraph_starts = self.chapter_starts.data, self.paragraph_starts.data

    @classmethod
    def of(cls, chapters: Iterable[tuple[int, str]], language: str) -> "Block":
        """Make a block in memory, for a text that is no book's, such as digests or a reply."""
        return cls(block_arrays(chapters, language), language)

    def renumbered(self, chapter_numbers: NDArray[np.int32]) -> "Block":
        """Make a block of the same text, whose refs have these numbers for its chapters."""
        return Block({**self._arrays, "chapter_numbers": chapter_numbers}, self.language)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._arrays.values())

    @cached_property
    def _first_paragraphs(self) -> list[int]:
        return list(self.paragraph_starts.searchsorted(self.chapter_starts).tolist())

    def find_characters(self, characters: str, exact: bool) -> Spans:
        """Find every occurrence of the string, overlapping ones too."""
        sought = sought_characters(characters)
        starts, known = self._index.candidates(sought)
        for character in sought:
            if not len(starts):
                return NOWHERE
            shares_its_bucket = character.folded >= NARROW_CODES
            if exact or shares_its_bucket or character.offset not in known:
                found = self.codes.take(starts + character.offset, mode="clip")  # beyond either end lies a break
                agrees = found == character.code if exact else fold_table().take(found) == character.folded
                starts = starts[agrees]
        return Spans(starts, starts + len(sought))

    def starts_of(self, character: str) -> Positions:
        """Give the positions of one character in any of its forms. Those of most are listed, and need not be read."""
        (sought,) = sought_characters(character)
        if sought.folded >= NARROW_CODES:
            return self.find_characters(character, exact=False).starts
        return self._index.candidates([sought])[0]

    def only_form(self, characters: str) -> str | None:
        """Give these characters as they are written here, if each is written in only one way."""
        return self._index.only_form(sought_characters(characters))

    def text(self, start: int, end: int) -> str:
        return text_of(self.codes[start:end])

    def paragraphs_at(self, positions: Positions) -> NDArray[np.intp]:
        """Give each position's paragraph, as an index into `paragraph_starts`."""
        if len(positions) < _FEW_POSITIONS:
            return self.paragraph_starts.searchsorted(positions, "right") - 1
        groups, bits = positions // _GROUP_BITS, (positions % _GROUP_BITS).astype(np.uint64)
        started_in_group = self._arrays["paragraph_bits"].take(groups) << (np.uint64(_GROUP_BITS - 1) - bits)
        paragraphs = self._arrays["paragraph_at_group"].take(groups) + np.bitwise_count(started_in_group)
        return np.asarray(paragraphs, dtype=np.intp)

    def chapters_at(self, positions: Positions) -> NDArray[np.intp]:
        """Give each position's chapter, as an index into `chapter_starts` and `chapter_numbers`."""
        return self.chapter_starts.searchsorted(positions, "right") - 1

    def chapter_numbers_at(self, positions: Positions) -> NDArray[np.int32]:
        """Give the number of each position's chapter."""
        return self.chapter_numbers[self.chapters_at(positions)]

    def chapter_bounds(self, position: int) -> tuple[int, int]:
        """Give the start of the chapter that holds this position, and the start of the next."""
        following = bisect_right(self._chapter_starts, position)
        return self._chapter_starts[following - 1], self._chapter_starts[following]

    def paragraph_bounds(self, position: int) -> tuple[int, int]:
        """Give the start and the end of the paragraph that holds this position."""
        following = bisect_right(self._paragraph_starts, position)
        return self._paragraph_starts[following - 1], self._paragraph_starts[following] - 1

    def paragraphs_of(self, chapter: int) -> range:
        """Give a chapter's paragraphs, as indices into `paragraph_starts`. It has none if it is not in the block."""
        first, beyond = self.chapter_numbers.searchsorted([chapter, chapter + 1]).tolist()
        return range(self._first_paragraphs[first], self._first_paragraphs[beyond])

    def paragraph(self, index: int) -> str:
        return self.text(self._paragraph_starts[index], self._paragraph_starts[index + 1] - 1)

    def ref_at(self, position: int) -> Ref:
        """Give the ref of the paragraph that holds this position."""
        chapter = bisect_right(self._chapter_starts, position) - 1
        first, beyond = self._first_paragraphs[chapter : chapter + 2]
        paragraph = bisect_right(self._paragraph_starts, position, first, beyond) - first
        return Ref(self.chapter_numbers.data[chapter], paragraph)


class Stretch(NamedTuple):
    """The part of a block that a search may look at."""

    block: Block
    start: int
    end: int

    @classmethod
    def of(cls, block: Block, chapters: range | None = None) -> "Stretch":
        """Take these chapters of the block, or all of it."""
        if chapters is None:
            return cls(block, 1, len(block.codes))
        indices = block.chapter_numbers.searchsorted([chapters.start, chapters.stop])
        start, end = block.chapter_starts[indices]
        return cls(block, int(start), int(end))

    @property
    def chars(self) -> int:
        """How many characters may be looked at, breaks included."""
        return self.end - self.start

    @property
    def is_whole(self) -> bool:
        return self.start == 1 and self.end == len(self.block.codes)

    def count_character(self, character: str) -> int:
        starts = self.block.starts_of(character)
        return self.inside(Spans(starts, starts)).size

    def inside(self, spans: Spans) -> Spans:
        """Keep the spans that start in the stretch."""
        if self.is_whole:
            return spans
        first, beyond = spans.starts.searchsorted(np.array([self.start, self.end], dtype=np.int32))
        return spans.only(slice(first, beyond))
