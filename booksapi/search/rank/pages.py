"""One page of entries, in any order, from one book or several."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.rank.relevance import relevance
from booksapi.search.rank.windows import Entries, Window

Order = Literal["book", "reverse", "spread", "relevance"]


class Searched(NamedTuple):
    findings: Findings
    titles: Callable[[], Scope]
    context: int
    reach: int  # the book's usual one, by which relevance is judged whatever the context shown


class HitPage(NamedTuple):
    windows: list[tuple[int, Window]]  # each with the place of its book among those searched
    has_more: bool


def _spread(count: int) -> NDArray[np.intp]:
    """The first, the last, the middle, the quarters and so on: however few are taken, they span the whole."""
    fractions = np.zeros(1)
    while len(fractions) < count:
        fractions = np.concatenate([fractions, fractions + 0.5 / len(fractions)])
    places = np.rint(np.insert(fractions, 1, 1.0) * (count - 1)).astype(np.intp)
    return places[np.sort(np.unique(places, return_index=True)[1])]


def _ordered(
    books: Sequence[Searched], order: Order, offset: int, max_chars: int
) -> Iterator[tuple[int, Entries, int]]:
    """From the offset on: each entry's book, its stretch's entries, and its place among those."""
    stretches = [(place, found) for place, book in enumerate(books) for found in book.findings.with_hits]
    gathered = (
        (place, Entries(books[place].findings, found, books[place].context, max_chars))
        for place, found in (reversed(stretches) if order == "reverse" else stretches)
    )
    if order in ("book", "reverse"):  # which need not gather the stretches beyond the page
        for place, entries in gathered:
            for entry in range(len(entries))[:: -1 if order == "reverse" else 1][offset:]:
                yield place, entries, entry
            offset = max(0, offset - len(entries))
    elif everything := list(gathered):
        bounds = np.cumsum([0, *(len(entries) for _, entries in everything)])
        if order == "spread":
            ranking = _spread(int(bounds[-1]))
        else:
            scores = [
                relevance(books[at].findings, each, books[at].titles(), books[at].reach) for at, each in everything
            ]
            ranking = np.argsort(-np.concatenate(scores), kind="stable")
        for overall in ranking[offset:]:
            stretch = int(bounds.searchsorted(overall, "right")) - 1
            yield *everything[stretch], int(overall - bounds[stretch])


def page_of(books: Sequence[Searched], order: Order, offset: int, limit: int, max_chars: int) -> HitPage:
    windows: list[tuple[int, Window]] = []
    room, has_more = max_chars, False
    for place, entries, entry in islice(_ordered(books, order, offset, max_chars), limit + 1):
        window = entries.window(entry) if len(windows) < limit else None
        if window is None or (windows and len(window.text) > room):
            has_more = True
            break
        windows.append((place, window))
        room -= len(window.text)
    if order == "spread":
        windows.sort(key=lambda pair: (pair[0], pair[1].refs))
    return HitPage(windows, has_more)
