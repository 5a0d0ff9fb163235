"""Finding a book or a chapter by its title, however the caller remembers it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from booksapi.text.characters import fold
from booksapi.text.normal_form import one_line
from booksapi.text.numerals import CHINESE_NUMERALS, ENGLISH_NUMBERS, number_of

_UNSPACED = r"\u0e00-\u109f\u2e80-\ud7ff\U00020000-\U0003ffff"
_TENS = "|".join(word for word in ENGLISH_NUMBERS if word.endswith("ty"))
_ONES = "|".join(word for word, value in ENGLISH_NUMBERS.items() if value < 10)
_TOKEN = re.compile(rf"[{CHINESE_NUMERALS}]+|\d+|(?:{_TENS})[- ](?:{_ONES})\b|[^\W\d_{_UNSPACED}]+|[^\W_]")
_CHAPTER_NUMBER = re.compile(r" (?:(?:chapter|chap|ch|chapitre|kapitel|capitulo) |第 (?=\d+ [章回话] ))?(\d+) ")
_ONLY_A_NUMBER = re.compile(r" (?:chapter|chap|ch|section|第) (\d+) (?:[章回话] )?")
# A word and its number, in either order: Book 2, Book the Second, Second Book, 第二卷, 卷二.
_LABEL = re.compile(r" (?:the |第 )?(?:(?P<word>[^\d ]+) (?:the )?(?P<number>\d+)|(?P<ordinal>\d+) (?P<noun>[^\d ]+)) ")
_SECTION = re.compile(
    r"(?:(?:section|sec\.?|chapter|appendix|§|第) ?)?(?P<number>(?:\d+|[a-z])(?:\.\d+)+)(?: ?[节章]|\.)?"
)
_MERE_NUMBER = re.compile(r" (?:\S+ )?\d+ (?:\S )?")
_LONGEST_MERE_NUMBER, _MOST_TOKENS_OF_A_MERE_NUMBER = 29, 3


def _split(title: str) -> list[str]:
    """Cut a title into its folded words, numerals and Chinese characters."""
    return _TOKEN.findall(fold(unicodedata.normalize("NFKC", title)))


def _tokens(title: str) -> str:
    """Write a title's folded words and characters between spaces, with every numeral in digits."""
    written = " "
    for token in _split(title):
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


def _label(found: re.Match[str] | None) -> tuple[str, str] | None:
    return (found["word"] or found["noun"], found["number"] or found["ordinal"]) if found else None


def _section_number(folded: str) -> str | None:
    found = _SECTION.match(folded)
    return found["number"] if found else None


@lru_cache(maxsize=10_000)  # it is asked for every hit that is shown
def is_mere_number(title: str) -> bool:
    """Tell whether a title, such as "Scene II" or 第三章, numbers its chapter without naming it."""
    is_short = len(title) <= _LONGEST_MERE_NUMBER and len(_split(title)) <= _MOST_TOKENS_OF_A_MERE_NUMBER
    return is_short and bool(_MERE_NUMBER.fullmatch(_tokens(title)))


def is_label(name: str) -> bool:
    """Tell whether a name is a word and a number, as "Book 2", 第二卷 and "Section 2.1" are."""
    return bool(_LABEL.fullmatch(_tokens(name)) or _SECTION.fullmatch(_folded(name)))


class Titles:
    """A list of titles, which are known by their places in it."""

    def __init__(self, titles: Sequence[str]) -> None:
        self._written = list(titles)
        self._folded = [_folded(title) for title in titles]
        self._tokens = [_tokens(title) for title in titles]

    def _fits(self, asked: str, among: range | None = None) -> Iterator[list[int]]:
        """Give the places of the titles that fit, for each way of fitting, from the closest to the loosest."""

        def places(titles: list[str], fits: Callable[[str], object]) -> list[int]:
            return [place for place in (range(len(titles)) if among is None else among) if fits(titles[place])]

        asked = one_line(asked)
        folded, tokens = _folded(asked), _tokens(asked)
        yield places(self._written, lambda title: title == asked)
        yield places(self._folded, lambda title: title == folded)
        if section := _SECTION.fullmatch(folded):
            yield places(self._folded, lambda title: _section_number(title) == section["number"])
        if tokens.strip():
            yield places(self._tokens, lambda title: title == tokens)
            if label := _label(_LABEL.fullmatch(tokens)):
                yield places(self._tokens, lambda title: _label(_LABEL.match(title)) == label)
            yield places(self._tokens, lambda title: tokens in title)
        if number := _ONLY_A_NUMBER.fullmatch(tokens):
            # "Chapter 34" is also the chapter entitled XXXIV, and 第8章 the one entitled 第八回.
            yield places(self._tokens, lambda title: _chapter_number(title) == number[1])
        elif folded:
            yield places(self._folded, _as_part_of_a_title(folded).search)

    def closest(self, asked: str, among: range | None = None) -> list[int]:
        """List the places of the titles that fit in the closest way that any does, of all or among some places."""
        return next(filter(None, self._fits(asked, among)), [])

    def fitting(self, asked: str) -> set[int]:
        """Give the places of the titles that fit in any way."""
        return {place for places in self._fits(asked) for place in places}
