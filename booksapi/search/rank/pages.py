"""One page of entries, in any order, from one book or several."""

import heapq
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.matcher import Findings
from booksapi.search.rank.relevance import Scores
from booksapi.search.rank.windows import Entries, Window

Order = Literal["book", "reverse", "spread", "relevance"]
CutBy = Literal["limit", "max_chars"]

# A gap between the windows of one paragraph's matches is shown if it is within both a context and a few sentences.
_BRIDGES_IN_A_REACH = 2
# An entry keeps this share of its score for each better one in its book, so that no book fills a page of several.
_FOR_EACH_BETTER_ENTRY = 0.8


class Searched(NamedTuple):
    """What a query found in one book, with what is needed to show it."""

    findings: Callable[[], Findings]  # a function, since only the books that a page reaches need them
    context: int
    reach: int  # the book's usual one


class HitPage(NamedTuple):
    """The entries of one page."""

    windows: list[tuple[int, Window]]  # each with the index of its book among those searched
    cut_by: CutBy | None  # what ended the page, if there are more entries
    entries_in_all: int | None = None  # only where the offset is past them


class _EntryAddress(NamedTuple):
    """Where to find one entry, whose window is made only if it is on the page."""

    book: int  # its index among those searched
    entries: Entries
    entry: int


def _spread(count: int) -> NDArray[np.intp]:
    """Order indices as the first, the last, the middle, the quarters and so on, so that any few span the whole."""
    fractions = np.zeros(1)
    while len(fractions) < count:
        fractions = np.concatenate([fractions, fractions + 0.5 / len(fractions)])
    indices = np.rint(np.insert(fractions, 1, 1.0) * (count - 1)).astype(np.intp)
    _, first_appearances = np.unique(indices, return_index=True)
    return indices[np.sort(first_appearances)]


def _gathered(books: Sequence[Searched], max_chars: int, backwards: bool = False) -> Iterator[tuple[int, Entries]]:
    """Gather the entries of one stretch after another, and give each with the index of its book."""
    step = -1 if backwards else 1
    for index in range(len(books))[::step]:
        for found in books[index].findings().with_hits[::step]:
            yield index, Entries(found, books[index].context, max_chars)


def _in_reading_order(
    books: Sequence[Searched], offset: int, max_chars: int, backwards: bool
) -> Iterator[_EntryAddress]:
    """Yield the entries from the offset on. The stretches beyond the page are never gathered."""
    for book, entries in _gathered(books, max_chars, backwards):
        numbers = range(len(entries))
        if backwards:
            numbers = numbers[::-1]
        for entry in numbers[offset:]:
            yield _EntryAddress(book, entries, entry)
        offset = max(0, offset - len(entries))


def _in_spread_order(books: Sequence[Searched], offset: int, max_chars: int) -> Iterator[_EntryAddress]:
    """Yield the entries from the offset on, so that any few span the whole."""
    stretches = list(_gathered(books, max_chars))
    # Entries are numbered through all the stretches, and those of stretch n start at bounds[n].
    bounds = np.cumsum([0, *(len(entries) for _, entries in stretches)])
    for number in _spread(int(bounds[-1]))[offset:] if stretches else ():
        stretch = int(bounds.searchsorted(number, "right")) - 1
        book, entries = stretches[stretch]
        yield _EntryAddress(book, entries, int(number - bounds[stretch]))


def _best_first(place: int, book: Searched, max_chars: int, by_hit: Scores) -> Iterator[tuple[float, _EntryAddress]]:
    """Yield one book's entries by relevance, each with its merit: its best hit's score, less for each entry before."""
    stretches = [entries for _, entries in _gathered([book], max_chars)]
    hit_bounds = accumulate((entries.anchors.size for entries in stretches), initial=0)
    firsts = [entries.firsts + first_hit for entries, first_hit in zip(stretches, hit_bounds, strict=False)]
    scores = np.maximum.reduceat(by_hit, np.concatenate(firsts))
    bounds = list(accumulate(map(len, stretches), initial=0))
    for rank, number in enumerate(np.argsort(-scores, kind="stable").data):
        stretch = bisect_right(bounds, number) - 1
        merit = scores.data[number] * _FOR_EACH_BETTER_ENTRY**rank
        yield merit, _EntryAddress(place, stretches[stretch], number - bounds[stretch])


def _by_relevance(books: Sequence[Searched], max_chars: int, scores: Sequence[Scores]) -> Iterator[_EntryAddress]:
    """Yield the entries, the best first. Of equals, that of the earlier book comes first.

    A book's hits are gathered into entries only when its best is next.
    """
    rankings = [_best_first(place, book, max_chars, scores[place]) for place, book in enumerate(books)]
    best_scores = np.maximum.reduceat(np.concatenate(scores), np.cumsum([0, *map(len, scores[:-1])])).tolist()
    # Each book is in the queue once, by the merit of its next entry. Its first has no address yet.
    queue: list[tuple[float, int, _EntryAddress | None]] = [(-best, at, None) for at, best in enumerate(best_scores)]
    heapq.heapify(queue)
    while queue:
        _, place, address = heapq.heappop(queue)
        yield address or next(rankings[place])[1]
        if following := next(rankings[place], None):
            heapq.heappush(queue, (-following[0], place, following[1]))


def _with_further_matches(
    books: Sequence[Searched], page: Sequence[tuple[_EntryAddress, Window]], room: int, has_next: bool
) -> Iterator[tuple[int, Window]]:
    """Spend what a page has left on the matches that its entries leave unshown. It keeps the same entries."""
    for (book, entries, entry), window in page:
        context, reach = books[book].context, books[book].reach
        if window.unshown and context and room > 0:
            longest_bridge = min(context, reach // _BRIDGES_IN_A_REACH)
            # Short windows on one page of several are a skim, which far matches would make a third longer.
            is_a_skim = has_next and context < reach
            fuller = entries.with_further_matches(entry, window, room, longest_bridge, near_only=is_a_skim)
            room -= fuller.chars - window.chars
            yield book, fuller
        else:
            yield book, window


def page_of(
    books: Sequence[Searched], order: Order, offset: int, limit: int, max_chars: int, scores: Callable[[], list[Scores]]
) -> HitPage:
    """Take up to `limit` entries from the offset on, as many as fit `max_chars`, but at least one.

    `scores` gives those of each book's hits, and is called only for the order of relevance.
    """
    if order in ("book", "reverse"):
        addresses = _in_reading_order(books, offset, max_chars, backwards=order == "reverse")
    elif order == "spread":
        addresses = _in_spread_order(books, offset, max_chars)
    else:
        addresses = islice(_by_relevance(books, max_chars, scores()) if books else (), offset, None)
    page: list[tuple[_EntryAddress, Window]] = []
    room = max_chars
    cut_by: CutBy | None = None
    for address in addresses:
        if len(page) == limit:
            cut_by = "limit"
            break
        window = address.entries.window(address.entry)
        if page and len(window.text) > room:
            cut_by = "max_chars"
            break
        page.append((address, window))
        room -= len(window.text)
    if offset and not page:
        return HitPage([], None, entries_in_all=sum(len(entries) for _, entries in _gathered(books, max_chars)))
    windows = list(_with_further_matches(books, page, room, has_next=cut_by is not None))
    if order == "spread":  # a sample reads best in the book's order
        windows.sort(key=lambda pair: (pair[0], pair[1].refs))
    return HitPage(windows, cut_by)
