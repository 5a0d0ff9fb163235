"""How likely each entry is to be the passage that is about the query, rather than one that mentions it."""

import math

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import Positions, Spans
from booksapi.search.query import Pattern
from booksapi.search.rank.windows import Entries

Scores = NDArray[np.float64]

_IN_CHAPTER, _IN_TITLE, _NEARNESS = 0.8, 2.0, 0.8
# A chapter of this many windows is of ordinary length.
_USUAL_WINDOWS = 10
# Keeps the rarity of a term in a leaflet comparable to that in a novel.
_PRIOR_CHARS = 50_000


def rarity(scope: Scope, pattern: Pattern) -> float:
    return math.log(1 + (scope.chars + _PRIOR_CHARS) / (200 * (1 + scope.count(pattern))))


def _count_between(occurrences: Spans, starts: Positions, ends: Positions) -> NDArray[np.intp]:
    return occurrences.starts.searchsorted(ends) - occurrences.starts.searchsorted(starts)


def relevance(findings: Findings, entries: Entries, titles: Scope, reach: int) -> Scores:
    """Each term scores by its rarity, for how often it is in the window and the chapter, and for being in the title."""
    block, cores = entries.found.block, entries.cores
    chapter_starts, chapter_ends = block.chapter_starts[entries.chapters], block.chapter_starts[entries.chapters + 1]
    window = np.maximum(chapter_starts, cores.starts - reach), np.minimum(chapter_ends, cores.ends + reach)
    lengths = 0.5 + (chapter_ends - chapter_starts) / (4 * reach * _USUAL_WINDOWS)
    scores, weights = np.zeros(cores.size), 0.0
    for term, alternatives in zip(findings.query.wanted, entries.found.by_pattern, strict=False):
        best = np.zeros(cores.size)
        for pattern, occurrences in zip(term.patterns, alternatives, strict=True):
            findings.scope.deadline.check()
            nearby = _count_between(occurrences, *window)
            in_chapter = _count_between(occurrences, chapter_starts, chapter_ends)
            own = nearby / (nearby + 1.2) + _IN_CHAPTER * in_chapter / (in_chapter + 3 * lengths)
            for stretch, spans in zip(titles.stretches, titles.occurrences(pattern), strict=True):
                titled = stretch.block.chapter_numbers[stretch.block.chapters_at(spans.starts)]
                own += _IN_TITLE * np.isin(block.chapter_numbers, titled)[entries.chapters]
            best = np.maximum(best, own * rarity(findings.scope, pattern))
        scores += best
        weights += max(rarity(findings.scope, pattern) for pattern in term.patterns)
    if len(findings.query.wanted) > 1:
        scores += _NEARNESS * weights / (1 + entries.spreads / (reach / 8))
    # Rarity says which term matters more. Across books it must not favour the book that says least of them.
    return np.maximum.reduceat(scores, entries.firsts) / weights
