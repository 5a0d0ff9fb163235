"""The matcher: which paragraphs are hits."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope, count_forms
from booksapi.search.match.spans import NOWHERE, Positions, Spans, changes, indices_in, outermost, united
from booksapi.search.query import Query, Term, Within

_FAR = 2**31 - 1  # the greatest distance that a position's type holds
# Looking round a rare term first pays when the matches are more than this many, plus so many for each of its own.
_MANY_MATCHES, _MATCHES_PER_RARE_OCCURRENCE = 500, 4


@dataclass(frozen=True)
class Found:
    """What a query found in one stretch."""

    stretch: Stretch
    by_pattern: list[list[Spans]]  # for each term, for each of its alternatives
    by_term: list[Spans]
    matches: Spans  # the occurrences of the first term that have the right company
    companions: list[Spans]  # the occurrences of each other wanted term
    within: Within

    @property
    def block(self) -> Block:
        return self.stretch.block

    @cached_property
    def hits(self) -> NDArray[np.intp]:
        """For each paragraph that is a hit, the index of its first match."""
        return changes(self.block.paragraphs_at(self.matches.starts)).nonzero()[0]

    @cached_property
    def anchors(self) -> Spans:
        """The first match of each hit."""
        return self.matches.only(self.hits)

    @cached_property
    def with_company(self) -> Spans:
        """Each hit's first match, widened to the nearest occurrence of each other wanted term."""
        starts, ends = self.anchors
        if self.companions:
            areas = neighbourhoods(self.block, self.anchors, self.within)
            for occurrences in self.companions:
                closest = nearest(self.anchors, areas, occurrences)
                starts, ends = np.minimum(starts, closest.starts), np.maximum(ends, closest.ends)
        return Spans(starts, ends)

    @property
    def cores(self) -> Spans:
        """What each hit must show."""
        return self.anchors if self.within == "chapter" else self.with_company

    def ref_of(self, hit: int) -> Ref:
        return self.block.ref_at(int(self.matches.starts[self.hits[hit]]))


def neighbourhoods(block: Block, spans: Spans, within: Within) -> Spans:
    """Give the area that counts as near each span. An occurrence is near if it reaches into that, or touches it."""
    if within == "paragraph":
        paragraphs = block.paragraphs_at(spans.starts)
        return Spans(block.paragraph_starts[paragraphs], block.paragraph_starts[paragraphs + 1] - 1)
    chapters = block.chapters_at(spans.starts)
    whole = Spans(block.chapter_starts[chapters], block.chapter_starts[chapters + 1] - 1)
    if within == "chapter":
        return whole
    return Spans(np.maximum(whole.starts, spans.starts - within), np.minimum(whole.ends, spans.ends + within))


def reached(areas: Spans, occurrences: Spans) -> NDArray[np.bool_]:
    """Mark the areas that an occurrence reaches into, or touches."""
    if not occurrences.size:
        return np.zeros(areas.size, dtype=bool)
    first = occurrences.ends.searchsorted(areas.starts)
    return (first < occurrences.size) & (occurrences.starts.take(first, mode="clip") <= areas.ends)


def nearest(spans: Spans, areas: Spans, occurrences: Spans) -> Spans:
    """Give the closest occurrence to each span among those in its area, which must hold one."""
    following = occurrences.starts.searchsorted(spans.starts)
    before = occurrences.only(np.maximum(following - 1, 0))
    after = occurrences.only(np.minimum(following, occurrences.size - 1))

    def distance(other: Spans) -> Positions:
        gap: Positions = np.maximum(other.starts - spans.ends, spans.starts - other.ends)
        gap[(other.ends < areas.starts) | (other.starts > areas.ends)] = _FAR
        return gap

    use_before = distance(before) < distance(after)
    return Spans(np.where(use_before, before.starts, after.starts), np.where(use_before, before.ends, after.ends))


def _roughly_near(matches: Spans, rare: Spans, within: int) -> Spans:
    """Keep the matches that are near a rare term's occurrences, chapters aside, by looking round those occurrences.

    The matches' ends must be sorted, as they are for a term with one pattern.
    """
    first = matches.ends.searchsorted(rare.starts - within)
    beyond = matches.starts.searchsorted(rare.ends + within, "right")
    return matches.only(indices_in(first, beyond))


