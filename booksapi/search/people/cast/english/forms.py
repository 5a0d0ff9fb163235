"""The runs of capitalised words in a block, and what stands round each. Which of them are people is decided later."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.match.block import Block
from booksapi.search.match.spans import Positions, Spans
from booksapi.search.match.vocabulary import word_spans
from booksapi.search.people.cast.english import words
from booksapi.search.query import Piece
from booksapi.text.characters import codes_of, distinct_codes, fold, fold_table, text_of
from booksapi.text.common_words import ENGLISH

Marks = NDArray[np.bool_]

# How many words after a name its pronoun is looked for.
_PRONOUN_REACH = 12
_ALSO_CALLED = re.compile(
    r",? \(?(?:(?:who|whom) (?:\w+ ){1,2})?(?:(?:better|otherwise|also|commonly|usually|generally) )?"
    r"(?:alias|known as|nicknamed|nee|(?<!^ )called) \"?"
)
_LONGEST_ALSO_CALLED = 50


class Sign(IntEnum):
    """What may stand round a mention. Each is one bit."""

    OPENS_SENTENCE = 1 << 0
    SPEAKS = 1 << 1
    OWNS = 1 << 2
    AFTER_ARTICLE = 1 << 3
    AS_PLACE = 1 << 4
    BEFORE_HE = 1 << 5
    BEFORE_SHE = 1 << 6


class Sightings(NamedTuple):
    """Where one form stands in a block, and the signs of each mention."""

    positions: Positions
    signs: NDArray[np.uint8]


class Renaming(NamedTuple):
    """A place that says a person is also called something else."""

    position: int
    name: str
    alias: str


class Forms(NamedTuple):
    sightings: dict[str, Sightings]
    renamings: list[Renaming]


NOT_SIGHTED = Sightings(np.empty(0, dtype=np.int32), np.empty(0, dtype=np.uint8))
NO_FORMS = Forms({}, [])


def _of_previous(marks: Marks) -> Marks:
    """Give each word the mark of the word before it."""
    return np.append(False, marks[:-1])


def _of_next(marks: Marks) -> Marks:
    return np.append(marks[1:], False)


class _BlockWords:
    """The words of a block. Each answer is an array with a mark for every word."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.starts, self.ends = word_spans(block.codes)
        self._gaps = np.append(0, self.starts[1:] - self.ends[:-1])
        self._last_of_gap = fold_table().take(block.codes.take(self.starts - 1))
        self._first_of_gap = fold_table().take(block.codes.take(self.starts - self._gaps))
        initials = block.codes.take(self.starts)
        capitals = [letter for letter in text_of(distinct_codes(initials)) if letter.isupper()]
        self.capitalised = np.isin(initials, codes_of("".join(capitals)), kind="table" if capitals else None)

    def among(self, wanted: Iterable[str]) -> Marks:
        """Mark the words that are one of these, in any case."""
        marks = np.zeros(len(self.starts), dtype=bool)
        for word in wanted:
            marks[self.starts.searchsorted(self.block.vocabulary.find(Piece(word, "word", "none"), False).starts)] = (
                True
            )
        return marks

    def after(self, gap: str) -> Marks:
        """Mark the words that have just this gap, of one or two characters, before them."""
        marks: Marks = (self._first_of_gap == ord(gap[0])) & (self._last_of_gap == ord(gap[-1]))
        marks &= self._gaps == len(gap)
        return marks


