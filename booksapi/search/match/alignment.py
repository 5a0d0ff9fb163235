"""Finding where a text fits a book best, when it may be misremembered.

Small pieces of the text, its seeds, vote for likely places. At each of those its letters are aligned with the book's.
"""

import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, phrase
from booksapi.text.characters import UNSPACED, WORD, Codes, codes_of, fold_table, kind_table, text_of

# These match a string of digits, one for each character's kind: a word or a pair of unspaced characters, and just one.
_SEED = re.compile(f"(?=((?<!{WORD}){WORD}+|{UNSPACED}{{2}}))")
_SINGLE_CHARACTER = re.compile(str(UNSPACED))
_FEWEST_SEEDS, _MOST_SEEDS = 3, 48
# The rarest two thirds of the seeds vote, but never fewer than this.
_FEWEST_VOTERS = 8
# A seed that occurs more often than this votes for places, but proposes none.
_COMMONEST_PROPOSER = 20_000
_MOST_PLACES = 30
# Many proposals are the same place give or take a few characters, so far more are kept than will be chosen.
_MOST_PROPOSALS = 20 * _MOST_PLACES
_VOTE_DECIMALS = 6  # so that equal votes tie, whatever order they were added in
# How far a seed may be from where the text puts it: so many characters, and one more for so many of the text's.
_SLACK, _CHARS_PER_SLACK = 12, 8
# How much of the book on either side of a likely place is aligned, in the same way.
_MARGIN, _CHARS_PER_MARGIN = 30, 3
# How far either end of a rough fit may move, in the same way; and in about how many steps.
_PLAY, _LETTERS_PER_PLAY, _MOST_STEPS = 2, 5, 40
LONGEST_OMISSION = 3000


class Letters(NamedTuple):
    """A text's letters, folded and run together, and where each of them stood."""

    text: str
    positions: NDArray[np.intp]

    def span(self, first: int, beyond: int) -> tuple[int, int]:
        """Say where a range of these letters starts and ends in the text that they came from."""
        return int(self.positions[first]), int(self.positions[beyond - 1]) + 1


class Fit(NamedTuple):
    """The span of a block where a text fits."""

    start: int
    end: int
    errors: int  # letters that differ


class _Seed(NamedTuple):
    offset: int
    pattern: Pattern


class _Proposal(NamedTuple):
    votes: float
    stretch: int  # its index in the scope
    start: int


def letters_in(codes: Codes, with_punctuation: bool = False, offset: int = 0) -> Letters:
    """Pick out the letters and digits, and perhaps the punctuation. `offset` is the position of the first code."""
    kinds = kind_table()[codes]
    is_kept = kinds >= WORD if with_punctuation else (kinds == WORD) | (kinds == UNSPACED)
    positions = np.flatnonzero(is_kept)
    return Letters(text_of(fold_table()[codes[positions]]), positions + offset)


def _seeds(text: str) -> list[_Seed]:
    """Cut the text into words and pairs of unspaced characters, since a slip of memory spoils only a few of them."""
    kinds = "".join(map(str, kind_table()[codes_of(text)]))
    spans = [found.span(1) for found in _SEED.finditer(kinds)]
    if len(spans) < _FEWEST_SEEDS:
        spans += [found.span() for found in _SINGLE_CHARACTER.finditer(kinds)]
    step = 1 + len(spans) // _MOST_SEEDS
    return [_Seed(start, phrase(text[start:end])) for start, end in spans[::step]]


def _proposals(scope: Scope, stretch: int, seeds: list[_Seed], slack: int) -> list[_Proposal]:
    """List the starts in one stretch that most seeds agree with. A rare seed's vote counts for more."""
    starts_by_seed = [scope.occurrences(seed.pattern)[stretch].starts - seed.offset for seed in seeds]
    counts = [scope.count(seed.pattern) for seed in seeds]
    voters = list(zip(starts_by_seed, counts, strict=True))
    proposers = [starts for starts, count in voters if count <= _COMMONEST_PROPOSER] or starts_by_seed[:1]
    proposed = np.unique(np.concatenate(proposers))
    votes = np.zeros(len(proposed))
    for starts, count in voters:
        agrees = starts.searchsorted(proposed + slack, "right") > starts.searchsorted(proposed - slack)
        votes += np.where(agrees, math.log(2 + scope.chars / (1 + count)), 0)
    best = np.argsort(-votes, kind="stable")[:_MOST_PROPOSALS]
    return [_Proposal(round(float(votes[at]), _VOTE_DECIMALS), stretch, int(proposed[at])) for at in best]


