"""How likely each hit is to be the passage that is about the query, rather than one that mentions it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import Positions, end_to_end
from booksapi.search.query import Pattern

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


class Candidates(NamedTuple):
    """The hits of a book or an omnibus, with what is needed to score them."""

    findings: Findings
    titles: Scope | None  # None if no term is in any
    reach: int  # the usual one, by which relevance is judged whatever the context shown


class _EndToEnd:
    """Many blocks as one text, so that the hits of all the books are scored in one pass."""

    def __init__(self, candidates: Sequence[Candidates]) -> None:
        self._stretches = [(found, each.titles) for each in candidates for found in each.findings.with_hits]
        self.founds = [found for found, _ in self._stretches]
        blocks = [found.block for found in self.founds]
        self._offsets = np.cumsum([0, *(len(block.codes) for block in blocks[:-1])])
        self.chapter_starts = self.joined([block.chapter_starts for block in blocks])

    def joined(self, by_block: Sequence[Positions]) -> NDArray[np.int64]:
        """Turn positions in each block into positions in the whole."""
        return end_to_end(by_block, self._offsets)

    def titled(self, pattern: Pattern) -> NDArray[np.bool_]:
        """Mark the chapters that have the pattern in their title."""
        is_titled = np.zeros(len(self.chapter_starts), dtype=bool)
        first_chapter = 0
        for found, titles in self._stretches:
            if titles and (numbers := titles.chapters_with(pattern)):
                is_titled[first_chapter + np.isin(found.block.chapter_numbers, numbers).nonzero()[0]] = True
            first_chapter += len(found.block.chapter_starts)
        return is_titled


def relevance(candidates: Sequence[Candidates], rarities: Rarities) -> list[Scores]:
    """Score every hit of one query, in each of the texts.

    Each term scores by its rarity, for how often it is in the window and the chapter, and for being in the title.
    """
    query, deadline = candidates[0].findings.query, candidates[0].findings.scope.deadline
    whole, totals = _EndToEnd(candidates), [each.findings.total for each in candidates]
    founds, reaches = whole.founds, np.repeat([each.reach for each in candidates], totals)
    core_starts = whole.joined([found.cores.starts for found in founds])
    core_ends = whole.joined([found.cores.ends for found in founds])
    chapters = whole.chapter_starts.searchsorted(core_starts, "right") - 1
    chapter_starts, chapter_ends = whole.chapter_starts[chapters], whole.chapter_starts[chapters + 1]
    window_starts = np.maximum(chapter_starts, core_starts - reaches)
    window_ends = np.minimum(chapter_ends, core_ends + reaches)
    # Halfway between 1 and the chapter's length against the usual, so that a long chapter needs more occurrences.
    length_factors = 0.5 + 0.5 * (chapter_ends - chapter_starts) / (2 * reaches * _USUAL_WINDOWS)
    scores, total_rarity = np.zeros(len(chapters)), 0.0
    for place, term in enumerate(query.wanted):
        best = np.zeros(len(chapters))
        for alternative, pattern in enumerate(term.patterns):
            deadline.check()
            occurrences = whole.joined([found.by_pattern[place][alternative].starts for found in founds])
            in_window = occurrences.searchsorted(window_ends) - occurrences.searchsorted(window_starts)
            in_chapter = np.diff(occurrences.searchsorted(whole.chapter_starts))[chapters]
            evidence = in_window / (in_window + _HALF_IN_WINDOW)
            evidence += _IN_CHAPTER * in_chapter / (in_chapter + _HALF_IN_CHAPTER * length_factors)
            evidence += np.where(whole.titled(pattern)[chapters], _IN_TITLE, 0)
            best = np.maximum(best, evidence * rarities[pattern])
        scores += best
        total_rarity += max(rarities[pattern] for pattern in term.patterns)
    if len(query.wanted) > 1:
        spreads = np.concatenate([found.with_company.ends - found.with_company.starts for found in founds])
        scores += _NEARNESS * total_rarity / (1 + spreads / (reaches * _HALF_NEARNESS))
    return np.split(scores, np.cumsum(totals[:-1], dtype=np.intp))
