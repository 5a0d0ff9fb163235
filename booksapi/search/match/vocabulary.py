"""The distinct words of a block, and where each stands."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import count

import numpy as np

from booksapi.search.match.spans import NOWHERE, Spans
from booksapi.search.query import Piece
from booksapi.text.characters import WORD, Codes, kind_table
from booksapi.text.inflections import inflections_of
from booksapi.text.words import stems, word_keys, words_in

_LAST_CHARACTER = "\U0010ffff"


class Vocabulary:
    """Finds words in a block. A word is known by its number: its index in `words`, which holds each as written."""

    def __init__(self, codes: Codes, language: str) -> None:
        self._language = language
        in_word = kind_table()[codes] == WORD
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]).astype(np.int32) + 1
        self.spans = Spans(edges[::2].copy(), edges[1::2].copy())
        # A word gets the next number when it is first looked up. This keeps the loop over the text out of Python.
        numbering: defaultdict[str, int] = defaultdict(count().__next__)
        number_of_each_span = np.fromiter(map(numbering.__getitem__, words_in(codes)), np.int32, self.spans.size)
        self.words = list(numbering)
        self.keys = word_keys(self.words)
        self._numbers_by_key = sorted(range(len(self.keys)), key=self.keys.__getitem__)
        # The spans of word n are those listed in _spans_by_number from _bounds[n] up to _bounds[n + 1].
        self._spans_by_number = number_of_each_span.argsort(kind="stable").astype(np.int32)
        self._bounds = np.concatenate([[0], np.bincount(number_of_each_span).cumsum()])

    @cached_property
    def _numbers_by_stem(self) -> dict[str, list[int]]:
        by_stem = defaultdict(list)
        for number, word_stems in enumerate(stems(self.words, self._language)):
            for stem in word_stems:
                by_stem[stem].append(number)
        return by_stem

    def _between(self, first: str, last: str) -> list[int]:
        """List the numbers of the words whose keys sort from `first` to `last`, both included."""
        key_of = self.keys.__getitem__
        start = bisect_left(self._numbers_by_key, first, key=key_of)
        end = bisect_right(self._numbers_by_key, last, key=key_of)
        return self._numbers_by_key[start:end]

    def _matching(self, piece: Piece, exact: bool) -> set[int]:
        """Collect the numbers of the words that the piece matches."""
        (key,) = word_keys([piece.text])
        if piece.form == "prefix":
            numbers = self._between(key, key + _LAST_CHARACTER)
            return {number for number in numbers if not exact or self.words[number].startswith(piece.text)}
        numbers = [number for number in self._between(key, key) if not exact or self.words[number] == piece.text]
        if piece.form == "inflected":
            regular, irregular = inflections_of(piece.text, self._language)
            numbers += [number for stem in regular for number in self._numbers_by_stem.get(stem, ())]
            numbers += [number for form in irregular for number in self._between(form, form)]
        return set(numbers)

    def find(self, piece: Piece, exact: bool) -> Spans:
        """Find every word that the piece matches, in reading order."""
        numbers = self._matching(piece, exact)
        if not numbers:
            return NOWHERE
        indices = [self._spans_by_number[self._bounds[number] : self._bounds[number + 1]] for number in numbers]
        return self.spans.only(np.sort(np.concatenate(indices)).astype(np.intp))
