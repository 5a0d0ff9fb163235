"""Whether the book says something, where, and in which words."""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from booksapi.errors import BadRequest
from booksapi.model import Ref
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.query import MAX_QUERY_CHARS, phrase
from booksapi.search.rank.windows import text_and_lines, widened
from booksapi.text.characters import SYMBOL, UNSPACED, WORD, Codes, codes_of, fold_table, kind_table, text_of
from booksapi.text.languages import is_cjk
from booksapi.text.normal_form import one_line

Verdict = Literal["exact", "close", "absent"]

_ELLIPSIS = re.compile(r"[\[(]?(?:…+|\.(?: ?\.){2,}|⋯+|。{3,})[\])]?")
_LONGEST_OMISSION = 3000
_MOST_SEEDS, _MOST_PLACES = 48, 30
# The share of a quote's letters that may differ in one that is close, and in one that is still worth showing.
_CLOSE, _RESEMBLING = 0.2, 0.45


class Passage(NamedTuple):
    first: Ref
    last: Ref
    text: str
    lines: tuple[str, ...]
    around: str
    is_exact: bool
    errors: int  # letters that differ


class Judgement(NamedTuple):
    verdict: Verdict
    passages: list[Passage]  # where it is absent, the one most like it, if any is
    total: int


def _kept(codes: Codes, punctuation: bool) -> tuple[str, NDArray[np.intp]]:
    """The letters, and perhaps the punctuation, folded; and where each stood."""
    kinds = kind_table()[codes]
    places = np.flatnonzero((kinds >= WORD) if punctuation else (kinds == WORD) | (kinds == UNSPACED))
    return text_of(fold_table()[codes[places]]), places


def letters_of(text: str) -> str:
    return _kept(codes_of(text), punctuation=False)[0]


def quoted_parts(quote: str) -> list[str]:
    """What stands between the quote's ellipses."""
    return [part for part in _ELLIPSIS.split(one_line(quote)) if letters_of(part)]


