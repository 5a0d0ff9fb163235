"""Choosing the excerpts that tell the most within a budget."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from operator import sub

from booksapi.search.people.arc.excerpt_scores import Point, Worth
from booksapi.search.people.arc.excerpts import Excerpt, sentences_after

# Reading a passage costs this many units besides its own, which keeps an arc from being a heap of fragments.
_UNITS_PER_PASSAGE = 40
# Addresses may take this share of the budget again, and each takes about so many characters of a reply.
_SHARE_FOR_ADDRESSES, _REF_CHARS, _AT_CHARS = 0.48, 25, 18
_LEAST_FOR_ADDRESSES = 1000
_SHARE_FOR_SEQUELS = 0.1
# Once so many excerpts have not fitted, what room is left is not worth a search through the rest.
_MOST_REFUSALS = 20


def _address_chars(excerpt: Excerpt) -> int:
    return _REF_CHARS + _AT_CHARS if excerpt.is_in_a_long_paragraph else _REF_CHARS


class Choice:
    """Some of the excerpts of a list in reading order, which together fit a budget."""

    def __init__(self, excerpts: Sequence[Excerpt], max_chars: int, kept_back: int = 0) -> None:
        self._excerpts = excerpts
        self._room = max_chars - kept_back
        self._room_for_addresses = max(_SHARE_FOR_ADDRESSES * max_chars, _LEAST_FOR_ADDRESSES)
        self._taken: list[int] = []  # in order
        self._texts: set[str] = set()
        self._refusals = 0
        self.excerpts: list[Excerpt] = []  # in the order in which they were taken

    @property
    def is_full(self) -> bool:
        return self._refusals >= _MOST_REFUSALS

    def has(self, index: int) -> bool:
        place = bisect_left(self._taken, index)
        return self._taken[place : place + 1] == [index]

    def repeats(self, index: int) -> bool:
        """Tell whether an excerpt says word for word what one of those taken does."""
        return self._excerpts[index].folded in self._texts

    def _cost(self, indices: Sequence[int]) -> tuple[int, int]:
        """Count the characters of these excerpts' text, and of their addresses. Those that touch share both."""
        excerpts = [self._excerpts[index] for index in indices]
        chars = sum(len(excerpt.written) for excerpt in excerpts)
        address_chars = sum(excerpt.paragraphs * _address_chars(excerpt) for excerpt in excerpts)
        for earlier, later in pairwise(excerpts):
            if (gap := earlier.gap_to(later)) is not None:
                chars += gap
                address_chars -= _address_chars(later)
        return chars, address_chars

    def take(self, index: int) -> bool:
        """Add an excerpt if it fits, and tell whether it did."""
        place = bisect_left(self._taken, index)
        before, after = self._taken[max(0, place - 1) : place], self._taken[place : place + 1]
        chars, address_chars = map(sub, self._cost([*before, index, *after]), self._cost(before + after))
        if chars > self._room or address_chars > self._room_for_addresses:
            self._refusals += 1
            return False
        self._room -= chars
        self._room_for_addresses -= address_chars
        self._taken.insert(place, index)
        self.excerpts.append(self._excerpts[index])
        self._texts.add(self._excerpts[index].folded)
        return True


def most_telling(excerpts: Sequence[Excerpt], worths: Sequence[Worth], max_chars: int, unit: int) -> list[Excerpt]:
    """Take the first and the last excerpt, and then always the one that adds the most for its length."""
    choice = Choice(excerpts, max_chars, kept_back=int(_SHARE_FOR_SEQUELS * max_chars))
    freshness: dict[Point, float] = defaultdict(lambda: 1.0)

    def gain(index: int) -> float:
        added = sum(value * freshness[point] for point, value in worths[index].items())
        return added / (len(excerpts[index].folded) / unit + _UNITS_PER_PASSAGE)

    def take(index: int) -> None:
        if not choice.has(index) and not choice.repeats(index) and choice.take(index):
            for point in worths[index]:
                freshness[point] *= point.fading

    take(0)
    take(len(excerpts) - 1)
    # Gains only fall, so an excerpt whose new gain still leads the old gains of the others is the best.
    waiting = [(-gain(index), index) for index in range(len(excerpts))]
    heapq.heapify(waiting)
    while waiting and not choice.is_full:
        _, index = heapq.heappop(waiting)
        entry = (-gain(index), index)
        if waiting and entry > waiting[0]:
            heapq.heappush(waiting, entry)
        else:
            take(index)
    return choice.excerpts


def all_if_they_fit(excerpts: Sequence[Excerpt], max_chars: int) -> list[Excerpt] | None:
    """Take every excerpt, from the last back, since what follows the last mentions is how the story ends."""
    choice = Choice(excerpts, max_chars)
    return choice.excerpts if all(map(choice.take, reversed(range(len(excerpts))))) else None


def with_sequels(chosen: Sequence[Excerpt], max_chars: int, unit: int) -> list[Excerpt]:
    """Spend what is left on the sentences after the chosen excerpts, the first chosen first. Give all in order."""
    in_order: list[Excerpt] = []
    runs: dict[Excerpt, range] = {}  # the places in that list of each chosen excerpt and its sequels
    ordered = sorted(chosen, key=lambda excerpt: excerpt.place)
    for excerpt, following in zip_longest(ordered, ordered[1:]):
        is_limited = following is not None and following.stretch == excerpt.stretch
        sequels = list(sentences_after(excerpt, following.start if is_limited else len(excerpt.block.codes), unit))
        runs[excerpt] = range(len(in_order), len(in_order) + 1 + len(sequels))
        in_order += [excerpt, *sequels]
    choice = Choice(in_order, max_chars)
    for step in range(max(map(len, runs.values()), default=0)):
        for run in map(runs.__getitem__, chosen):
            if step == 0 or (step < len(run) and choice.has(run[step - 1])):
                choice.take(run[step])
    return sorted(choice.excerpts, key=lambda excerpt: excerpt.place)
