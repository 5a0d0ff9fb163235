"""One page of entries, in any order, from one book or several."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.rank.relevance import Rarities, relevance
from booksapi.search.rank.windows import Entries, Window

Order = Literal["book", "reverse", "spread", "relevance"]


class Searched(NamedTuple):
    """What a query found in one book, with what is needed to rank and show it."""

    findings: Findings
    titles: Callable[[], Scope]  # a function, since only relevance needs them
    context: int
    reach: int  # the book's usual one, by which relevance is judged whatever the context shown


class HitPage(NamedTuple):
    """The entries of one page."""

    windows: list[tuple[int, Window]]  # each with the index of its book among those searched
    has_more: bool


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
    stretches = [(index, found) for index, book in enumerate(books) for found in book.findings.with_hits]
    for index, found in reversed(stretches) if backwards else stretches:
        yield index, Entries(books[index].findings, found, books[index].context, max_chars)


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


def _ranked(
    books: Sequence[Searched], order: Order, offset: int, max_chars: int, rarities: Callable[[], Rarities]
) -> Iterator[_EntryAddress]:
    """Yield the entries from the offset on, in an order that needs all of them: spread or relevance."""
    stretches = list(_gathered(books, max_chars))
    if not stretches:
        return
    # Entries are numbered through all the stretches, and those of stretch n start at bounds[n].
    bounds = np.cumsum([0, *(len(entries) for _, entries in stretches)])
    if order == "spread":
        ranking = _spread(int(bounds[-1]))
    else:
        weights = rarities()
        scores = [
            relevance(books[book].findings, entries, books[book].titles(), books[book].reach, weights)
            for book, entries in stretches
        ]
        ranking = np.argsort(-np.concatenate(scores), kind="stable")
    for number in ranking[offset:]:
        stretch = int(bounds.searchsorted(number, "right")) - 1
        book, entries = stretches[stretch]
        yield _EntryAddress(book, entries, int(number - bounds[stretch]))


def page_of(
    books: Sequence[Searched], order: Order, offset: int, limit: int, max_chars: int, rarities: Callable[[], Rarities]
) -> HitPage:
    """Take up to `limit` entries from the offset on, as many as fit `max_chars`, but at least one."""
    if order in ("book", "reverse"):
        addresses = _in_reading_order(books, offset, max_chars, backwards=order == "reverse")
    else:
        addresses = _ranked(books, order, offset, max_chars, rarities)
    windows: list[tuple[int, Window]] = []
    room, has_more = max_chars, False
    for book, entries, entry in addresses:
        window = entries.window(entry) if len(windows) < limit else None
        if window is None or (windows and len(window.text) > room):
            has_more = True
            break
        windows.append((book, window))
        room -= len(window.text)
    if order == "spread":  # a sample reads best in the book's order
        windows.sort(key=lambda pair: (pair[0], pair[1].refs))
    return HitPage(windows, has_more)
