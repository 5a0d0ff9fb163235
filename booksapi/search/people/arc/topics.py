"""The words that belong to a subject's story. What matters in a life is told again, so they recur across chapters."""

import math
import re
from collections import Counter
from collections.abc import Collection
from operator import add

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.scope import Scope
from booksapi.text.characters import Codes, codes_of, fold_table, text_of
from booksapi.text.common_words import CHINESE, ENGLISH, EVERYDAY_ENGLISH, SELDOM_FIRST, SELDOM_LAST

# The most text that stands for the whole scope, and the length of the slices that make it up.
_BACKGROUND_CHARS, _SLICE_CHARS = 800_000, 1000
_WORD = re.compile(r"[^\W\d_]{3,}")
# A word is known by its first letters, which most of its inflections share.
_STEM_LETTERS = 6
_PLAIN_WORDS = frozenset(word[:_STEM_LETTERS] for word in ENGLISH | EVERYDAY_ENGLISH) | CHINESE
_GRAMMAR = SELDOM_FIRST | SELDOM_LAST
# How many times as frequent by the subject as elsewhere a topic must be, and past which it gains no more.
_LEAST_RATIO, _FULL_RATIO = 2.5, 25
# What a topic is worth if it is in one chapter, in two, and in more.
_BY_CHAPTERS = (0.3, 0.7, 1.0)


def terms_in(folded: str, is_unspaced: bool) -> set[str]:
    """Collect a text's pairs of characters, or the stems of its words."""
    if is_unspaced:
        return set(map(add, folded, folded[1:]))
    return {word[:_STEM_LETTERS] for word in _WORD.findall(folded)}


def _has_content(term: str) -> bool:
    return term.isalpha() and term not in _PLAIN_WORDS and _GRAMMAR.isdisjoint(term)


def _background(scope: Scope) -> Codes:
    """Fold evenly spaced slices of the scope."""
    step = _SLICE_CHARS * math.ceil(scope.chars / _BACKGROUND_CHARS)
    slices = [
        stretch.block.codes[at : min(at + _SLICE_CHARS, stretch.end)]
        for stretch in scope.stretches
        for at in range(stretch.start, stretch.end, step)
    ]
    return fold_table().take(np.concatenate(slices))


def _packed(firsts: Codes, seconds: Codes) -> NDArray[np.uint32]:
    """Pack pairs of characters into numbers. Those beyond 16 bits may collide, which a statistic can bear."""
    return firsts << np.uint32(16) | seconds


def _counts_in(background: Codes, terms: list[str], is_unspaced: bool) -> list[int]:
    if not is_unspaced:
        counts = Counter(word[:_STEM_LETTERS] for word in _WORD.findall(text_of(background)))
        return [counts[term] for term in terms]
    pairs, codes = np.sort(_packed(background[:-1], background[1:])), codes_of("".join(terms))
    sought = _packed(codes[::2], codes[1::2])
    return list((pairs.searchsorted(sought, "right") - pairs.searchsorted(sought)).tolist())


def topic_weights(
    scope: Scope, terms_by_chapter: Collection[list[str]], near_chars: int, is_unspaced: bool
) -> dict[str, float]:
    """Weigh the terms that are unusually frequent in the `near_chars` characters round a subject, from 0 to 1."""
    near: Counter[str] = Counter()
    for terms in terms_by_chapter:
        near.update(terms)
    repeated = [term for term, count in near.items() if count > 1 and _has_content(term)]
    background, chars = _background(scope), scope.chars
    distinctness = {}
    for term, sampled in zip(repeated, _counts_in(background, repeated, is_unspaced), strict=True):
        overall = max(near[term], sampled * chars / len(background))
        ratio = (near[term] - 1) / overall * chars / near_chars
        if ratio > _LEAST_RATIO:
            distinctness[term] = min(1, math.log(ratio) / math.log(_FULL_RATIO))
    topics = set(distinctness)
    chapters = Counter(topic for terms in terms_by_chapter for topic in topics.intersection(terms))
    return {
        topic: value * _BY_CHAPTERS[min(chapters[topic], len(_BY_CHAPTERS)) - 1]
        for topic, value in distinctness.items()
    }