def _in_company(
    scope: Scope, block: Block, matches: Spans, query: Query, by_term: list[Spans], within: Within
) -> Spans:
    """Keep the matches of the first term that have every other wanted term near them, and no excluded one."""
    others: list[tuple[Term, Spans]] = list(zip(query.terms[1:], by_term[1:], strict=True))
    # The rarest wanted term comes first, since it leaves the fewest matches to check against the rest.
    others.sort(key=lambda other: (other[0].excluded, other[1].size))
    first_other, rarest = others[0]
    if not first_other.excluded:
        if not rarest.size:
            return NOWHERE
        is_far_rarer = matches.size >= _MANY_MATCHES + _MATCHES_PER_RARE_OCCURRENCE * rarest.size
        if is_far_rarer and isinstance(within, int) and len(query.terms[0].patterns) == 1:
            matches = _roughly_near(matches, rarest, within)
    areas = neighbourhoods(block, matches, within)
    for term, spans in others:
        scope.deadline.check()
        is_near = reached(areas, spans)
        keep = (~is_near if term.excluded else is_near).nonzero()[0]
        matches, areas = matches.only(keep), areas.only(keep)
    return matches


def _match(scope: Scope, index: int, query: Query, within: Within) -> Found:
    """Run the query on the stretch that has this index in the scope."""
    scope.deadline.check()
    stretch = scope.stretches[index]
    block = stretch.block
    by_pattern = [[scope.occurrences(pattern)[index] for pattern in term.patterns] for term in query.terms]
    with_nested = [united(alternatives) for alternatives in by_pattern]
    # One alternative may lie inside another, as a given name does in a full one, and that is one occurrence.
    by_term = [
        outermost(spans) if len(term.patterns) > 1 else spans
        for term, spans in zip(query.terms, with_nested, strict=True)
    ]
    matches = with_nested[0]
    if scope.speaker_filter and block.speakers:
        matches = matches.only(scope.speaker_filter.admits(block.speakers, block.paragraphs_at(matches.starts)))
    if matches.size and len(query.terms) > 1:
        matches = _in_company(scope, block, matches, query, by_term, within)
    return Found(stretch, by_pattern, by_term, matches, by_term[1 : len(query.wanted)], within)


class Findings:
    """What a query found in one book."""

    def __init__(self, scope: Scope, query: Query, within: Within) -> None:
        self.scope, self.query, self.within = scope, query, within
        self.everywhere = [_match(scope, index, query, within) for index in range(len(scope.stretches))]
        self.with_hits = [found for found in self.everywhere if found.matches.size]
        self.total = sum(len(found.hits) for found in self.with_hits)

    @property
    def first(self) -> Ref | None:
        return self.with_hits[0].ref_of(0) if self.with_hits else None

    @property
    def last(self) -> Ref | None:
        return self.with_hits[-1].ref_of(-1) if self.with_hits else None

    def count(self, term: int) -> int:
        """Count the occurrences of the term that has this index in the query, near the others or not."""
        return sum(found.by_term[term].size for found in self.everywhere)

    def add_forms(self, term: int, forms: Counter[str]) -> None:
        """Add to `forms` how often the term that has this index in the query is written each way."""
        pattern, *alternatives = self.query.terms[term].patterns
        piece, *later_pieces = pattern.pieces
        is_one_piece = not (alternatives or later_pieces)
        for found in self.everywhere:
            spans = found.by_term[term]
            if not spans.size:
                continue
            if is_one_piece and piece.form == "characters" and (form := found.block.only_form(piece.text)):
                forms[form.lower()] += spans.size
            elif is_one_piece and piece.form != "characters" and found.stretch.is_whole:
                found.block.vocabulary.add_forms(piece, pattern.exact, forms)
            else:
                self.scope.deadline.check()
                forms.update(count_forms(found.block, spans))

    def hits_by_chapter(self) -> dict[int, int]:
        """Count the hits of each chapter that has any, by its number."""
        totals: dict[int, int] = {}
        for found in self.with_hits:
            chapters, counts = np.unique(found.block.chapters_at(found.matches.starts[found.hits]), return_counts=True)
            totals.update(zip(found.block.chapter_numbers[chapters].tolist(), counts.tolist(), strict=True))
        return totals
