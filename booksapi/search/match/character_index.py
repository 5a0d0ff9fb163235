"""The positions of each character of a block, so that a search need not scan its text.

Characters are listed by bucket: their folded code in 16 bits, which NumPy sorts in linear time.
"""

from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.spans import Positions
from booksapi.text.characters import SYMBOL, UNSPACED, Codes, fold_table, kind_table

Buckets = NDArray[np.uint16]

BUCKETS = 0x10000
# Spaces, breaks and the letters of words go here, and are not listed: the vocabulary finds words.
_UNLISTED = 0
# No text holds a surrogate, so the characters whose codes pass 16 bits share the surrogates' numbers.
_FIRST_SURROGATE, _SURROGATES = 0xD800, 0x800
_SLICE_CHARS = 1 << 18


@cache
def _bucket_table() -> Buckets:
    folded = fold_table()
    buckets = np.where(folded >= BUCKETS, _FIRST_SURROGATE + folded % _SURROGATES, folded).astype(np.uint16)
    buckets[~np.isin(kind_table(), (SYMBOL, UNSPACED))] = _UNLISTED
    return buckets


def _slices(size: int) -> list[slice]:
    """Cut a text into slices. NumPy widens indices to 64 bits, and for a slice that copy fits the processor's cache."""
    return [slice(start, start + _SLICE_CHARS) for start in range(0, size, _SLICE_CHARS)]


def buckets_of(codes: Codes) -> Buckets:
    """Look up the bucket of each character."""
    buckets = np.empty(len(codes), dtype=np.uint16)
    for part in _slices(len(codes)):
        _bucket_table().take(codes[part], out=buckets[part], mode="clip")
    return buckets


class SoughtCharacter(NamedTuple):
    """One character of a string that is being looked for."""

    offset: int
    code: int
    folded: int
    bucket: int


@lru_cache(maxsize=256)
def sought_characters(text: str) -> Sequence[SoughtCharacter]:
    """Look up what a search needs to know of each character of the text."""
    folded, buckets = fold_table().data, _bucket_table().data
    return [SoughtCharacter(at, code, folded[code], buckets[code]) for at, code in enumerate(map(ord, text))]


def _sorted_by_bucket(buckets: Buckets, sizes: NDArray[np.int32]) -> tuple[Positions, Buckets]:
    """Sort the listed positions by bucket, and give the bucket of the character after each.

    It works a slice at a time, since one sort of the whole would take 16 bytes for each character.
    """
    positions, followers = np.empty(sizes.sum(), dtype=np.int32), np.empty(sizes.sum(), dtype=np.uint16)
    next_free = sizes.cumsum() - sizes
    for part in _slices(len(buckets)):
        counts = np.bincount(buckets[part], minlength=len(sizes))
        listed = buckets[part].argsort(kind="stable")[counts[_UNLISTED] :] + part.start
        counts[_UNLISTED] = 0
        first_in_slice = counts.cumsum() - counts
        slots = np.repeat(next_free - first_in_slice, counts) + np.arange(len(listed))
        positions[slots] = listed
        followers[slots] = buckets[1:].take(listed)
        next_free += counts
    return positions, followers


def _count_codes(codes: Codes) -> NDArray[np.intp]:
    counts = np.zeros(int(codes.max()) + 1, dtype=np.intp)
    for part in _slices(len(codes)):
        counts += np.bincount(codes[part], minlength=len(counts))
    return counts


class CharacterIndex:
    """Says where a string may start in a block, and in which paragraph a position lies."""

    def __init__(self, codes: Codes, buckets: Buckets, paragraph_starts: Positions) -> None:
        counts = _count_codes(codes)
        present = np.flatnonzero(counts)
        present_buckets = _bucket_table()[present]
        sizes = np.bincount(present_buckets, counts[present], BUCKETS).astype(np.int32)
        sizes[_UNLISTED] = 0
        # Keeping the bucket after each position saves looking all over the text for it.
        self._positions, self._followers = _sorted_by_bucket(buckets, sizes)
        # The positions of bucket n are those from _bounds[n] up to _bounds[n + 1], in reading order.
        self._bounds = array("i", np.concatenate([[0], sizes.cumsum()]).astype(np.int32).tobytes())
        self._buckets_of_several_forms = frozenset(np.flatnonzero(np.bincount(present_buckets) > 1).tolist())

        # A bit for each character that starts a paragraph, and for each 64 bits, the paragraph that they begin in.
        is_start = np.zeros(64 * (len(codes) // 64 + 1), dtype=bool)
        is_start[paragraph_starts] = True
        self._paragraph_bits = np.packbits(is_start, bitorder="little").view(np.uint64)
        starts_in_group = np.bitwise_count(self._paragraph_bits).astype(np.intp)
        self._paragraphs_before = starts_in_group.cumsum() - starts_in_group - 1

    def candidates(self, sought: Sequence[SoughtCharacter]) -> tuple[Positions, set[int]]:
        """Find where the string may start, and the offsets of its characters whose buckets are known to be right."""
        bounds = self._bounds
        # The last character has no follower to check, so it is used only if it is alone.
        rarest = min(sought[:-1] or sought, key=lambda each: bounds[each.bucket + 1] - bounds[each.bucket])
        listed = slice(bounds[rarest.bucket], bounds[rarest.bucket + 1])
        if len(sought) == 1:
            return self._positions[listed], {0}
        follower = sought[rarest.offset + 1]
        starts = self._positions[listed][self._followers[listed] == follower.bucket]
        if rarest.offset:
            starts -= rarest.offset
        return starts, {rarest.offset, follower.offset}

    def has_one_form(self, sought: Sequence[SoughtCharacter]) -> bool:
        """Tell whether each of these characters is written in only one way in the block."""
        return self._buckets_of_several_forms.isdisjoint(character.bucket for character in sought)

    def paragraphs_at(self, positions: Positions) -> NDArray[np.intp]:
        """Give the index of each position's paragraph, by counting the paragraphs that start at or before it."""
        groups, bits = positions >> 6, (positions & 63).astype(np.uint64)
        started = self._paragraph_bits.take(groups) << (np.uint64(63) - bits)
        paragraphs: NDArray[np.intp] = self._paragraphs_before.take(groups) + np.bitwise_count(started)
        return paragraphs
