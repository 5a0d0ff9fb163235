"""Finding a book or a chapter by its title, however the caller remembers it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from booksapi.text.characters import fold
from booksapi.text.normal_form import one_line
from booksapi.text.numerals import CHINESE_NUMERALS, ENGLISH_NUMBERS, number_of

_UNSPACED = r"\u0e00-\u109f\u2e80-\ud7ff\U00020000-\U0003ffff"
_TENS = "|".join(word for word in ENGLISH_NUMBERS if word.endswith("ty"))
_ONES = "|".join(word for word, value in ENGLISH_NUMBERS.items() if value < 10)
_TOKEN = re.compile(rf"[{CHINESE_NUMERALS}]+|\d+|(?:{_TENS})[- ](?:{_ONES})\b|[^\W\d_{_UNSPACED}]+|[^\W_]")
_CHAPTER_NUMBER = re.compile(r" (?:(?:chapter|chap|ch|chapitre|kapitel|capitulo) |第 (?=\d+ [章回话] ))?(\d+) ")
_ONLY_A_NUMBER = re.compile(r" (?:chapter|chap|ch|第) (\d+) (?:[章回话] )?")
_MERE_NUMBER = re.compile(r" (?:\S+ )?\d+ (?:\S )?")
_LONGEST_MERE_NUMBER = 29


def _tokens(title: str) -> str:
    """Write a title's folded words and characters between spaces, with every numeral in digits."""
    written = " "
    for token in _TOKEN.findall(fold(unicodedata.normalize("NFKC", title))):
        value = number_of(token)
        written += f"{token if value is None else value} "
    return written


def _folded(title: str) -> str:
    return fold(" ".join(title.split()))


def _as_part_of_a_title(folded: str) -> re.Pattern[str]:
    """Make a pattern that finds a text anywhere, except within a longer number: 第12 is no part of 第120章."""
    pattern = re.escape(folded)
    if folded[0].isdigit():
        pattern = rf"(?<!\d){pattern}"
    if folded[-1].isdigit():
        pattern = rf"{pattern}(?!\d)"
    return re.compile(pattern)


def _chapter_number(tokens: str) -> str | None:
    found = _CHAPTER_NUMBER.match(tokens)
    return found[1] if found else None


def _places(titles: Sequence[str], fits: Callable[[str], object]) -> list[int]:
    return [place for place, title in enumerate(titles) if fits(title)]


def is_mere_number(title: str) -> bool:
    """Tell whether a title, such as "Scene II" or 第三章, numbers its chapter without naming it."""
    return len(title) <= _LONGEST_MERE_NUMBER and bool(_MERE_NUMBER.fullmatch(_tokens(title)))


class Titles:
    """A list of titles, which are known by their places in it."""

    def __init__(self, titles: Sequence[str]) -> None:
        self._written = list(titles)
        self._folded = [_folded(title) for title in titles]
        self._tokens = [_tokens(title) for title in titles]

    def _fits(self, asked: str) -> Iterator[list[int]]:
        """Give the places of the titles that fit, for each way of fitting, from the closest to the loosest."""
        asked = one_line(asked)
        folded, tokens = _folded(asked), _tokens(asked)
        yield _places(self._written, lambda title: title == asked)
        yield _places(self._folded, lambda title: title == folded)
        if tokens.strip():
            yield _places(self._tokens, lambda title: title == tokens)
            yield _places(self._tokens, lambda title: tokens in title)
        if number := _ONLY_A_NUMBER.fullmatch(tokens):
            # "Chapter 34" is also the chapter entitled XXXIV, and 第8章 the one entitled 第八回.
            yield _places(self._tokens, lambda title: _chapter_number(title) == number[1])
        elif folded:
            yield _places(self._folded, _as_part_of_a_title(folded).search)

    def closest(self, asked: str, among_first: int | None = None) -> list[int]:
        """List the places of the titles that fit in the closest way that any does."""
        for places in self._fits(asked):
            allowed = [place for place in places if among_first is None or place < among_first]
            if allowed:
                return allowed
        return []

    def fitting(self, asked: str) -> set[int]:
        """Give the places of the titles that fit in any way."""
        return {place for places in self._fits(asked) for place in places}
