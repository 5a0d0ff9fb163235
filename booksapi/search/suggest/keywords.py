"""A sentence cut into those of its words that the book has."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, bare, phrase
from booksapi.text.characters import UNSPACED, fold, kind_of
from booksapi.text.common_words import CHINESE_FILLER, ENGLISH, SELDOM_FIRST, SELDOM_LAST
from booksapi.text.words import word_keys

_LONGEST_WORD = 6
_LONGEST_SENTENCE = 80
# A single character says little, unless it is all that the book has of a run no longer than this.
_SHORT_RUN = 3
# Keeps a string from looking frequent merely because the text is tiny.
_PRIOR_CHARS = 1000
# Added to a string's cost for a function character at its edge.
_RAGGED_COST = 3
# Added for each character past two, and divided by the count: a long string that occurs once is mostly a coincidence.
_LENGTH_COST = 2.5


class _Segmentation(NamedTuple):
    """One way to cut a run of characters into strings."""

    cost: float  # the negative logarithm of its likelihood
    strings: list[str]


def _cost(string: str, count: int, chars: int) -> float:
    """Say how unlikely it is that a string is a word, given its count in a text of `chars` characters."""
    cost = math.log(chars / count)
    if len(string) > 1 and (fold(string[0]) in SELDOM_FIRST or fold(string[-1]) in SELDOM_LAST):
        cost += _RAGGED_COST
    return cost + _LENGTH_COST * max(0, len(string) - 2) / count


def _segmented(scopes: list[Scope], run: str) -> list[str]:
    """Cut the run into strings of the book in the likeliest way, taking each to be as likely as it is frequent."""
    chars = _PRIOR_CHARS + sum(scope.chars for scope in scopes)
    best = [_Segmentation(0.0, [])]  # best[n] is the best way to cut the first n characters
    for end in range(1, len(run) + 1):
        # A character may be skipped, at the cost of one that occurs once.
        options = [_Segmentation(best[-1].cost + math.log(chars), best[-1].strings)]
        for start in reversed(range(max(end - _LONGEST_WORD, 0), end)):
            string = run[start:end]
            count = sum(scope.count(phrase(string)) for scope in scopes)
            if not count:
                break
            before = best[start]
            options.append(_Segmentation(before.cost + _cost(string, count, chars), [*before.strings, string]))
        best.append(min(options))
    return best[-1].strings


def _runs(text: str) -> Iterator[str]:
    """Yield the runs of unspaced characters that stand between punctuation and filler."""
    kept = list(text)
    for filler in CHINESE_FILLER.finditer(fold(text)):
        kept[filler.start() : filler.end()] = " " * len(filler[0])
    return ("".join(run) for kind, run in groupby(kept, kind_of) if kind == UNSPACED)


def _unspaced_keywords(scopes: list[Scope], text: str) -> Iterator[str]:
    for run in _runs(text[:_LONGEST_SENTENCE]):
        strings = _segmented(scopes, run)
        is_alone = len(strings) == 1 and len(run) <= _SHORT_RUN
        if is_alone and fold(strings[0]) not in SELDOM_FIRST | SELDOM_LAST:
            yield strings[0]
        else:
            yield from (string for string in strings if len(string) > 1)


def keywords(scope: Scope, titles: Scope, pattern: Pattern) -> list[Pattern]:
    """Cut a pattern into words, less the filler. Chinese gives only strings that occur; a spaced word need not."""
    found: list[str] = []
    for piece in pattern.pieces:
        if piece.form == "characters":
            found += _unspaced_keywords([scope, titles], piece.text)
        elif word_keys([piece.text])[0] not in ENGLISH:
            found.append(piece.text)
    return [bare(text) for text in dict.fromkeys(found)]
