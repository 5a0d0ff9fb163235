"""A Bloom filter of which characters and words follow one another in a part of a chapter.

The index knows each of them alone, which is too little: the characters of most names are in most chapters. Pairs as
lexemes would do, but there are so many that GIN would take longer over them than all the rest of an import.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from booksapi.search.query import Pattern
from booksapi.text.characters import SYMBOL, WORD, Codes, codes_of, fold_table, kind_table
from booksapi.text.words import word_keys

# With the repeats of real text that is about eight bits for each distinct pair, and one false proposal in thirty.
_BITS_PER_PAIR = 6
_SPARE_BYTES = 8  # so that the filter of a very short text is not nearly full
# One odd multiplier for each of a pair's hashes.
_MIXERS = np.array([[0x9E3779B97F4A7C15], [0xC2B2AE3D27D4EB4F], [0xD6E8FEB86659FD93]], dtype=np.uint64)
_MOST_BITS_ASKED = 24


def word_code(key: str) -> int:
    """Give a word a number, so that it can stand in a pair as a character does."""
    return zlib.crc32(key.encode())


def _hashes(tokens: Codes) -> NDArray[np.uint32]:
    """Hash each pair of neighbours three times, into the 31 bits that PostgreSQL's integer holds."""
    pairs = tokens[:-1].astype(np.uint64) << np.uint64(32) | tokens[1:]
    pairs *= _MIXERS[0]
    pairs ^= pairs >> np.uint64(29)
    return (pairs * _MIXERS >> np.uint64(33)).astype(np.uint32).ravel()


def pair_filter(codes: Codes, word_codes: Sequence[int]) -> bytes:
    """Make the filter of a text. `word_codes` has one for each of its words, in order. Spaces do not part a pair."""
    kinds, tokens = kind_table().take(codes), fold_table().take(codes)
    opens_word = kinds == WORD
    opens_word[1:] &= kinds[:-1] != WORD
    tokens[opens_word] = word_codes
    tokens = tokens[opens_word | (kinds >= SYMBOL)]
    size_in_bytes = _SPARE_BYTES + len(tokens) * _BITS_PER_PAIR // 8
    bits = np.zeros(8 * size_in_bytes, dtype=bool)
    bits[_hashes(tokens) % np.uint32(len(bits))] = True
    return np.packbits(bits, bitorder="little").tobytes()  # the order in which PostgreSQL's get_bit counts


def _known_runs(pattern: Pattern) -> Iterator[list[int]]:
    """Yield the pattern's characters and words, broken off at each word that may take several forms."""
    run: list[int] = []
    for piece in pattern.pieces:
        if piece.form == "characters":
            run += fold_table()[codes_of(piece.text)].tolist()
        elif piece.form == "word":
            run += map(word_code, word_keys([piece.text]))
        else:
            yield run
            run = []
    yield run


def pair_bits(pattern: Pattern) -> tuple[int, ...]:
    """List bits that are set, modulo its length, in the filter of any part that holds the pattern."""
    bits = [bit for run in _known_runs(pattern) for bit in _hashes(np.array(run, dtype=np.uint32)).tolist()]
    return tuple(bits[:_MOST_BITS_ASKED])
