"""Many short books as one block. Each block costs a search about the same, so a thousand are searched as thirty."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from booksapi.model import Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope, count_forms
from booksapi.search.match.spans import Spans
from booksapi.search.query import Pattern, Query, Within


class Omnibus:
    """The chapters of its members, numbered straight through. A member is known by its place among them."""

    def __init__(self, titles: Block, text: Block, chapter_counts: Sequence[int]) -> None:
        self.titles, self.text, self.member_count = titles, text, len(chapter_counts)
        chapters_before = list(accumulate(chapter_counts, initial=0))
        # Where each member starts, and where the next would.
        self.bounds = text.chapter_starts[text.chapter_numbers.searchsorted(chapters_before, "right")]
        members = self.bounds.searchsorted(text.chapter_starts[:-1], "right") - 1
        self._as_in_own_books = text.renumbered(text.chapter_numbers - np.array(chapters_before, np.int32)[members])

    def text_of(self, member: int) -> Stretch:
        """Give a member's text, with the refs that it has in its own book."""
        return Stretch(self._as_in_own_books, *self.bounds.data[member : member + 2])


class OmnibusFindings:
    """What a query found in an omnibus, told apart by member. Nearness ends with a chapter, and so with a book."""

    def __init__(self, omnibus: Omnibus, query: Query, within: Within, deadline: Deadline) -> None:
        self._omnibus = omnibus
        self.whole = Findings(Scope([Stretch.of(omnibus.text)], deadline), query, within)
        (self._found,) = self.whole.everywhere
        self._hit_bounds = self._found.anchors.starts.searchsorted(omnibus.bounds).tolist()
        self.term_counts = list(map(self._by_member, self._found.by_term))

    def _by_member(self, spans: Spans) -> list[int]:
        bounds = spans.starts.searchsorted(self._omnibus.bounds)
        return list((bounds[1:] - bounds[:-1]).tolist())

    @cached_property
    def pattern_counts(self) -> dict[Pattern, list[int]]:
        patterns = (pattern for term in self.whole.query.terms for pattern in term.patterns)
        return {pattern: self._by_member(*self.whole.scope.occurrences(pattern)) for pattern in patterns}

    def titles(self) -> Scope:
        return Scope([Stretch.of(self._omnibus.titles)], self.whole.scope.deadline)

    def hits_of(self, member: int) -> range:
        """Say which of the omnibus's hits are the member's."""
        return range(self._hit_bounds[member], self._hit_bounds[member + 1])

    def ref_of(self, member: int, hit: int) -> Ref:
        """Give the ref that one of the omnibus's hits has in the member's own book."""
        return self._omnibus.text_of(member).block.ref_at(self._found.anchors.starts.data[hit])

    def findings_of(self, member: int) -> Findings:
        """Give what a search of the member alone would find."""
        scope = self.whole.scope.part(self._omnibus.text_of(member))
        return Findings(scope, self.whole.query, self.whole.within)

    def add_forms(self, members: Sequence[int], term: int, forms: Counter[str]) -> None:
        """Add to `forms` how often these members write the term each way."""
        spans = self._found.by_term[term]
        if sum(map(self.term_counts[term].__getitem__, members)) == spans.size:
            self.whole.add_forms(term, forms)
        else:
            is_theirs = np.isin(self._omnibus.bounds.searchsorted(spans.starts, "right") - 1, members)
            forms.update(count_forms(self._omnibus.text, spans.only(is_theirs)))
