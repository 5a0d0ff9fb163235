"""Scoring paragraphs for a question: BM25, over each paragraph and over what surrounds it.

Every paragraph that has a cue gets its own score. The best of those and their neighbours are then scored in full.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.spans import changes
from booksapi.search.passages.corpus import Corpus, Indices, Places
from booksapi.search.passages.question import Cue, Question
from booksapi.search.rank.relevance import Scores

_SATURATION, _LENGTH_SHARE = 1.2, 0.75  # BM25's k1 and b
_SHORTEST = 0.5  # a text gains nothing by being shorter than this share of the usual, or captions would win
_CANDIDATES = 150
# The commonest cues are left out once the rarer ones have this many occurrences, or more in a long text.
_MOST_OCCURRENCES, _ONE_MORE_FOR_EVERY_CHARS = 100_000, 1000
# What each kind of evidence is worth, where the paragraph's own words are worth 1.
_WITH_NEIGHBOURS = {1: 0.3, 3: 0.3}  # by how many paragraphs are taken on either side
_IN_CHAPTER, _IN_TITLE, _CLOSE_WORDS, _IN_ONE_WINDOW = 0.3, 0.8, 0.3, 0.6
_JUST_UNDER_TITLE = 2.0  # in place of _IN_TITLE: a chapter's opening goes on from its title, and need not repeat it
# Two words are close within this many units, and a window, which is a sentence or two, has this many.
_CLOSE_UNITS, _WINDOW_UNITS, _STEPS_IN_A_WINDOW = 8, 50, 3
# A paragraph is left out below this share of the best score: if it has a telling cue, and if it has none.
_LEAST_SHARE, _LEAST_SHARE_UNTOLD = 0.2, 0.5
# Without any pair of the question's, a window must have this share of its characters. They may be in another order.
_LEAST_CHARACTERS = 0.6
_MOST_TITLED = 50


# Marks those of some paragraphs that may be given.
Admits = Callable[[Indices], NDArray[np.bool_]]


class Ranked(NamedTuple):
    """Paragraphs of a corpus, the best first."""

    paragraphs: Indices
    scores: Scores
    offsets: Places  # in each, the middle of the window that fits best


class WeighedCue(NamedTuple):
    """A cue that the corpus has."""

    cue: Cue
    weight: float  # with its rarity
    places: Places
    paragraphs: Indices  # those that have it
    counts: NDArray[np.intp]  # in each of those
    titled: list[int]  # the chapters whose titles have it


def _weighed(corpus: Corpus, cue: Cue) -> WeighedCue:
    in_paragraphs = corpus.paragraphs_of(cue.pattern)
    firsts = changes(in_paragraphs).nonzero()[0]
    rarity = np.log(1 + (corpus.paragraph_count - len(firsts) + 0.5) / (len(firsts) + 0.5))
    counts = np.diff(firsts, append=len(in_paragraphs))
    titled = corpus.chapters_titled(cue.pattern)
    return WeighedCue(cue, cue.weight * rarity, corpus.places_of(cue.pattern), in_paragraphs[firsts], counts, titled)


def _affordable(corpus: Corpus, cues: Sequence[Cue]) -> list[int]:
    """Choose the cues to score by, by their places in the question: the telling ones first, and the rarest first."""
    counts = [corpus.scope.count(cue.pattern) for cue in cues]
    most = _MOST_OCCURRENCES + corpus.scope.chars // _ONE_MORE_FOR_EVERY_CHARS
    chosen, occurrences = list[int](), 0
    for place in sorted(range(len(cues)), key=lambda place: (not cues[place].is_telling, counts[place])):
        if corpus.has(cues[place].pattern) and (not chosen or occurrences + counts[place] <= most):
            chosen.append(place)
            occurrences += counts[place]
    return chosen


def _saturated(counts: NDArray[np.integer], relative_lengths: Scores) -> Scores:
    """Give BM25's worth of so many occurrences in a text of some multiple of the usual length."""
    halfway = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * np.maximum(relative_lengths, _SHORTEST))
    return counts * (_SATURATION + 1) / (counts + halfway)


