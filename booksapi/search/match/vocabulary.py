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


class Vocabulary:
    """A word is known by its number: its place in `words`, which holds each as it is written."""

    def __init__(self, codes: Codes, language: str) -> None:
        self._language = language
        in_word = kind_table()[codes] == WORD
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]).astype(np.int32) + 1
        self.spans = Spans(edges[::2].copy(), edges[1::2].copy())
        numbering: defaultdict[str, int] = defaultdict(count().__next__)
        # For each of the spans, the number of the word that stands there.
        numbers = np.fromiter(map(numbering.__getitem__, words_in(codes)), np.int32, self.spans.size)
        self.words = list(numbering)
        self.keys = word_keys(self.words)
        self._by_key = sorted(range(len(self.keys)), key=self.keys.__getitem__)
        self._by_number = numbers.argsort(kind="stable").astype(np.int32)
        self._bounds = np.concatenate([[0], np.bincount(numbers).cumsum()])

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        by_stem = defaultdict(list)
        for number, own in enumerate(stems(self.words, self._language)):
            for stem in own:
                by_stem[stem].append(number)
        return by_stem

    def _between(self, first: str, last: str) -> list[int]:
        key_of = self.keys.__getitem__
        return self._by_key[bisect_left(self._by_key, first, key=key_of) : bisect_right(self._by_key, last, key=key_of)]

    def _matching(self, piece: Piece, exact: bool) -> set[int]:
        (key,) = word_keys([piece.text])
        if piece.form == "prefix":
            numbers = self._between(key, key + "\U0010ffff")
            return {number for number in numbers if not exact or self.words[number].startswith(piece.text)}
        numbers = [number for number in self._between(key, key) if not exact or self.words[number] == piece.text]
        if piece.form == "inflected":
            regular, irregular = inflections_of(piece.text, self._language)
            numbers += [number for stem in regular for number in self._by_stem.get(stem, ())]
            numbers += [number for form in irregular for number in self._between(form, form)]
        return set(numbers)

    def find(self, piece: Piece, exact: bool) -> Spans:
        places = [self._by_number[self._bounds[n] : self._bounds[n + 1]] for n in self._matching(piece, exact)]
        return self.spans.only(np.sort(np.concatenate(places)).astype(np.intp)) if places else NOWHERE
