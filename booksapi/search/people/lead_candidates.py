"""Strings and words that look unusually frequent near the hits, by a quick comparison of two samples."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import Spans
from booksapi.search.people.whole_names import trimmed
from booksapi.text.characters import UNSPACED, Codes, fold_table, kind_table
from booksapi.text.common_words import CHINESE, ENGLISH, PARTICLES, SELDOM_FIRST, SELDOM_LAST
from booksapi.text.numerals import CHINESE_NUMERALS
from booksapi.text.words import word_keys, words_in

# Where nearly everything is near the hits, as in a short book or round its hero, frequency has to decide. So no more
# than this share of a term's occurrences is ever expected to be near them by chance.
GREATEST_CHANCE_SHARE = 0.5
# Below 1, so that being unusual near the hits counts for a little more than being frequent there.
FREQUENCY_EXPONENT = 0.85

# The most text that is sampled near the hits and from the whole scope, and the length of the slices that make it up.
_NEAR_CHARS, _BACKGROUND_CHARS, _SLICE_CHARS = 250_000, 600_000, 1000
_MOST_CANDIDATES = 400
_SHORTEST_WORD = 3
# Four characters of 16 bits fill one 64-bit number.
_STRING_LENGTHS, _CHARACTER_BITS = (2, 3, 4), 16
# Stands between slices, so that no string spans two of them.
_GAP = np.zeros(1, dtype=np.uint32)


def _thinned(texts: list[Codes], most_chars: int) -> Codes:
    """Join evenly spaced slices of the texts, about `most_chars` in all."""
    slices = [text[at : at + _SLICE_CHARS] for text in texts for at in range(0, len(text), _SLICE_CHARS)]
    step = max(1, math.ceil(sum(map(len, slices)) / most_chars))
    return np.concatenate([part for kept in slices[::step] for part in (kept, _GAP)])


class TextSamples:
    """A sample of the text near the hits, and one of the whole scope to compare it with."""

    def __init__(self, scope: Scope, areas: list[Spans]) -> None:
        near = [
            stretch.block.codes[start:end]
            for stretch, spans in zip(scope.stretches, areas, strict=True)
            for start, end in spans.pairs()
        ]
        everything = [stretch.block.codes[stretch.start : stretch.end] for stretch in scope.stretches]
        self.near = _thinned(near, _NEAR_CHARS)
        self.background = _thinned(everything, _BACKGROUND_CHARS)
        self._share = sum(map(len, near)) / scope.chars
        self._scale = len(self.near) / len(self.background)
        if self._share >= GREATEST_CHANCE_SHARE:
            self._share = GREATEST_CHANCE_SHARE
            self._scale = min(self._scale, GREATEST_CHANCE_SHARE)

    def scores(self, near: NDArray[np.intp], background: NDArray[np.intp]) -> NDArray[np.float64]:
        """Score terms by their counts in the two samples. One that is near more often than by chance is above zero."""
        expected = np.maximum(background * self._scale, near * self._share)
        return np.asarray(near**FREQUENCY_EXPONENT * np.log(near / expected))


def _packed_strings(codes: Codes) -> Iterator[NDArray[np.uint64]]:
    """For each length, yield the strings of unspaced characters that are so long, packed into numbers and sorted."""
    folded = fold_table()[codes]
    is_letter = (kind_table()[codes] == UNSPACED) & (folded < 1 << _CHARACTER_BITS)
    packed, is_all_letters = folded.astype(np.uint64), is_letter
    for length in _STRING_LENGTHS:
        packed = packed[:-1] << np.uint64(_CHARACTER_BITS) | folded[length - 1 :]
        is_all_letters = is_all_letters[:-1] & is_letter[length - 1 :]
        yield np.sort(packed[is_all_letters])


def _unpacked(packed: int) -> str:
    return packed.to_bytes(8, "big").decode("utf-16-be").lstrip("\0")


def _could_be_a_term(scope: Scope, text: str) -> bool:
    """Rule out numbers, and strings that hold a particle or have a common word or a function character at an edge."""
    is_number = not text.strip(CHINESE_NUMERALS)
    if is_number or text[:2] in CHINESE or text[-2:] in CHINESE or PARTICLES.intersection(text):
        return False
    if text[0] not in SELDOM_FIRST and text[-1] not in SELDOM_LAST:
        return True
    # A longer name with such a character at its edge is found from the rest of it.
    return len(text) == 2 and trimmed(scope, text) == text


def unspaced_candidates(scope: Scope, samples: TextSamples) -> list[str]:
    """List short strings of unspaced characters that may be leads or parts of them, the likeliest first."""
    scores_by_text: dict[str, float] = {}
    for near, background in zip(_packed_strings(samples.near), _packed_strings(samples.background), strict=True):
        strings, counts = np.unique(near, return_counts=True)
        is_repeated = counts > 1
        strings, counts = strings[is_repeated], counts[is_repeated]
        background_counts = background.searchsorted(strings, "right") - background.searchsorted(strings)
        scores = samples.scores(counts, background_counts)
        for at in np.argsort(-scores, kind="stable")[:_MOST_CANDIDATES]:
            text = _unpacked(int(strings[at]))
            if scores[at] > 0 and _could_be_a_term(scope, text):
                scores_by_text[text] = scores[at]
    return sorted(scores_by_text, key=lambda text: (-scores_by_text[text], text))[:_MOST_CANDIDATES]


def _word_counts(codes: Codes) -> Counter[str]:
    """Count the words of a text by their keys."""
    written = Counter(words_in(codes))
    counts: Counter[str] = Counter()
    for key, count in zip(word_keys(list(written)), written.values(), strict=True):
        counts[key] += count
    return counts


def word_candidates(samples: TextSamples) -> list[str]:
    """List the words that may be leads, the likeliest first."""
    near, background = _word_counts(samples.near), _word_counts(samples.background)
    words = sorted(
        word
        for word, count in near.items()
        if count > 1 and len(word) >= _SHORTEST_WORD and word not in ENGLISH and not word.isdigit()
    )
    scores = samples.scores(np.array([near[word] for word in words]), np.array([background[word] for word in words]))
    return [words[at] for at in np.argsort(-scores, kind="stable") if scores[at] > 0]
