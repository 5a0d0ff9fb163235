"""The positions of each character of a block, so that a search need not scan its text.

Characters are listed by bucket: their folded code in 16 bits.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Arrays
from booksapi.search.match.spans import NOWHERE, Positions, changes
from booksapi.text.characters import NARROW_CODES, SYMBOL, UNSPACED, Codes, distinct_codes, fold_table, kind_table

# Spaces, breaks and the letters of words go here, and are not listed: the vocabulary finds words.
_UNLISTED = 0
_SEVERAL = 0  # in place of a code
# No text holds a surrogate, so the characters whose codes pass 16 bits share the surrogates' numbers.
_FIRST_SURROGATE, _SURROGATES = 0xD800, 0x800


@cache
def _bucket_table() -> NDArray[np.uint16]:
    folded = fold_table()
    buckets = np.where(folded >= NARROW_CODES, _FIRST_SURROGATE + folded % _SURROGATES, folded).astype(np.uint16)
    buckets[~np.isin(kind_table(), (SYMBOL, UNSPACED))] = _UNLISTED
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


def character_arrays(codes: Codes) -> Arrays:
    """List the positions of a text's characters, in the arrays that a `CharacterIndex` reads."""
    buckets = _bucket_table()[codes]
    # With the bucket in the high half of each number and the position in the low half, one sort orders both.
    packed = np.flatnonzero(buckets)
    packed |= buckets[packed].astype(np.int64) << 32
    packed.sort()
    positions = packed.astype(np.int32)
    packed >>= 32
    firsts = np.flatnonzero(changes(packed))
    present = packed[firsts].astype(np.uint16)
    distinct = distinct_codes(codes)
    _, examples, forms = np.unique(_bucket_table()[distinct], return_index=True, return_counts=True)
    return {
        "buckets": present,
        # The positions of the nth bucket, in reading order, are those from its bound up to the next.
        "bucket_bounds": np.append(firsts, len(positions)).astype(np.int32),
        # The code of each bucket's characters, if all are alike. The first is of the unlisted, such as the breaks.
        "only_codes": np.where(forms == 1, distinct[examples], _SEVERAL)[1:],
        "positions": positions,
        # Keeping the bucket after each position saves looking all over the text for it.
        "followers": buckets[1:][positions],
    }


class CharacterIndex:
    """Says where a string may start in a block."""

    def __init__(self, arrays: Arrays) -> None:
        self._positions, self._followers = arrays["positions"], arrays["followers"]
        # An array's `data` gives plain integers, which for one at a time is quicker than calling NumPy.
        self._buckets, self._bounds = arrays["buckets"].data, arrays["bucket_bounds"].data
        self._only_codes = arrays["only_codes"].data

    def _number_of(self, character: SoughtCharacter) -> int | None:
        """Give the place of the character's bucket among those that the block has."""
        number = bisect_left(self._buckets, character.bucket)
        return number if number < len(self._buckets) and self._buckets[number] == character.bucket else None

    def candidates(self, sought: Sequence[SoughtCharacter]) -> tuple[Positions, set[int]]:
        """Find where the string may start, and the offsets of its characters whose buckets are known to be right."""
        choices = []
        # The last character has no follower to check, so it is used only if it is alone.
        for character in sought[:-1] or sought:
            if (number := self._number_of(character)) is None:
                return NOWHERE.starts, set()
            first, beyond = self._bounds[number], self._bounds[number + 1]
            choices.append((beyond - first, character.offset, first))
        count, offset, first = min(choices)
        listed = slice(first, first + count)
        if len(sought) == 1:
            return self._positions[listed], {0}
        starts = self._positions[listed][self._followers[listed] == sought[offset + 1].bucket]
        if offset:
            starts -= offset
        return starts, {offset, offset + 1}

    def only_form(self, sought: Sequence[SoughtCharacter]) -> str | None:
        """Give these characters as the block writes them, if it writes each in only one way."""
        form = ""
        for character in sought:
            number = self._number_of(character)
            if number is None or self._only_codes[number] == _SEVERAL:
                return None
            form += chr(self._only_codes[number])
        return form
