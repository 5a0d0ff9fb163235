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

_NEAR_CHARS, _BACKGROUND_CHARS, _SLICE_CHARS = 250_000, 600_000, 1000
_MOST_CANDIDATES = 400
_GAP = np.zeros(1, dtype=np.uint32)


def _thinned(pieces: list[Codes], most_chars: int) -> Codes:
    slices = [piece[at : at + _SLICE_CHARS] for piece in pieces for at in range(0, len(piece), _SLICE_CHARS)]
    step = math.ceil(sum(map(len, slices)) / most_chars)
    return np.concatenate([part for piece in slices[:: max(step, 1)] for part in (piece, _GAP)])


class Sample:
    def __init__(self, scope: Scope, areas: list[Spans]) -> None:
        near = [
            stretch.block.codes[start:end]
            for stretch, spans in zip(scope.stretches, areas, strict=True)
            for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
        ]
        self.near = _thinned(near, _NEAR_CHARS)
        self.background = _thinned(
            [each.block.codes[each.start : each.end] for each in scope.stretches], _BACKGROUND_CHARS
        )
        self._share = min(sum(map(len, near)) / scope.chars, 0.5)
        self._scale = min(len(self.near) / len(self.background), 0.5 if self._share == 0.5 else math.inf)

    def scores(self, near: NDArray[np.intp], background: NDArray[np.intp]) -> NDArray[np.float64]:
        expected = np.maximum(background * self._scale, near * self._share)
        return np.asarray(near**0.85 * np.log(near / expected))


def _strings(codes: Codes) -> Iterator[NDArray[np.uint64]]:
    """The runs of two, three and four unspaced characters, each packed into a number, sorted."""
    folded = fold_table()[codes]
    is_letter = (kind_table()[codes] == UNSPACED) & (folded <= 0xFFFF)
    packed, whole = folded.astype(np.uint64), is_letter
    for length in (2, 3, 4):
        packed = packed[:-1] << np.uint64(16) | folded[length - 1 :]
        whole = whole[:-1] & is_letter[length - 1 :]
        yield np.sort(packed[whole])


def _could_be_a_term(scope: Scope, text: str) -> bool:
    if not text.strip(CHINESE_NUMERALS) or text[:2] in CHINESE or text[-2:] in CHINESE or PARTICLES.intersection(text):
        return False
    # A longer name with such a character at its edge is found from the rest of it.
    return (text[0] not in SELDOM_FIRST and text[-1] not in SELDOM_LAST) or (
        len(text) == 2 and trimmed(scope, text) == text
    )


def unspaced_candidates(scope: Scope, sample: Sample) -> list[str]:
    scored: list[tuple[float, str]] = []
    for near, background in zip(_strings(sample.near), _strings(sample.background), strict=True):
        strings, counts = np.unique(near, return_counts=True)
        strings, counts = strings[counts > 1], counts[counts > 1]
        scores = sample.scores(counts, background.searchsorted(strings, "right") - background.searchsorted(strings))
        for at in np.argsort(-scores, kind="stable")[:_MOST_CANDIDATES]:
            text = int(strings[at]).to_bytes(8, "big").decode("utf-16-be").lstrip("\0")
            if scores[at] > 0 and _could_be_a_term(scope, text):
                scored.append((-scores[at], text))
    return [text for _, text in sorted(scored)[:_MOST_CANDIDATES]]


def _word_counts(codes: Codes) -> Counter[str]:
    written = Counter(words_in(codes))
    counts: Counter[str] = Counter()
    for key, count in zip(word_keys(list(written)), written.values(), strict=True):
        counts[key] += count
    return counts


def word_candidates(sample: Sample) -> list[str]:
    near, background = _word_counts(sample.near), _word_counts(sample.background)
    words = sorted(
        word
        for word, count in near.items()
        if count > 1 and len(word) > 2 and word not in ENGLISH and not word.isdigit()
    )
    scores = sample.scores(np.array([near[word] for word in words]), np.array([background[word] for word in words]))
    return [words[at] for at in np.argsort(-scores, kind="stable") if scores[at] > 0]
