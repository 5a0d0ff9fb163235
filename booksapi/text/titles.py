"""Finding a book or a chapter by its title, however the caller remembers it."""

import re
import unicodedata
from collections.abc import Sequence

from booksapi.text.characters import fold
from booksapi.text.normal_form import one_line
from booksapi.text.numerals import CHINESE_NUMERALS, ENGLISH_NUMBERS, number_of

_UNSPACED = r"\u0e00-\u109f\u2e80-\ud7ff\U00020000-\U0003ffff"
_TENS = "|".join(word for word in ENGLISH_NUMBERS if word.endswith("ty"))
_ONES = "|".join(word for word, value in ENGLISH_NUMBERS.items() if value < 10)
_TOKEN = re.compile(rf"[{CHINESE_NUMERALS}]+|\d+|(?:{_TENS})[- ](?:{_ONES})\b|[^\W\d_{_UNSPACED}]+|[^\W_]")
_CHAPTER_NUMBER = re.compile(r" (?:(?:chapter|chap|ch|chapitre|kapitel|capitulo) |第 (?=\d+ [章回话] ))?(\d+) ")
_ONLY_A_NUMBER = re.compile(r" (?:chapter|chap|ch|第) (\d+) (?:[章回话] )?")


def _tokens(title: str) -> str:
    """The title's folded words and characters between spaces, with every numeral in digits."""
    tokens = _TOKEN.findall(fold(unicodedata.normalize("NFKC", title)))
    return "".join(f" {token if (value := number_of(token)) is None else value}" for token in tokens) + " "


def is_mere_number(title: str) -> bool:
    return len(title) < 30 and bool(re.fullmatch(r" (?:\S+ )?\d+ (?:\S )?", _tokens(title)))


class Titles:
    def __init__(self, titles: Sequence[str]) -> None:
        self._written = list(titles)
        self._folded = [fold(" ".join(title.split())) for title in titles]
        self._tokens = [_tokens(title) for title in titles]

    def _fits(self, asked: str) -> list[list[int]]:
        """The places of the titles that fit, for each way of fitting, from the closest to the loosest."""
        asked = one_line(asked)
        folded, tokens = fold(" ".join(asked.split())), _tokens(asked)
        worded = list(enumerate(self._tokens)) if tokens.strip() else []
        # 第12 is no part of 第120章.
        inside = re.compile(r"(?<!\d)" * folded[:1].isdigit() + re.escape(folded) + r"(?!\d)" * folded[-1:].isdigit())
        number = _ONLY_A_NUMBER.fullmatch(tokens)
        return [
            [place for place, title in enumerate(self._written) if title == asked],
            [place for place, title in enumerate(self._folded) if title == folded],
            [place for place, title in worded if title == tokens],
            [place for place, title in worded if tokens in title],
            # "Chapter 34" is also the chapter entitled XXXIV, and 第8章 the one entitled 第八回.
            [at for at, title in worded if number and (own := _CHAPTER_NUMBER.match(title)) and own[1] == number[1]],
            [place for place, title in enumerate(self._folded) if not number and folded and inside.search(title)],
        ]

    def closest(self, asked: str, among_first: int | None = None) -> list[int]:
        fits = (
            [place for place in places if among_first is None or place < among_first] for places in self._fits(asked)
        )
        return next(filter(None, fits), [])

    def fitting(self, asked: str) -> set[int]:
        return {place for places in self._fits(asked) for place in places}