def _runs(text: _BlockWords) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give the first and the last word of each run of capitalised words."""
    spaced = text.after(" ") | text.after("\xa0")
    is_title = text.among(words.TITLES)
    is_letter = text.ends - text.starts == 1
    is_initial = is_letter & _of_next(text.after(". ") | text.after("'")) & ~text.among(["i"])
    named = text.capitalised & (is_title | is_initial | ~(is_letter | text.among(ENGLISH - words.ALSO_NAMES)))
    named |= text.among(words.PARTICLES) & spaced & _of_previous(named) & _of_next(named & spaced)
    is_shortened = text.among(words.ABBREVIATED) | is_initial
    adjoins = spaced | text.after("-") | text.after("'")
    adjoins |= _of_previous(is_shortened) & (text.after(". ") | text.after(".\xa0"))
    # A title opens a name, whatever stands before it: "Poor Mr. Candy".
    opens_anew = is_title & spaced & ~_of_previous(is_title) & _of_next(named & adjoins)
    goes_on = named & _of_previous(named) & adjoins & ~opens_anew
    firsts, lasts = np.flatnonzero(named & ~goes_on), np.flatnonzero(named & ~_of_next(goes_on))
    has_a_name = ~is_letter[lasts] & (~is_title[lasts] | (firsts < lasts))
    return firsts[has_a_name], lasts[has_a_name]


def _next_pronoun_is(text: _BlockWords, lasts: NDArray[np.intp]) -> tuple[Marks, Marks]:
    """Mark the runs whose next pronoun, close by in their paragraph, is "he"; and those where it is "she"."""
    is_he = text.among(words.HE)
    pronouns = np.flatnonzero(is_he | text.among(words.SHE))
    # A run with no pronoun after it is given the block's first word, which does not come after it.
    following = np.append(pronouns, 0)[pronouns.searchsorted(lasts, "right")]
    in_paragraph = text.block.paragraphs_at(text.starts[following]) == text.block.paragraphs_at(text.starts[lasts])
    is_close = (following > lasts) & (following - lasts <= _PRONOUN_REACH) & in_paragraph
    return is_close & is_he[following], is_close & ~is_he[following]


def _signs(text: _BlockWords, firsts: NDArray[np.intp], lasts: NDArray[np.intp]) -> NDArray[np.uint8]:
    spaced, after_comma, is_speech = text.after(" "), text.after(", "), text.among(words.SPEECH)

    def follows(marks: Marks) -> Marks:
        is_after: Marks = _of_previous(marks) & spaced
        return is_after[firsts]

    owns = _of_next((text.among(["s"]) & text.after("'")) | (text.among(["who"]) & after_comma))[lasts]
    before_he, before_she = _next_pronoun_is(text, lasts)
    marks_by_sign = {
        Sign.OPENS_SENTENCE: ~(spaced | after_comma)[firsts],
        Sign.SPEAKS: follows(is_speech) | _of_next(is_speech & spaced)[lasts],
        Sign.OWNS: owns,
        Sign.AFTER_ARTICLE: follows(text.among(words.ARTICLES)),
        Sign.AS_PLACE: follows(text.among(words.BEFORE_A_PLACE)) & ~owns,
        Sign.BEFORE_HE: before_he,
        Sign.BEFORE_SHE: before_she,
    }
    signs = np.zeros(len(firsts), dtype=np.uint8)
    for sign, marks in marks_by_sign.items():
        signs[marks] |= np.uint8(sign)
    return signs


def _key(written: str) -> str:
    return fold(written).replace("\xa0", " ")


def _renamings(text: _BlockWords, runs: Spans) -> list[Renaming]:
    """Find the runs that have nothing but "alias", "known as" or the like between them and the run before."""
    renamings = []
    cues = text.starts[text.among(["alias", "known", "nicknamed", "nee", "called"])]
    for index in np.unique(runs.starts.searchsorted(cues)).tolist():
        if 0 < index < runs.size and runs.starts[index] - runs.ends[index - 1] <= _LONGEST_ALSO_CALLED:
            (start, end), (alias_start, alias_end) = runs.only(slice(index - 1, index + 1)).pairs()
            if _ALSO_CALLED.fullmatch(_key(text.block.text(end, alias_start))):
                name, alias = text.block.text(start, end), text.block.text(alias_start, alias_end)
                renamings.append(Renaming(alias_start, _key(name), _key(alias)))
    return renamings


def read_forms(block: Block) -> Forms:
    """Find every form of name in a block. Each mention is read from its own paragraph alone."""
    if not block.vocabulary.list_keys():
        return NO_FORMS
    text = _BlockWords(block)
    firsts, lasts = _runs(text)
    runs, signs = Spans(text.starts[firsts], text.ends[lasts]), _signs(text, firsts, lasts)
    whole_text = text_of(block.codes)
    by_writing: defaultdict[str, list[int]] = defaultdict(list)
    for index, (start, end) in enumerate(runs.pairs()):
        by_writing[whole_text[start:end]].append(index)
    by_form: defaultdict[str, list[int]] = defaultdict(list)
    for written, indices in by_writing.items():
        by_form[_key(written)] += indices
    in_order = {form: np.array(sorted(indices)) for form, indices in by_form.items()}
    sightings = {form: Sightings(runs.starts[indices], signs[indices]) for form, indices in in_order.items()}
    return Forms(sightings, _renamings(text, runs))
