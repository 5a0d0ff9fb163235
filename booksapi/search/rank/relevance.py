"""How likely each entry is to be the passage that is about the query, rather than one that mentions it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import Spans
from booksapi.search.query import Pattern, Query
from booksapi.search.rank.windows import Entries

Scores = NDArray[np.float64]
Rarities = dict[Pattern, float]

# What each kind of evidence is worth, where a window full of the term is worth 1.
_IN_CHAPTER, _IN_TITLE, _NEARNESS = 0.8, 2.0, 0.8
# The occurrences that earn half of that, in a window and in a chapter of ordinary length.
_HALF_IN_WINDOW, _HALF_IN_CHAPTER = 1.2, 3
# Terms earn half of _NEARNESS when they stand this share of the reach apart.
_HALF_NEARNESS = 1 / 8
# A chapter of this many windows is of ordinary length.
_USUAL_WINDOWS = 10
# Keeps the rarity of a term in a leaflet comparable to that in a novel.
_PRIOR_CHARS = 50_000
# Rarity is counted as if the text were documents of this length.
_DOCUMENT_CHARS = 200


def rarity(count: int, chars: int) -> float:
    """Weigh a pattern that occurs `count` times in `chars` characters, as an inverse document frequency does."""
    return math.log(1 + (chars + _PRIOR_CHARS) / (_DOCUMENT_CHARS * (1 + count)))


def rarities_in(query: Query, scopes: Sequence[Scope], chars: int) -> Rarities:
    """Weigh each wanted pattern in all the books together, so that their scores compare.

    `chars` is the length of the selection. That of the scopes would vary with what a worker has cached.
    """
    patterns = [pattern for term in query.wanted for pattern in term.patterns]
    return {pattern: rarity(sum(scope.count(pattern) for scope in scopes), chars) for pattern in patterns}


def _count_in(areas: Spans, occurrences: Spans) -> NDArray[np.intp]:
    """Count the occurrences that start in each area."""
    return occurrences.starts.searchsorted(areas.ends) - occurrences.starts.searchsorted(areas.starts)


def _is_in_title(entries: Entries, titles: Scope, pattern: Pattern) -> NDArray[np.bool_]:
    """Mark the hits whose chapter has the pattern in its title."""
    chapter_numbers = entries.found.block.chapter_numbers
    is_titled = np.zeros(len(chapter_numbers), dtype=bool)
    for stretch, spans in titles.by_stretch(pattern):
        titled = stretch.block.chapter_numbers[stretch.block.chapters_at(spans.starts)]
        is_titled |= np.isin(chapter_numbers, titled)
    return is_titled[entries.chapters]


def relevance(findings: Findings, entries: Entries, titles: Scope, reach: int, rarities: Rarities) -> Scores:
    """Score each entry by its best hit.

    Each term scores by its rarity, for how often it is in the window and the chapter, and for being in the title.
    """
    block, cores = entries.found.block, entries.cores
    chapters = Spans(block.chapter_starts[entries.chapters], block.chapter_starts[entries.chapters + 1])
    windows = Spans(np.maximum(chapters.starts, cores.starts - reach), np.minimum(chapters.ends, cores.ends + reach))
    usual_length = 2 * reach * _USUAL_WINDOWS
    # Halfway between 1 and the chapter's length against the usual, so that a long chapter needs more occurrences.
    length_factors = 0.5 + (chapters.ends - chapters.starts) / (2 * usual_length)
    scores, total_rarity = np.zeros(cores.size), 0.0
    for term, alternatives in zip(findings.query.wanted, entries.found.by_pattern, strict=False):
        best = np.zeros(cores.size)
        for pattern, occurrences in zip(term.patterns, alternatives, strict=True):
            findings.scope.deadline.check()
            in_window, in_chapter = _count_in(windows, occurrences), _count_in(chapters, occurrences)
            evidence = in_window / (in_window + _HALF_IN_WINDOW)
            evidence += _IN_CHAPTER * in_chapter / (in_chapter + _HALF_IN_CHAPTER * length_factors)
            evidence += np.where(_is_in_title(entries, titles, pattern), _IN_TITLE, 0)
            best = np.maximum(best, evidence * rarities[pattern])
        scores += best
        total_rarity += max(rarities[pattern] for pattern in term.patterns)
    if len(findings.query.wanted) > 1:
        scores += _NEARNESS * total_rarity / (1 + entries.spreads / (reach * _HALF_NEARNESS))
    return np.maximum.reduceat(scores, entries.firsts)
