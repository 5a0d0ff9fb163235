"""Finding books that are probably the same work: by their text, in whatever format or script, or by their names."""

import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from booksapi.model import BookInfo, Chapter
from booksapi.text.characters import fold
from booksapi.text.labels import label_words, name_key

Sketch = frozenset[int]

_CLAUSE = re.compile(r"\w[\w ]*\w")
_SHORTEST_CLAUSE_BYTES = 18  # six Chinese characters, or about four English words
_SKETCH_SIZE = 128
_LEAST_SHARE = 0.4
# A clause that is in more books than this, as those of a licence are, says nothing of any two of them.
_MOST_COPIES = 12


class Duplicates(NamedTuple):
    """Books that are probably one work."""

    books: list[BookInfo]
    reason: str


def sketch_of(chapters: Sequence[Chapter]) -> Sketch:
    """Sample a text's clauses by their hashes, so that two samples overlap about as much as their texts do."""
    hashes: set[int] = set()
    for chapter in chapters:
        clauses = map(str.encode, _CLAUSE.findall(fold(".".join(chapter.paragraphs))))
        hashes.update(zlib.crc32(clause) for clause in clauses if len(clause) >= _SHORTEST_CLAUSE_BYTES)
    return frozenset(heapq.nsmallest(_SKETCH_SIZE, hashes))


def _pairs_by_text(sketches: Mapping[str, Sketch]) -> Iterator[tuple[str, str]]:
    holders = defaultdict(list)
    for book_id, sketch in sketches.items():
        for clause in sketch:
            holders[clause].append(book_id)
    shared = Counter(pair for ids in holders.values() if len(ids) <= _MOST_COPIES for pair in combinations(ids, 2))
    for (one, other), count in shared.items():
        if count >= _LEAST_SHARE * max(len(sketches[one]), len(sketches[other])):
            yield one, other


def _name(book: BookInfo) -> tuple[object, ...]:
    """Give what the editions of a work have in common: the title, and the words of its authors' names in any order."""
    details = book.details
    author_words = frozenset(label_words(" ".join(details.authors)))
    return name_key(details.title), author_words, details.language.partition("-")[0], details.series_index


def likely_duplicates(books: Sequence[BookInfo], sketches: Mapping[str, Sketch]) -> list[Duplicates]:
    """Group the books that share much of their text, and then those that share only their title and authors."""
    by_id = {book.id: book for book in books}
    group_of = {book.id: frozenset([book.id]) for book in books}
    first_with_text: dict[str, str] = {}
    copies = [(first_with_text.setdefault(book.text_hash, book.id), book.id) for book in books]
    for one, other in [*copies, *_pairs_by_text(sketches)]:
        joined = group_of[one] | group_of[other]
        group_of.update(dict.fromkeys(joined, joined))
    found = []
    for ids in dict.fromkeys(ids for ids in group_of.values() if len(ids) > 1):
        group = [by_id[book_id] for book_id in sorted(ids)]
        is_same = len({book.text_hash for book in group}) == 1
        found.append(Duplicates(group, "the same text" if is_same else "much of their text in common"))
    namesakes = defaultdict(list)
    for book in books:
        namesakes[_name(book)].append(book)
    for group in namesakes.values():
        if len({group_of[book.id] for book in group}) > 1:
            found.append(Duplicates(group, "the same title and authors"))
    return found
