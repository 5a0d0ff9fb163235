"""Any text as the things that a passage is scored by: its words, and the characters and pairs of unspaced scripts."""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from booksapi.search.query import Pattern, Piece
from booksapi.text.characters import UNSPACED, WORD, fold, kind_of
from booksapi.text.common_words import CHINESE_FILLER, ENGLISH, SELDOM_FIRST, SELDOM_LAST
from booksapi.text.normal_form import one_line
from booksapi.text.words import word_keys

_MOST_CUES = 160
_LONGEST_NAME = 4  # in unspaced characters
# A word or a pair weighs 1. So does a function word, if the question has nothing else.
_FUNCTION_WORD, _CHARACTER = 0.3, 0.6
# They ask, and an answer has no reason to repeat them.
_ASKING = frozenset(["what", "who", "whom", "whose", "why", "how", "which", "where", "when", "did", "does", "do"])
_FUNCTION_CHARACTERS = SELDOM_FIRST & SELDOM_LAST


class Cue(NamedTuple):
    """One thing that speaks for a passage which has it."""

    pattern: Pattern
    weight: float
    is_telling: bool  # it is reason enough to show a passage
    is_character: bool = False  # one of those in the question's pairs, and no function character


class Run(NamedTuple):
    """A word of the question, or unspaced characters between its punctuation and its filler."""

    text: str
    is_word: bool

    @property
    def is_function_word(self) -> bool:
        return word_keys([self.text])[0] in ENGLISH if self.is_word else fold(self.text) in _FUNCTION_CHARACTERS

    @property
    def pairs(self) -> list[str]:
        return [] if self.is_word else [one + other for one, other in pairwise(self.text)]


def pattern_of(text: str) -> Pattern:
    """Make the pattern of one word, with its inflections, or of some unspaced characters."""
    piece = Piece(text, "inflected" if kind_of(text[0]) == WORD else "characters", "none")
    return Pattern(text, (piece,), exact=False, quoted=False)


def _runs(text: str) -> Iterator[Run]:
    for kind, characters in groupby(text, kind_of):
        if kind in (WORD, UNSPACED):
            yield Run("".join(characters), is_word=kind == WORD)


def _without_filler(text: str) -> str:
    kept = list(text)
    for filler in CHINESE_FILLER.finditer(fold(text)):
        kept[filler.start() : filler.end()] = " " * len(filler[0])
    return "".join(kept)


def _cues_of(run: Run, is_all_filler: bool) -> Iterator[Cue]:
    if is_all_filler or run.is_word or len(run.text) == 1:
        is_telling = is_all_filler or not run.is_function_word
        for text in run.pairs or [run.text]:
            yield Cue(pattern_of(text), 1 if is_telling else _FUNCTION_WORD, is_telling)
        return
    for pair in run.pairs:
        yield Cue(pattern_of(pair), 1, is_telling=not _FUNCTION_CHARACTERS.issuperset(fold(pair)))
    for character in run.text:
        has_content = fold(character) not in _FUNCTION_CHARACTERS
        weight = _CHARACTER if has_content else _FUNCTION_WORD
        yield Cue(pattern_of(character), weight, is_telling=False, is_character=has_content)


def _unpaired(run: Run, has: Callable[[Pattern], bool]) -> Iterator[str]:
    """Yield the strings of a run whose characters are in none of its pairs that a text has."""
    is_had = [False, *(has(pattern_of(pair)) for pair in run.pairs), False]
    marked = zip(run.text, (before or after for before, after in pairwise(is_had)), strict=True)
    for is_paired, characters in groupby(marked, lambda each: each[1]):
        if not is_paired:
            yield "".join(character for character, _ in characters)


def reads_like_a_sentence(text: str) -> bool:
    """Tell whether a text is several words, and not one word or one name."""
    runs = list(_runs(text))
    is_long = any(not run.is_word and len(run.text) > _LONGEST_NAME for run in runs)
    return len(runs) > 1 or is_long or bool(CHINESE_FILLER.search(fold(text)))


class Question:
    """A question, read with no syntax: marks and operators only part its words."""

    def __init__(self, text: str) -> None:
        text = one_line(text)
        self.runs = [run for run in _runs(_without_filler(text)) if run.text.lower() not in _ASKING]
        if is_all_filler := all(run.is_function_word for run in self.runs):
            self.runs = list(_runs(text))
        cues = sorted((cue for run in self.runs for cue in _cues_of(run, is_all_filler)), key=lambda cue: -cue.weight)
        distinct: dict[str, Cue] = {}
        for cue in cues:
            distinct.setdefault(fold(cue.pattern.text), cue)
        self.cues = list(distinct.values())[:_MOST_CUES]
        places = {fold(cue.pattern.text): place for place, cue in enumerate(self.cues)}
        words = [places.get(fold(run.text)) for run in self.runs if run.is_word and not run.is_function_word]
        # The places among the cues of each two words that follow one another, but for function words.
        self.neighbours = [
            (one, other) for one, other in pairwise(words) if one is not None and other is not None and one != other
        ]

    def lacking(self, has: Callable[[Pattern], bool]) -> list[str]:
        """List the words that a text lacks, given a way to ask it for a pattern."""
        runs = [run for run in self.runs if not run.is_function_word]
        parts = [part for run in runs for part in ([run.text] if run.is_word else _unpaired(run, has))]
        return [part for part in dict.fromkeys(parts) if not has(pattern_of(part))]
