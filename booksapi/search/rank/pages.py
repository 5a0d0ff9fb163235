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
CutBy = Literal["limit", "max_chars"]

# A gap between the windows of one paragraph's matches is shown if it is within both a context and a few sentences.
_BRIDGES_IN_A_REACH = 2


class Searched(NamedTuple):
    """What a query found in one book, with what is needed to rank and show it."""

    findings: Findings
    titles: Callable[[], Scope]  # a function, since only relevance needs them
    context: int
    reach: int  # the book's usual one, by which relevance is judged whatever the context shown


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
    books: Sequence[Searched], order: Order, offset: int, limit: int, max_chars: int, rarities: Callable[[], Rarities]
) -> HitPage:
    """Take up to `limit` entries from the offset on, as many as fit `max_chars`, but at least one."""
    if order in ("book", "reverse"):
        addresses = _in_reading_order(books, offset, max_chars, backwards=order == "reverse")
    else:
        addresses = _ranked(books, order, offset, max_chars, rarities)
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
