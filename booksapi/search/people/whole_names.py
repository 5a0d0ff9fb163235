"""Telling a whole name or word from a piece of one, and from two run together, without a dictionary."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from booksapi.search.match.scope import Scope
from booksapi.search.query import phrase
from booksapi.text.characters import UNSPACED, fold, fold_table, kind_table
from booksapi.text.common_words import ENGLISH, PARTICLES, SELDOM_FIRST, SELDOM_IN_A_TERM, SELDOM_LAST, SPEECH

_MOST_LOOKED_AT = 400
_LONGEST_NAME = 8
# A string that goes on with one same character this often is a piece of something longer.
_MOSTLY = 0.62
# How many times more often than by chance a string's halves must meet. A rare one reaches the lower figure by accident,
# so it needs the higher unless it often opens a clause, as names do.
_LEAST_COHESION, _LEAST_COHESION_IF_RARE, _RARE = 12, 40, 60
_LEAST_BOUND = 8
_WORD_BEFORE, _WORD_AFTER = re.compile(r"\b([^\W\d]+) $"), re.compile(r"(?:['’]s)? ([^\W\d]+)\b")


class Whole(NamedTuple):
    text: str
    weight: float  # higher the more often it opens or closes a clause, as names do


class _Side(NamedTuple):
    commonest: str
    share: float  # of the commonest neighbour
    free: float  # the share of occurrences with no letter beside them


def _places(scope: Scope, text: str) -> list[tuple[int, int, int]]:
    """An even sample of the occurrences: each one's stretch, start and end."""
    step = 1 + scope.count(phrase(text)) // 60
    everywhere = [(at, spans) for at, spans in enumerate(scope.occurrences(phrase(text)))]
    return [
        (at, start, end)
        for at, spans in everywhere
        for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
    ][::step]


def _sides(scope: Scope, text: str) -> tuple[_Side, _Side]:
    pairs = list(zip(scope.stretches, scope.occurrences(phrase(text)), strict=True))
    step = 1 + scope.count(phrase(text)) // _MOST_LOOKED_AT

    def side(before: bool) -> _Side:
        codes = np.concatenate([each.block.codes[spans.starts - 1 if before else spans.ends] for each, spans in pairs])[
            ::step
        ]
        letters = Counter(fold_table()[codes[kind_table()[codes] == UNSPACED]].tolist())
        commonest, count = letters.most_common(1)[0] if letters else (0, 0)
        return _Side(chr(commonest), count / len(codes), 1 - letters.total() / len(codes))

    return side(before=True), side(before=False)


def _holds_together(scope: Scope, text: str, before: _Side) -> bool:
    """However it is cut in two, the halves meet far more often than by chance, and neither is mostly used alone."""
    count = scope.count(phrase(text))
    least = _LEAST_COHESION_IF_RARE if count < _RARE and before.free < 0.3 else _LEAST_COHESION
    for at in range(1, len(text)):
        left, right = scope.count(phrase(text[:at])), scope.count(phrase(text[at:]))
        if count * max(scope.chars, 100_000) < least * left * right:
            return False
        if len(text) > 2 and count < 0.25 * min(left, right):
            return False
    return True


def _is_bound(scope: Scope, text: str, part: str) -> bool:
    """Whether the part hardly occurs but in this text."""
    return scope.count(phrase(text)) >= max(_LEAST_BOUND, 0.85 * scope.count(phrase(part)))


def trimmed(scope: Scope, text: str) -> str:
    """Without the function characters at its edges, unless they belong to it, as in 令狐冲 and 哪吒."""
    while len(text) > 1:
        if text[0] in SELDOM_FIRST and (text[0] in PARTICLES or not _is_bound(scope, text, text[1:])):
            text = text[1:]
        elif text[-1] in SELDOM_LAST and (text[-1] in PARTICLES | SPEECH or not _is_bound(scope, text, text[:-1])):
            text = text[:-1]
        else:
            break
    return text


def _has_grammar_inside(scope: Scope, text: str) -> bool:
    return any(
        text[at] in PARTICLES or not (_is_bound(scope, text, text[at:]) and _is_bound(scope, text, text[: at + 1]))
        for at in range(1, len(text) - 1)
        if text[at] in SELDOM_IN_A_TERM
    )


def whole_string(scope: Scope, text: str) -> Whole | None:
    """The name or word of unspaced characters that this string is, or is nearly always a part of."""
    while len(text) <= _LONGEST_NAME:
        before, after = _sides(scope, text)
        if after.share >= _MOSTLY:
            text += after.commonest
        elif before.share >= _MOSTLY:
            text = before.commonest + text
        else:
            text = trimmed(scope, text)
            is_whole = len(text) > 1 and not _has_grammar_inside(scope, text) and _holds_together(scope, text, before)
            return Whole(text, 1 + min(before.free, 0.4) + min(after.free, 0.2)) if is_whole else None
    return None


def whole_name(scope: Scope, word: str) -> str | None:
    """The name that a word is, with the capitalised word that mostly stands beside it; None if it is no name."""
    places = _places(scope, word)
    capitalised = 0
    pairs: Counter[str] = Counter()
    for at, start, end in places:
        stretch = scope.stretches[at]
        is_capitalised = stretch.block.text(start, end)[0].isupper()
        capitalised += is_capitalised
        before = _WORD_BEFORE.search(stretch.block.text(max(start - 25, stretch.start), start))
        after = _WORD_AFTER.match(stretch.block.text(end, min(end + 25, stretch.end)))
        for other in (before, after) if is_capitalised else ():
            if other and other[1][0].isupper() and other[1].lower() not in ENGLISH:
                pairs[fold(other[0] + word if other is before else word + other[0])] += 1
    pair, count = pairs.most_common(1)[0] if pairs else (word, 0)
    if count > max(capitalised / 2, len(places) / 4):
        return pair
    return word if capitalised >= 0.8 * len(places) else None
