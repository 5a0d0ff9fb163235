"""What must be the same in a quote and in the book: the letters, where words part, and the numbers.

Case, punctuation and the amount of white space may differ. So may a hyphen or an apostrophe inside a word.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.block import Block
from booksapi.search.match.spans import Spans
from booksapi.text.characters import SPACE, UNSPACED, WORD, codes_of, fold, fold_table, kind_of, kind_table, text_of
from booksapi.text.words import word_keys

# How far from a position the text can decide whether a word or a number goes on across it.
_NEIGHBOURHOOD = 5

# The patterns here match folded text, which has one width, one hyphen and one apostrophe.
_FRACTIONS = "¼-¾⅐-⅞"
_POWERS = "⁰¹²³⁴-⁹⁻"
_CURRENCIES = "$¢£¥₠-₿"
# Marks that change a number, and so count as its digits do. Each alternative starts with the mark, which is quickest.
_NUMBER_MARK = re.compile(
    rf"""[%‰{_FRACTIONS}{_CURRENCIES}]
    | [.,:/⁄·](?<=\d.)(?=\d)                    # 1.5, 3:16, 1/2
    | \.(?<![^-+\s(*_{_CURRENCIES}]\.)(?=\d)    # .5
    | -(?<![-%°℃]-)(?=[{_CURRENCIES}]?\.?\d)    # -5, unless it follows a word or a number
    | [+±×÷<>≤≥](?=\ ?\d)
    | [{_POWERS}](?<=[\d{_POWERS}].)""",
    re.VERBOSE,
)
# The comma of 1,500 only groups its digits.
_GROUPED_NUMBER = re.compile(r"[1-9](?<![\d.,].)\d{0,2}(?:,\d{3})+(?!\d)")

_HAN_DIGITS, _HAN_UNITS = "一二三四五六七八九", "零〇十百千万亿"
# Matches at a position that is inside a number, or between a word and what negates it.
_TIE = re.compile(
    rf"""(?<=\d)(?=[-.,:/⁄·]\d|[%‰{_FRACTIONS}{_POWERS}])
    | (?<=\d[-.,:/⁄·])(?=\d)
    | (?<=[{_HAN_DIGITS}{_HAN_UNITS}两])(?=[{_HAN_UNITS}])
    | (?<=[{_HAN_UNITS}])(?=[{_HAN_DIGITS}])
    | (?<=n)(?='t\b) | (?<=n')(?=t\b)
    | (?<=\bnon-)(?=\w) | (?<=\bnon)(?=-\w)""",
    re.VERBOSE,
)
# A span that has none of these beside it is tied to nothing, provided that it is made of whole words.
_MAY_TIE = re.compile(rf"[-.,:/⁄·'%‰\dnt{_FRACTIONS}{_POWERS}{_HAN_DIGITS}{_HAN_UNITS}两]")


def _is_number_mark(text: str, at: int) -> bool:
    """Tell whether the character here is a part of a number. The hyphens of B-52 and 3-5 are no minus signs."""
    is_hyphen = text[at] == "-" and at > 0 and kind_of(text[at - 1]) == WORD
    return not is_hyphen and _NUMBER_MARK.match(text, at) is not None


def _is_inside_word(text: str, at: int) -> bool:
    """Tell whether a position in folded text is inside a word or a number, so that no quote may start or end there."""
    if not 0 < at < len(text):
        return False
    before = text[at - 1]
    if kind_of(before) == kind_of(text[at]) == WORD or _TIE.match(text, at):
        return True
    if before not in "-.":
        return False
    return _is_number_mark(text, at - 1)  # a minus sign, or the point of .5


def is_inside_word(block: Block, position: int) -> bool:
    """Tell whether a position in a block is inside a word or a number."""
    start = max(0, position - _NEIGHBOURHOOD)
    return _is_inside_word(fold(block.text(start, position + _NEIGHBOURHOOD)), position - start)


def _are_inside_words(block: Block, positions: NDArray[np.int32], neighbours: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Mark the positions that are inside a word, looking only at those whose outer neighbour makes that possible."""
    codes = fold_table()[block.codes[neighbours]]
    suspect_codes = [code for code in np.unique(codes).tolist() if _MAY_TIE.match(chr(code))]
    suspects = np.flatnonzero(np.isin(codes, suspect_codes))
    are_inside = np.zeros(len(positions), dtype=bool)
    are_inside[suspects] = [is_inside_word(block, position) for position in positions[suspects].tolist()]
    return are_inside


def uncut(block: Block, spans: Spans) -> Spans:
    """Keep the occurrences of a phrase that cut nothing short, as "5 mg" does in "1.5 mg"."""
    cut_at_start = _are_inside_words(block, spans.starts, spans.starts - 1)
    cut_at_end = _are_inside_words(block, spans.ends, spans.ends)
    return spans.only(~(cut_at_start | cut_at_end))


def spelled_plainly(text: str) -> str:
    """Fold a text as a search does, with ß and æ spelled out. Its length may change."""
    return " ".join(word_keys([text]))


class Wording:
    """The characters of a text that a quote must have too, and how each stands to the one before."""

    def __init__(self, text: str) -> None:
        """The text must be spelled plainly."""
        self._text = text
        codes = codes_of(text)
        kinds = kind_table()[codes]
        is_kept = (kinds == WORD) | (kinds == UNSPACED)
        is_grouping = np.zeros(len(codes), dtype=bool)
        is_digit = (codes >= ord("0")) & (codes <= ord("9"))
        for mark in _NUMBER_MARK.finditer(text):
            is_kept[mark.start()] = _is_number_mark(text, mark.start())
        for number in _GROUPED_NUMBER.finditer(text):
            is_grouping[number.start() : number.end()] = ~is_digit[number.start() : number.end()]
        self._positions = np.flatnonzero(is_kept & ~is_grouping)
        self._kept = text_of(codes[self._positions])

        # Each of these arrays has an entry for each gap between two kept characters.
        left, right = self._positions[:-1], self._positions[1:]
        is_empty = (right == left + 1) | is_grouping[right - 1]
        spaces_so_far = np.cumsum(kinds <= SPACE)
        has_space = spaces_so_far[right] > spaces_so_far[left]
        is_letter = (kinds == WORD) & ~is_digit
        between_letters = is_letter[left] & is_letter[right]
        between_digits = is_digit[left] & is_digit[right]
        # Any other gap, as in to-morrow, 300mg or Chinese, may be written open or closed.
        self._is_closed = (between_letters | between_digits) & is_empty
        self._is_open = (between_letters & has_space) | (between_digits & ~is_empty)

    def _parts_words_alike(self, quote: "Wording", at: int) -> bool:
        """Tell whether the quote, whose characters stand here from `at` on, has its words parted as they are here."""
        gaps = slice(at, at + len(quote._is_open))
        return not ((self._is_open[gaps] & quote._is_closed) | (self._is_closed[gaps] & quote._is_open)).any()

    def occurrences(self, quote: "Wording", earliest: int = 0) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each place in the text that is worded as the quote is, from `earliest` on."""
        at = self._kept.find(quote._kept, int(self._positions.searchsorted(earliest))) if quote._kept else -1
        while at >= 0:
            start, end = int(self._positions[at]), int(self._positions[at + len(quote._kept) - 1]) + 1
            is_cut = _is_inside_word(self._text, start) or _is_inside_word(self._text, end)
            if not is_cut and self._parts_words_alike(quote, at):
                yield start, end
            at = self._kept.find(quote._kept, at + 1)