def _seeds(part: str) -> list[tuple[int, str]]:
    """Words, and pairs of unspaced characters, with their offsets: a slip of memory spoils only a few of them."""
    kinds = "".join(map(str, kind_table()[codes_of(part)]))
    seeds = [
        (found.start(1), part[found.start(1) : found.end(1)])
        for found in re.finditer(f"(?=((?<!{WORD}){WORD}+|{UNSPACED}{{2}}))", kinds)
    ]
    if len(seeds) < 3:
        seeds += [(found.start(), part[found.start()]) for found in re.finditer(str(UNSPACED), kinds)]
    return seeds[:: 1 + len(seeds) // _MOST_SEEDS]


def _likely_places(scope: Scope, part: str) -> list[tuple[Stretch, int]]:
    """Where the part would start, by the votes of its seeds. Rare ones count for more."""
    slack = 12 + len(part) // 8
    seeds = [(offset, phrase(text)) for offset, text in _seeds(part)]
    seeds = sorted(seeds, key=lambda seed: scope.count(seed[1]) or math.inf)[: max(8, len(seeds) * 2 // 3)]
    places: list[tuple[float, int, int]] = []
    for number in range(len(scope.stretches)):
        voters = [(scope.occurrences(seed)[number].starts - offset, scope.count(seed)) for offset, seed in seeds]
        proposed = np.unique(np.concatenate([starts for starts, count in voters if count <= 20_000] or [voters[0][0]]))
        votes = np.zeros(len(proposed))
        for starts, count in voters:
            agrees = starts.searchsorted(proposed + slack, "right") > starts.searchsorted(proposed - slack)
            votes += agrees * math.log(2 + scope.chars / (1 + count))
        for at in np.argsort(-votes, kind="stable")[: 20 * _MOST_PLACES]:
            places.append((-round(float(votes[at]), 6), number, int(proposed[at])))
    chosen: list[tuple[int, int]] = []
    for _, number, start in sorted(places):
        if len(chosen) < _MOST_PLACES and all(number != other or abs(start - at) > slack for other, at in chosen):
            chosen.append((number, start))
    return [(scope.stretches[number], start) for number, start in chosen]


def _aligned(block: Block, start: int, end: int, part: str, last: bool = False) -> tuple[int, int, int] | None:
    """Where in this range the part fits best, and how many letters differ."""
    wanted = letters_of(part)
    letters, places = _kept(block.codes[start:end], punctuation=False)
    first = letters.rfind(wanted) if last else letters.find(wanted)
    beyond = first + len(wanted)
    if first < 0:
        fit = fuzz.partial_ratio_alignment(wanted, letters) if letters else None
        if fit is None or fit.dest_end <= fit.dest_start:
            return None
        # That fit is as long as the quote, which may have dropped or added words.
        reach = 2 + len(wanted) // 5
        first, beyond = max(0, fit.dest_start - reach), min(len(letters), fit.dest_end + reach)
        steps = range(0, 2 * reach + 1, 1 + reach // 40)
        beyond -= min(
            steps,
            key=lambda n: Levenshtein.distance(wanted, letters[fit.dest_start : max(beyond - n, fit.dest_start + 1)]),
        )
        beyond = max(beyond, fit.dest_start + 1)
        first += min(
            steps, key=lambda n: (Levenshtein.distance(wanted, letters[min(first + n, beyond - 1) : beyond]), n)
        )
        first = min(first, beyond - 1)
    return (
        start + int(places[first]),
        start + int(places[beyond - 1]) + 1,
        Levenshtein.distance(wanted, letters[first:beyond]),
    )


def _whole_words(block: Block, start: int, end: int) -> tuple[int, int]:
    kinds, codes = kind_table(), block.codes
    while kinds[codes[start - 1]] == kinds[codes[start]] == WORD:
        start -= 1
    while kinds[codes[end]] == kinds[codes[end - 1]] == WORD:
        end += 1
    return start, end


def _passage(block: Block, start: int, end: int, is_exact: bool, errors: int) -> Passage:
    context = 30 if is_cjk(block.language) else 80
    around, _ = text_and_lines(block, *widened(block, start, end, context, end - start + 4 * context))
    text, lines = text_and_lines(block, start, end)
    return Passage(block.ref_at(start), block.ref_at(end - 1), text, tuple(lines or ()), around, is_exact, errors)


def _passage_near(stretch: Stretch, start: int, quote: str, parts: list[str]) -> Passage | None:
    block, longest = stretch.block, max(parts, key=len)
    floor, ceiling = block.chapter_round(min(max(start + len(longest) // 2, stretch.start), stretch.end - 1))
    margin = 30 + len(longest) // 3
    if not (
        fit := _aligned(
            block, max(floor, start - margin), min(ceiling, max(floor, start + len(longest) + margin)), longest
        )
    ):
        return None
    start, end, errors = fit
    for part in parts[parts.index(longest) + 1 :]:
        fit = _aligned(block, end, min(ceiling, end + _LONGEST_OMISSION), part)
        end, errors = (fit[1], errors + fit[2]) if fit else (end, errors + len(part))
    for part in reversed(parts[: parts.index(longest)]):
        fit = _aligned(block, max(floor, start - _LONGEST_OMISSION), start, part, last=True)
        start, errors = (fit[0], errors + fit[2]) if fit else (start, errors + len(part))
    whole = _whole_words(block, start, end)
    errors += (start - whole[0] + whole[1] - end) * (not errors)
    start, end = whole
    if not errors:  # white space aside, it may be the same to the last comma
        wanted = _kept(codes_of(quote), punctuation=True)[0]
        base = max(floor, start - 8)
        around, places = _kept(block.codes[base : min(ceiling, end + 8)], punctuation=True)
        if (at := around.find(wanted)) >= 0:
            return _passage(block, base + int(places[at]), base + int(places[at + len(wanted) - 1]) + 1, True, 0)
    return _passage(block, start, end + int(kind_table()[block.codes[end]] == SYMBOL), False, errors)


def _verbatim(scope: Scope, quote: str, most: int, skipped: int) -> Iterator[Passage]:
    for stretch, spans in zip(scope.stretches, scope.occurrences(phrase(quote)), strict=True):
        page = spans.only(slice(skipped, skipped + most))
        for start, end in zip(page.starts.tolist(), page.ends.tolist(), strict=True):
            yield _passage(stretch.block, start, end, True, 0)
        most, skipped = most - page.size, max(0, skipped - spans.size)


def judge_quote(scope: Scope, text: str, most: int, skipped: int = 0) -> Judgement:
    if len(text) > MAX_QUERY_CHARS:
        raise BadRequest(
            "quote_too_long",
            f"text has {len(text):,} characters, and the limit is {MAX_QUERY_CHARS:,}.",
            "Check it in parts.",
        )
    quote = one_line(text)
    if re.fullmatch(r'["“「『‘][^"“”「」]+["”」』’]', quote):  # the caller's own quotation marks
        quote = quote[1:-1].strip()
    if not (parts := quoted_parts(quote)):
        raise BadRequest("bad_quote", "text has no words in it.", "Send the words that you mean to quote.")
    if total := scope.count(phrase(quote)):
        return Judgement("exact", list(_verbatim(scope, quote, most, skipped)), total)
    found = []
    for stretch, start in _likely_places(scope, max(parts, key=len)):
        scope.deadline.check()
        found.append(_passage_near(stretch, start, quote, parts))
    passages = sorted(
        {p for p in found if p}, key=lambda passage: (not passage.is_exact, passage.errors, passage.first, passage.text)
    )
    size = len(letters_of(quote))
    if not passages or passages[0].errors > _CLOSE * size:
        return Judgement("absent", [passage for passage in passages[:1] if passage.errors <= _RESEMBLING * size], 0)
    best = [p for p in passages if (p.is_exact, p.errors) == (passages[0].is_exact, passages[0].errors)]
    return Judgement("exact" if best[0].is_exact else "close", best[skipped : skipped + most], len(best))
