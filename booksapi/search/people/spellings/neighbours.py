"""The company that a string keeps: the characters beside it, and the chapters that it is in."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from booksapi.search.match.block import Block
from booksapi.search.match.matcher import reached
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import Positions, Spans, indices_in
from booksapi.search.query import phrase
from booksapi.text.characters import UNSPACED, fold, fold_table, kind_table, text_of
from booksapi.text.sentences import sentence_ends

# Chance is reckoned as in a text of at least this length, since in a short one every character seems common.
LEAST_CHARS = 300_000
_MOST_SAMPLED, _MOST_COMPARED = 1000, 6
# Stands for every neighbour that is no letter, and about this share of characters are none.
_PAUSE, _PAUSE_SHARE = " ", 0.2
# A string's neighbours are reckoned as if it had this many more occurrences, beside characters taken at random.
_SMOOTHING = 20
# One neighbour adds no more than this to the logarithm of the odds, and many no more than this many times their mean.
_MOST_FROM_A_NEIGHBOUR, _MOST_TIMES_THE_MEAN = 2, 2
# A string is a piece of something longer if it has one neighbour so many times and so much of the time, and the name
# seldom has that neighbour.
_PIECE_COUNT, _PIECE_SHARE, _SELDOM = 3, 0.6, 0.1
# What may stand between two names of a list.
_JOINERS = frozenset(["", "、", ", ", "和", "与", "同", "及", "跟", "并", " and ", " or "])
_CLAUSE_CHARS, _SCENE_CHARS = 10, 500


def nearby_chapters(block: Block, anchors: Positions, positions: Positions) -> Positions:
    """Keep the positions that are in a chapter with one of the anchors, or next to such a chapter."""
    if not len(anchors):
        return anchors
    anchors_before = anchors.searchsorted(block.chapter_starts)
    chapters = (anchors_before[1:] > anchors_before[:-1]).nonzero()[0]
    starts = block.chapter_starts.take(chapters - 1, mode="clip")
    ends = block.chapter_starts.take(chapters + 2, mode="clip")
    return positions[indices_in(positions.searchsorted(starts), positions.searchsorted(ends))]


class Company:
    """The occurrences of one string, to be compared with those of another."""

    def __init__(self, scope: Scope, text: str) -> None:
        self._scope, self._text = scope, text
        self._spans = scope.occurrences(phrase(text))
        self.count = sum(spans.size for spans in self._spans)

    def share_nearby(self, other: "Company") -> float:
        """Give the share of the other's occurrences that are in the chapters round this one's."""
        places = zip(self._scope.stretches, self._spans, other._spans, strict=True)
        nearby = sum(
            len(nearby_chapters(stretch.block, ours.starts, theirs.starts)) for stretch, ours, theirs in places
        )
        return nearby / other.count if other.count else 1

    def share_in_scenes(self, other: "Company") -> float:
        """Give the share of the other's occurrences that have one of this string's within a page or so."""
        close = 0
        for ours, theirs in zip(self._spans, other._spans, strict=True):
            close += int(reached(Spans(theirs.starts - _SCENE_CHARS, theirs.ends + _SCENE_CHARS), ours).sum())
        return close / other.count if other.count else 1

    def _gaps_before(self, other: "Company") -> Iterator[str]:
        """Yield the text between an occurrence of this string and one of the other, where that follows closely."""
        for stretch, ours, theirs in zip(self._scope.stretches, self._spans, other._spans, strict=True):
            if ours.size and theirs.size:
                following = theirs.starts.take(theirs.starts.searchsorted(ours.ends), mode="clip")
                is_close = (following >= ours.ends) & (following - ours.ends <= _CLAUSE_CHARS)
                yield from map(stretch.block.text, ours.ends[is_close].tolist(), following[is_close].tolist())

    def is_listed_with(self, other: "Company") -> bool:
        """Tell whether the two ever stand side by side, as only the names of two people do."""
        return any(fold(gap) in _JOINERS for gap in chain(self._gaps_before(other), other._gaps_before(self)))

    def shares_a_clause_with(self, other: "Company") -> bool:
        """Tell whether the two ever stand a few words apart in one sentence."""
        return any(not sentence_ends(gap) for gap in chain(self._gaps_before(other), other._gaps_before(self)))

    def _letters_at(self, side: Callable[[Spans], Positions]) -> Counter[str]:
        step = 1 + self.count // _MOST_SAMPLED
        places = self._scope.by_stretch(phrase(self._text))
        codes = np.concatenate([stretch.block.codes.take(side(spans)[::step]) for stretch, spans in places])
        is_letter = kind_table().take(codes) == UNSPACED
        return Counter(text_of(np.where(is_letter, fold_table().take(codes), np.uint32(ord(_PAUSE)))))

    @cached_property
    def _before(self) -> Counter[str]:
        return self._letters_at(lambda spans: spans.starts - 1)

    @cached_property
    def _after(self) -> Counter[str]:
        return self._letters_at(lambda spans: spans.ends)

    def _fit_on_one_side(self, other: "Company", is_before: bool) -> float:
        """Say how much better the other's neighbours suit this string than the character that they touch."""
        ours, theirs = (self._before, other._before) if is_before else (self._after, other._after)
        edge = other._text[0] if is_before else other._text[-1]
        scope, total = self._scope, ours.total()
        # The edge's occurrences in the two strings say nothing of how it is used elsewhere.
        is_shared = edge == (self._text[0] if is_before else self._text[-1])
        scale = self.count / total if is_shared else 0
        elsewhere = max(0, scope.count_phrase(edge) - other.count - scale * total)
        fit = compared = 0.0
        for neighbour, count in theirs.most_common(_MOST_COMPARED):
            if neighbour == _PAUSE:
                chance = by_edge = _PAUSE_SHARE
            else:
                chance = scope.count_phrase(neighbour) / max(scope.chars, LEAST_CHARS)
                pairs = scope.count_phrase(neighbour + edge if is_before else edge + neighbour)
                pairs_elsewhere = max(0, pairs - count - scale * ours[neighbour])
                by_edge = (pairs_elsewhere + _SMOOTHING * chance) / (elsewhere + _SMOOTHING)
            by_name = (ours[neighbour] + (_SMOOTHING + len(ours)) * chance) / (total + _SMOOTHING + len(ours))
            is_constant = count >= _PIECE_COUNT and count > _PIECE_SHARE * theirs.total()
            if is_constant and neighbour != _PAUSE and by_name < _SELDOM:
                return -math.inf
            fit += count * min(math.log(by_name / by_edge), _MOST_FROM_A_NEIGHBOUR)
            compared += count
        return fit / compared * min(math.sqrt(compared), _MOST_TIMES_THE_MEAN) if compared else 0

    def fit_of(self, other: "Company") -> float:
        """Give the logarithm of the odds, by its neighbours, that the other string stands where this one would."""
        return self._fit_on_one_side(other, is_before=True) + self._fit_on_one_side(other, is_before=False)