class Ranking:
    """Scores the paragraphs of a corpus for one question."""

    def __init__(self, corpus: Corpus, question: Question, admits: Admits | None = None) -> None:
        self._corpus, self._question, self._admits = corpus, question, admits
        by_place = {place: _weighed(corpus, question.cues[place]) for place in _affordable(corpus, question.cues)}
        self.cues = list(by_place.values())
        self._neighbours = [(by_place[a], by_place[b]) for a, b in question.neighbours if {a, b} <= by_place.keys()]
        self._weights = np.array([each.weight for each in self.cues])
        self._usual_length = corpus.length / max(corpus.paragraph_count, 1)

    def _lengths(self, starts: Places, ends: Places) -> Scores:
        return (ends - starts) / self._corpus.units_at(starts)

    def _own_scores(self) -> tuple[Indices, Scores]:
        """Score each paragraph that has a cue by its own words."""
        starts = self._corpus.paragraph_starts
        scores = np.zeros(len(starts), dtype=np.float32)
        for each in self.cues:
            lengths = self._lengths(starts[each.paragraphs], starts[each.paragraphs + 1])
            scores[each.paragraphs] += each.weight * _saturated(each.counts, lengths / self._usual_length)
        paragraphs = (scores > 0).nonzero()[0]
        return paragraphs, scores[paragraphs].astype(np.float64)

    def _openings_of_titled(self) -> Indices:
        """Find the first paragraphs of the chapters whose titles fit best, which need not repeat their words."""
        scores = np.zeros(len(self._corpus.chapter_starts))
        for each in self.cues:
            scores[each.titled] += each.weight
        titled = scores.nonzero()[0]
        best = titled[np.argsort(-scores[titled], kind="stable")[:_MOST_TITLED]]
        return self._corpus.paragraph_starts.searchsorted(self._corpus.chapter_starts[best])

    def _admitted(self, paragraphs: Indices) -> NDArray[np.bool_]:
        return self._admits(paragraphs) if self._admits else np.ones(len(paragraphs), dtype=bool)

    def _candidates(self) -> Indices:
        """Choose the paragraphs that are worth scoring in full."""
        paragraphs, scores = self._own_scores()
        is_admitted = self._admitted(paragraphs)
        paragraphs, scores = paragraphs[is_admitted], scores[is_admitted]
        if len(paragraphs) > _CANDIDATES:
            least = np.partition(scores, -_CANDIDATES)[-_CANDIDATES]
            paragraphs = np.concatenate([paragraphs[scores > least], paragraphs[scores == least][:_CANDIDATES]])
        chapters = self._corpus.chapters_of(paragraphs)
        beside = [(paragraphs + step)[self._corpus.chapters_of(paragraphs + step) == chapters] for step in (-1, 1)]
        chosen = np.unique(np.concatenate([paragraphs, *beside, self._openings_of_titled()]))
        return chosen[self._admitted(chosen)]

    def _counts(self, starts: Places, ends: Places) -> NDArray[np.intp]:
        """Count each cue, a row each, in each of some ranges."""
        return np.array([each.places.searchsorted(ends) - each.places.searchsorted(starts) for each in self.cues])

    def _bm25(self, starts: Places, ends: Places, usual_length: float) -> Scores:
        worths = _saturated(self._counts(starts, ends), self._lengths(starts, ends) / usual_length)
        return np.asarray(self._weights @ worths)

    def _closeness(self, starts: Places, ends: Places) -> Scores:
        """Score the words that follow one another in the question, and stand close together in each range too."""
        scores = np.zeros(len(starts))
        for one, other in self._neighbours:
            rarer, commoner = sorted((one.places, other.places), key=len)
            reach = _CLOSE_UNITS * self._corpus.units_at(rarer)
            close = rarer[commoner.searchsorted(rarer + reach) > commoner.searchsorted(rarer - reach)]
            scores += np.where(close.searchsorted(ends) > close.searchsorted(starts), one.weight + other.weight, 0)
        return scores

    def _best_windows(self, starts: Places, ends: Places) -> tuple[Places, Places]:
        """Find in each range the window whose distinct cues weigh most, and give where it starts and ends."""
        widths = _WINDOW_UNITS * self._corpus.units_at(starts)
        steps = widths // _STEPS_IN_A_WINDOW
        counts = np.maximum(ends - starts - widths + steps - 1, 0) // steps + 1
        firsts, ranges = counts.cumsum() - counts, np.repeat(np.arange(len(starts)), counts)
        opens = starts[ranges] + steps[ranges] * (np.arange(len(ranges)) - firsts[ranges])
        closes = np.minimum(opens + widths[ranges], ends[ranges])
        best = np.lexsort((-(self._weights @ (self._counts(opens, closes) > 0)), ranges))[firsts]
        return opens[best], closes[best]

    def _in_surroundings(self, paragraphs: Indices, chapters: Indices) -> Scores:
        """Score each paragraph by its own words, by those with its neighbours', and by its whole chapter's."""
        corpus, starts = self._corpus, self._corpus.paragraph_starts
        floors, ceilings = corpus.chapter_starts[chapters], corpus.chapter_starts[chapters + 1]
        scores = _IN_CHAPTER * self._bm25(floors, ceilings, corpus.length / corpus.chapter_count)
        for neighbours, worth in {0: 1, **_WITH_NEIGHBOURS}.items():
            opens = np.maximum(starts.take(paragraphs - neighbours, mode="clip"), floors)
            closes = np.minimum(starts.take(paragraphs + 1 + neighbours, mode="clip"), ceilings)
            scores += worth * self._bm25(opens, closes, (1 + 2 * neighbours) * self._usual_length)
        return scores

    def _has_most_characters(self, in_window: NDArray[np.bool_]) -> NDArray[np.bool_]:
        wanted = sum(cue.is_character for cue in self._question.cues)
        found = in_window[[each.cue.is_character for each in self.cues]].sum(axis=0)
        return np.asarray(found >= max(2, _LEAST_CHARACTERS * wanted))

    def best(self) -> Ranked:
        """Rank the paragraphs that fit. There are none unless one has something that tells of the question."""
        paragraphs = self._candidates() if self.cues else np.empty(0, dtype=np.intp)
        if not len(paragraphs):
            return Ranked(paragraphs, np.empty(0), paragraphs)
        starts, ends = self._corpus.paragraph_starts[paragraphs], self._corpus.paragraph_starts[paragraphs + 1]
        chapters, (opens, closes) = self._corpus.chapters_of(paragraphs), self._best_windows(starts, ends)
        in_window = self._counts(opens, closes) > 0
        in_title = np.array([np.isin(chapters, each.titled) for each in self.cues])
        scores = self._in_surroundings(paragraphs, chapters) + _CLOSE_WORDS * self._closeness(starts, ends)
        title_worths = np.where(starts == self._corpus.chapter_starts[chapters], _JUST_UNDER_TITLE, _IN_TITLE)
        scores += self._weights @ (_IN_ONE_WINDOW * in_window + title_worths * in_title)
        is_telling = [each.cue.is_telling for each in self.cues]
        is_told = ((self._counts(starts, ends) > 0) | in_title)[is_telling].any(axis=0)
        is_told |= self._has_most_characters(in_window)
        least = np.where(is_told, _LEAST_SHARE, _LEAST_SHARE_UNTOLD) * (
            scores[is_told].max() if is_told.any() else np.inf
        )
        order = np.argsort(-scores, kind="stable")
        order = order[scores[order] >= least[order]]
        return Ranked(paragraphs[order], scores[order], ((opens + closes) // 2 - starts)[order])
