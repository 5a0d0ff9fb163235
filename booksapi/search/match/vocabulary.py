"""The distinct words of a block, and where each stands."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Arrays
from booksapi.search.match.spans import NOWHERE, Spans
from booksapi.search.query import Piece
from booksapi.text.characters import WORD, Codes, kind_table
from booksapi.text.inflections import inflections_of
from booksapi.text.words import stems, word_keys, words_in

# It ends each entry of a list of texts. No word holds it, and it sorts before all that words do hold.
_END = "\n"
_HEAD_BYTES = 8


def word_spans(codes: Codes) -> Spans:
    """Find every word of a text that starts and ends with a break."""
    in_word = kind_table()[codes] == WORD
    edges = np.flatnonzero(in_word[1:] != in_word[:-1]).astype(np.int32) + 1
    return Spans(edges[::2].copy(), edges[1::2].copy())


def _bounds_of(sizes: Iterable[int]) -> NDArray[np.int32]:
    return np.cumsum([0, *sizes], dtype=np.int32)


def _text_list_arrays(name: str, texts: Sequence[str]) -> Arrays:
    entries = [(text + _END).encode() for text in texts]
    return {name: np.frombuffer(b"".join(entries), np.uint8), f"{name}_bounds": _bounds_of(map(len, entries))}


def _head(entry: bytes, padding: bytes = b"\0") -> int:
    """Make a number of an entry's first bytes. Such numbers sort as the entries do, and are quicker to compare."""
    return int.from_bytes(entry[:_HEAD_BYTES].ljust(_HEAD_BYTES, padding))


def _sorted_list_arrays(name: str, texts: Sequence[str]) -> Arrays:
    heads = np.array([_head((text + _END).encode()) for text in texts], dtype=np.uint64)
    return {**_text_list_arrays(name, texts), f"{name}_heads": heads}


class _Opening(NamedTuple):
    """How the entries start that are sought, with the least and the greatest head that they can have."""

    text: bytes
    least_head: int
    greatest_head: int

    @classmethod
    def of(cls, text: str) -> "_Opening":
        return cls(text.encode(), _head(text.encode()), _head(text.encode(), b"\xff"))


class _TextList:
    """Texts as one array of UTF-8, of which one is read without the rest."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._bytes, self._bounds = arrays[name].data, arrays[f"{name}_bounds"].data

    def _entry(self, place: int) -> bytes:
        return self._bytes[self._bounds[place] : self._bounds[place + 1]].tobytes()

    def __getitem__(self, place: int) -> str:
        return self._entry(place).decode().removesuffix(_END)

    def all(self) -> list[str]:
        return str(self._bytes, "utf-8").split(_END)[:-1]


class _SortedList(_TextList):
    def __init__(self, arrays: Arrays, name: str) -> None:
        super().__init__(arrays, name)
        self._heads = arrays[f"{name}_heads"].data

    def starting_with(self, opening: _Opening) -> Sequence[int]:
        """Give the places of the entries that start in this way."""
        first = bisect_left(self._heads, opening.least_head)
        places = range(first, bisect_right(self._heads, opening.greatest_head, first))
        if len(opening.text) <= _HEAD_BYTES:
            return places
        return [place for place in places if self._entry(place).startswith(opening.text)]


def word_arrays(codes: Codes, language: str) -> Arrays:
    """List the positions of a text's words, in the arrays that a `Vocabulary` reads."""
    spans = word_spans(codes)
    # A word gets the next number when it is first looked up. This keeps the loop over the text out of Python.
    numbering: defaultdict[str, int] = defaultdict(count().__next__)
    first_numbers = np.fromiter(map(numbering.__getitem__, words_in(codes) if spans.size else ()), np.int32, spans.size)
    by_key = sorted(zip(word_keys(list(numbering)), numbering, strict=True))
    words = [word for _, word in by_key]
    numbers = np.argsort([numbering[word] for word in words])[first_numbers]
    by_stem = sorted((stem, number) for number, each in enumerate(stems(words, language)) for stem in each)
    return {
        **_text_list_arrays("words", words),
        **_sorted_list_arrays("keys", [key for key, _ in by_key]),
        **_sorted_list_arrays("stems", [stem for stem, _ in by_stem]),
        "stem_words": np.array([number for _, number in by_stem], dtype=np.int32),
        "word_lengths": np.array(list(map(len, words)), dtype=np.int32),
        # The starts of word n, in reading order, are those from its bound up to the next.
        "word_bounds": _bounds_of(np.bincount(numbers).tolist()),
        "word_starts": spans.starts[numbers.argsort(kind="stable")],
    }


class _Sought(NamedTuple):
    """How the entries start that a piece matches."""

    keys: list[_Opening]
    stems: list[_Opening]


@lru_cache(maxsize=1024)
def _sought(piece: Piece, language: str) -> _Sought:
    (key,) = word_keys([piece.text])
    if piece.form == "prefix":
        return _Sought([_Opening.of(key)], [])
    regular, irregular = inflections_of(piece.text, language) if piece.form == "inflected" else ((), ())
    keys = [_Opening.of(each + _END) for each in {key, *irregular}]
    return _Sought(keys, [_Opening.of(each + _END) for each in regular])


class Vocabulary:
    """Finds words in a block. Each way of writing a word has a number, which is its place in the order of the keys."""

    def __init__(self, arrays: Arrays, language: str) -> None:
        self._language = language
        self._as_written = _TextList(arrays, "words")
        self._keys, self._stems = _SortedList(arrays, "keys"), _SortedList(arrays, "stems")
        self._starts, self._bounds = arrays["word_starts"], arrays["word_bounds"].data
        self._stem_words, self._lengths = arrays["stem_words"].data, arrays["word_lengths"].data

    def list_keys(self) -> list[str]:
        return self._keys.all()

    def list_stems(self) -> list[str]:
        return self._stems.all()

    def _matching(self, piece: Piece, exact: bool) -> set[int]:
        """Collect the numbers of the words that the piece matches."""
        sought, numbers = _sought(piece, self._language), set[int]()
        for opening in sought.keys:
            numbers.update(self._keys.starting_with(opening))
        for opening in sought.stems:
            numbers.update(map(self._stem_words.__getitem__, self._stems.starting_with(opening)))
        if not exact:
            return numbers
        compared = len(piece.text) if piece.form == "prefix" else None
        return {number for number in numbers if self._as_written[number][:compared] == piece.text}

    def find(self, piece: Piece, exact: bool) -> Spans:
        """Find every word that the piece matches, in reading order."""
        starts, ends = [], []
        for number in self._matching(piece, exact):
            starts.append(self._starts[self._bounds[number] : self._bounds[number + 1]])
            ends.append(starts[-1] + self._lengths[number])
        if len(starts) <= 1:
            return Spans(starts[0], ends[0]) if starts else NOWHERE
        spans = Spans(np.concatenate(starts), np.concatenate(ends))
        # Words do not overlap, so their starts and their ends sort alike.
        spans.starts.sort()
        spans.ends.sort()
        return spans

    def add_forms(self, piece: Piece, exact: bool, forms: Counter[str]) -> None:
        """Count the words that the piece matches by how they are written, in lower case."""
        for number in self._matching(piece, exact):
            forms[self._as_written[number].lower()] += self._bounds[number + 1] - self._bounds[number]