def likely_places(scope: Scope, text: str) -> list[tuple[int, int]]:
    """List where the text is likeliest to start, the likeliest first: each a stretch's index, and a position."""
    slack = _SLACK + len(text) // _CHARS_PER_SLACK
    # The rarest come first, but one that never occurs is of no use at all.
    seeds = sorted(_seeds(text), key=lambda seed: scope.count(seed.pattern) or math.inf)
    voters = seeds[: max(_FEWEST_VOTERS, len(seeds) * 2 // 3)]
    proposals = [each for stretch in range(len(scope.stretches)) for each in _proposals(scope, stretch, voters, slack)]
    proposals.sort(key=lambda proposal: (-proposal.votes, proposal.stretch, proposal.start))
    chosen: list[_Proposal] = []
    for proposal in proposals:
        if not any(
            other.stretch == proposal.stretch and abs(other.start - proposal.start) <= slack for other in chosen
        ):
            chosen.append(proposal)
        if len(chosen) == _MOST_PLACES:
            break
    return [(proposal.stretch, proposal.start) for proposal in chosen]


def _closest_range(wanted: str, letters: str) -> tuple[int, int] | None:
    """Find the range of the letters that differs least from those wanted."""
    rough = fuzz.partial_ratio_alignment(wanted, letters) if letters else None
    if rough is None or rough.dest_end <= rough.dest_start:
        return None
    # That fit is as long as the text, which may have dropped or added words. So each end is moved to its best place.
    play = _PLAY + len(wanted) // _LETTERS_PER_PLAY
    moves = range(0, 2 * play + 1, 1 + play // _MOST_STEPS)
    earliest, latest = max(0, rough.dest_start - play), min(len(letters), rough.dest_end + play)
    ends = [max(latest - move, rough.dest_start + 1) for move in moves]
    beyond = min(ends, key=lambda end: Levenshtein.distance(wanted, letters[rough.dest_start : end]))
    starts = [min(earliest + move, beyond - 1) for move in moves]
    first = min(starts, key=lambda start: Levenshtein.distance(wanted, letters[start:beyond]))
    return first, beyond


def _fit(block: Block, start: int, end: int, text: str, prefer_last: bool = False) -> Fit | None:
    """Find where the text fits best between two positions."""
    wanted = letters_in(codes_of(text)).text
    letters = letters_in(block.codes[start:end], offset=start)
    at = letters.text.rfind(wanted) if prefer_last else letters.text.find(wanted)
    found = (at, at + len(wanted)) if at >= 0 else _closest_range(wanted, letters.text)
    if found is None:
        return None
    first, beyond = found
    return Fit(*letters.span(first, beyond), errors=Levenshtein.distance(wanted, letters.text[first:beyond]))


def fit_parts(stretch: Stretch, likely_start: int, parts: list[str]) -> Fit | None:
    """Fit the longest part near its likely start, and the others before and after it, all in one chapter."""
    block, longest = stretch.block, max(parts, key=len)
    middle = min(max(likely_start + len(longest) // 2, stretch.start), stretch.end - 1)
    floor, ceiling = block.chapter_bounds(middle)
    margin = _MARGIN + len(longest) // _CHARS_PER_MARGIN
    earliest = max(floor, likely_start - margin)
    latest = min(ceiling, max(floor, likely_start + len(longest) + margin))
    fit = _fit(block, earliest, latest, longest)
    if fit is None:
        return None
    start, end, errors = fit
    at = parts.index(longest)
    for part in parts[at + 1 :]:
        if fit := _fit(block, end, min(ceiling, end + LONGEST_OMISSION), part):
            end = fit.end
        errors += fit.errors if fit else len(part)
    for part in reversed(parts[:at]):
        if fit := _fit(block, max(floor, start - LONGEST_OMISSION), start, part, prefer_last=True):
            start = fit.start
        errors += fit.errors if fit else len(part)
    return Fit(start, end, errors)
