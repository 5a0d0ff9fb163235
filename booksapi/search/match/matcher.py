"""The matcher: which paragraphs are hits."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope, count_forms
from booksapi.search.match.spans import NOWHERE, Positions, Spans, changes, outermost, united
from booksapi.search.query import Query, Within

_FAR = 2**31 - 1


@dataclass(frozen=True)
class Found:
    """What a query found in one stretch."""

    stretch: Stretch
    by_pattern: list[list[Spans]]  # for each term, for each of its alternatives
    by_term: list[Spans]
    matches: Spans  # the occurrences of the first term that have the right company

    @property
    def block(self) -> Block:
        return self.stretch.block

    @cached_property
    def hits(self) -> NDArray[np.intp]:
        """For each paragraph that is a hit, which of the matches is its first."""
        return changes(self.block.paragraphs_at(self.matches.starts)).nonzero()[0]

    def ref_of(self, hit: int) -> Ref:
        return self.block.ref_at(int(self.matches.starts[self.hits[hit]]))


def neighbourhoods(block: Block, spans: Spans, within: Within) -> Spans:
    """For each span, the text that counts as near it. An occurrence is near if it reaches into that, or touches it."""
    if within == "paragraph":
        paragraphs = block.paragraphs_at(spans.starts)
        return Spans(block.paragraph_starts[paragraphs], block.paragraph_starts[paragraphs + 1] - 1)
    chapters = block.chapters_at(spans.starts)
    whole = Spans(block.chapter_starts[chapters], block.chapter_starts[chapters + 1] - 1)
    if within == "chapter":
        return whole
    return Spans(np.maximum(whole.starts, spans.starts - within), np.minimum(whole.ends, spans.ends + within))


def reached(areas: Spans, occurrences: Spans) -> NDArray[np.bool_]:
    if not occurrences.size:
        return np.zeros(areas.size, dtype=bool)
    first = occurrences.ends.searchsorted(areas.starts)
    return (first < occurrences.size) & (occurrences.starts.take(first, mode="clip") <= areas.ends)


def nearest(spans: Spans, areas: Spans, occurrences: Spans) -> Spans:
    """For each span, the closest of the occurrences in its area, which must hold one."""
    following = occurrences.starts.searchsorted(spans.starts)
    before, after = (
        occurrences.only(np.maximum(following - 1, 0)),
        occurrences.only(np.minimum(following, occurrences.size - 1)),
    )

    def distance(other: Spans) -> Positions:
        gap: Positions = np.maximum(other.starts - spans.ends, spans.starts - other.ends)
        gap[(other.ends < areas.starts) | (other.starts > areas.ends)] = _FAR
        return gap

    use_before = distance(before) < distance(after)
    return Spans(np.where(use_before, before.starts, after.starts), np.where(use_before, before.ends, after.ends))


def _roughly_near(matches: Spans, companions: list[Spans], within: Within, spellings: int) -> Spans:
    """Where a companion is far rarer than the first term, look round its occurrences instead of round every match."""
    rarest = min(companions, key=lambda spans: spans.size, default=matches)
    if isinstance(within, str) or spellings > 1 or matches.size < 500 + 4 * rarest.size:
        return matches
    beyond = matches.starts.searchsorted(rarest.ends + within, "right")
    first = np.maximum(matches.ends.searchsorted(rarest.starts - within), np.concatenate([[0], beyond[:-1]]))
    sizes = np.maximum(beyond - first, 0)
    return matches.only(np.repeat(first - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum()))


def _match(scope: Scope, place: int, query: Query, within: Within) -> Found:
    stretch = scope.stretches[place]
    by_pattern = [[scope.occurrences(pattern)[place] for pattern in term.patterns] for term in query.terms]
    every = [united(alternatives) for alternatives in by_pattern]
    by_term = [outermost(spans) if len(own) > 1 else spans for spans, own in zip(every, by_pattern, strict=True)]
    matches = every[0]
    if scope.speaker_filter and (voices := stretch.block.voices):
        matches = matches.only(scope.speaker_filter.admits(voices, stretch.block.paragraphs_at(matches.starts)))
    others = list(zip(query.terms, by_term, strict=True))[1:]
    if not matches.size or any(not spans.size and not term.excluded for term, spans in others):
        matches = NOWHERE
    elif others:
        matches = _roughly_near(
            matches, [spans for term, spans in others if not term.excluded], within, len(query.terms[0].patterns)
        )
        areas = neighbourhoods(stretch.block, matches, within)
        for term, spans in sorted(others, key=lambda other: (other[0].excluded, other[1].size)):
            scope.deadline.check()
            keep = (reached(areas, spans) != term.excluded).nonzero()[0]
            matches, areas = matches.only(keep), areas.only(keep)
    return Found(stretch, by_pattern, by_term, matches)


class Findings:
    """What a query found in one book."""

    def __init__(self, scope: Scope, query: Query, within: Within) -> None:
        self.scope, self.query, self.within = scope, query, within
        self.everywhere = [_match(scope, place, query, within) for place in range(len(scope.stretches))]
        self.with_hits = [found for found in self.everywhere if found.matches.size]
        self.total = sum(len(found.hits) for found in self.with_hits)

    @property
    def first(self) -> Ref | None:
        return self.with_hits[0].ref_of(0) if self.with_hits else None

    @property
    def last(self) -> Ref | None:
        return self.with_hits[-1].ref_of(-1) if self.with_hits else None

    def count(self, term: int) -> int:
        return sum(found.by_term[term].size for found in self.everywhere)

    def add_forms(self, term: int, forms: Counter[str]) -> None:
        pattern, *alternatives = self.query.terms[term].patterns
        is_one_string = not alternatives and [piece.form for piece in pattern.pieces] == ["characters"]
        for found in self.everywhere:
            if not (spans := found.by_term[term]).size:
                continue
            if is_one_string and found.block.has_one_form(pattern.pieces[0].text):
                forms[found.block.text(spans.starts[0], spans.ends[0])] += spans.size
            else:
                forms.update(count_forms(found.block, spans))

    def hits_by_chapter(self) -> dict[int, int]:
        totals: dict[int, int] = {}
        for found in self.with_hits:
            chapters, counts = np.unique(found.block.chapters_at(found.matches.starts[found.hits]), return_counts=True)
            totals.update(zip(found.block.chapter_numbers[chapters].tolist(), counts.tolist(), strict=True))
        return totals
