"""Telling the punctuation of a sentence from the punctuation that belongs to a term, as in C++ or f(x)."""

import re

_STOPS = "?.!:;…—？。．！：；"
_QUOTATION_MARKS = "'‘’«»‹›"
_BRACKETS = dict(zip("([（［【《〈〔", ")]）］】》〉〕", strict=True))
# A double quotation mark opens a phrase, so only one that closes nothing can be left on a term.
_LEADING = "¿¡" + _QUOTATION_MARKS
_TRAILING = _STOPS + _QUOTATION_MARKS + '"”＂」』'
_ALL_MARKS = frozenset([*_LEADING, *_TRAILING, *_BRACKETS, *_BRACKETS.values()])
# The last full stop of U.S.A., e.g. or Ph.D. is a part of it.
_ENDS_WITH_INITIAL = re.compile(r"[^\W\d_]\.[^\W\d_]\.$")


def are_sentence_marks(text: str) -> bool:
    """Tell whether the text is nothing but stops, brackets and quotation marks."""
    return _ALL_MARKS.issuperset(text)


def _bracket_pairs(text: str) -> dict[int, int]:
    """Map the position of each bracket that is closed to that of its partner, and the other way round."""
    partners: dict[int, int] = {}
    unclosed: list[int] = []
    for at, character in enumerate(text):
        if character in _BRACKETS:
            unclosed.append(at)
        elif unclosed and character == _BRACKETS[text[unclosed[-1]]]:
            opening = unclosed.pop()
            partners[opening], partners[at] = at, opening
    return partners


def without_sentence_marks(term: str) -> str:
    """Drop the stops after a term, and the quotation marks and brackets round it. Mere punctuation stays whole."""
    if not any(character.isalnum() for character in term):
        return term
    partners = _bracket_pairs(term)
    first, last = 0, len(term) - 1
    while True:
        if term[first] in _LEADING or (term[first] in _BRACKETS and first not in partners):
            first += 1
        elif term[last] in _BRACKETS.values() and last not in partners:
            last -= 1
        elif partners.get(first) == last:
            first, last = first + 1, last - 1
        elif term[last] in _TRAILING and not _ENDS_WITH_INITIAL.search(term, first, last + 1):
            last -= 1
        else:
            return term[first : last + 1]
