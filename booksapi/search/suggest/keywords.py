"""A sentence cut into those of its words that the book has."""

import math
from collections.abc import Iterator
from itertools import groupby

from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, bare, phrase
from booksapi.text.characters import UNSPACED, fold, kind_of
from booksapi.text.common_words import CHINESE_FILLER, ENGLISH, SELDOM_FIRST, SELDOM_LAST
from booksapi.text.words import word_keys

_LONGEST_WORD = 6
_LONGEST_SENTENCE = 80


def _segmented(scopes: list[Scope], run: str) -> list[str]:
    """The likeliest way to cut the run into strings of the book, taking each to be as likely as it is frequent."""
    chars = 1000 + sum(scope.chars for scope in scopes)
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(run) + 1):
        options = [(best[end - 1][0] + math.log(chars), best[end - 1][1])]
        for start in range(end - 1, max(end - _LONGEST_WORD, 0) - 1, -1):
            piece = run[start:end]
            if not (count := sum(scope.count(phrase(piece)) for scope in scopes)):
                break
            is_ragged = len(piece) > 1 and (fold(piece[0]) in SELDOM_FIRST or fold(piece[-1]) in SELDOM_LAST)
            # A long string that occurs once is a coincidence more often than it is a word.
            cost = math.log(chars / count) + 3 * is_ragged + 2.5 * max(0, len(piece) - 2) / count
            options.append((best[start][0] + cost, [*best[start][1], piece]))
        best.append(min(options))
    return best[-1][1]


def _runs(text: str) -> Iterator[str]:
    """The stretches of unspaced characters between punctuation and filler."""
    kept = list(text)
    for filler in CHINESE_FILLER.finditer(fold(text)):
        kept[filler.start() : filler.end()] = " " * len(filler[0])
    return ("".join(run) for kind, run in groupby(kept, kind_of) if kind == UNSPACED)


def keywords(scope: Scope, titles: Scope, pattern: Pattern) -> list[Pattern]:
    """Chinese comes back as strings that occur; a spaced word, whether it occurs or not."""
    found: list[str] = []
    for piece in pattern.pieces:
        if piece.form != "characters":
            found += [piece.text] * (word_keys([piece.text])[0] not in ENGLISH)
            continue
        for run in _runs(piece.text[:_LONGEST_SENTENCE]):
            parts = _segmented([scope, titles], run)
            # A single character says little, unless it is all that there is.
            is_all = len(parts) == 1 and len(run) <= 3 and fold(parts[0]) not in SELDOM_FIRST | SELDOM_LAST
            found += [part for part in parts if len(part) > 1 or is_all]
    return [bare(text) for text in dict.fromkeys(found)]
