"""Whether the book says something, where, and in which words."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from booksapi.errors import BadRequest
from booksapi.model import Ref
from booksapi.search.match.alignment import Fit, fit_parts, letters_in, likely_places
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.query import MAX_QUERY_CHARS, phrase
from booksapi.search.rank.windows import text_and_lines, widened
from booksapi.text.characters import SYMBOL, WORD, codes_of, kind_table
from booksapi.text.languages import is_cjk
from booksapi.text.normal_form import one_line

Verdict = Literal["exact", "close", "absent"]

_ELLIPSIS = re.compile(r"[\[(]?(?:…+|\.(?: ?\.){2,}|⋯+|。{3,})[\])]?")
_IN_QUOTATION_MARKS = re.compile(r'["“「『‘][^"“”「」]+["”」』’]')
# The share of a quote's letters that may differ in one that is close, and in one that is still worth showing.
_CLOSE, _RESEMBLING = 0.2, 0.45
# The characters shown on either side of a passage, in Chinese, Japanese and Korean and in other languages.
_CJK_CONTEXT, _CONTEXT = 30, 80
# How far beyond a passage's letters the quote's own punctuation is looked for.
_EDGE_PUNCTUATION = 8


class Passage(NamedTuple):
    """The book's words at a place where a quote fits."""

    first: Ref
    last: Ref
    text: str
    lines: tuple[str, ...]
    around: str
    is_exact: bool
    errors: int  # letters that differ


class Judgement(NamedTuple):
    """Whether the book has a quote, and one page of the places where it does."""

    verdict: Verdict
    passages: list[Passage]  # where it is absent, the one most like it, if any is
    total: int


def letters_of(text: str) -> str:
    """Give the text's letters and digits, folded."""
    return letters_in(codes_of(text)).text


def quoted_parts(quote: str) -> list[str]:
    """List what stands between the quote's ellipses."""
    return [part for part in _ELLIPSIS.split(one_line(quote)) if letters_of(part)]


def _whole_words(block: Block, fit: Fit) -> Fit:
    """Widen a fit to whole words. If no letter differed, the letters added are what differs."""
    kinds, codes = kind_table(), block.codes
    start, end = fit.start, fit.end
    while kinds[codes[start - 1]] == kinds[codes[start]] == WORD:
        start -= 1
    while kinds[codes[end]] == kinds[codes[end - 1]] == WORD:
        end += 1
    added = (fit.start - start) + (end - fit.end)
    return Fit(start, end, fit.errors or added)


def _passage(block: Block, fit: Fit, is_exact: bool) -> Passage:
    start, end, errors = fit
    context = _CJK_CONTEXT if is_cjk(block.language) else _CONTEXT
    room = end - start + 4 * context  # enough that either side may run on to the end of a sentence
    around, _ = text_and_lines(block, *widened(block, start, end, context, room))
    text, lines = text_and_lines(block, start, end)
    return Passage(block.ref_at(start), block.ref_at(end - 1), text, tuple(lines or ()), around, is_exact, errors)


def _with_same_punctuation(block: Block, fit: Fit, quote: str) -> Fit | None:
    """Widen a fit to the quote's punctuation, if white space is all that differs between them."""
    floor, ceiling = block.chapter_round(fit.start)
    start, end = max(floor, fit.start - _EDGE_PUNCTUATION), min(ceiling, fit.end + _EDGE_PUNCTUATION)
    wanted = letters_in(codes_of(quote), with_punctuation=True).text
    written = letters_in(block.codes[start:end], with_punctuation=True, offset=start)
    at = written.text.find(wanted)
    return Fit(*written.span(at, at + len(wanted)), errors=0) if at >= 0 else None


def _passage_near(stretch: Stretch, start: int, quote: str, parts: list[str]) -> Passage | None:
    """Make the passage that fits the quote best, given about where its longest part starts."""
    block = stretch.block
    fit = fit_parts(stretch, start, parts)
    if fit is None:
        return None
    fit = _whole_words(block, fit)
    if not fit.errors and (exact := _with_same_punctuation(block, fit, quote)):
        return _passage(block, exact, is_exact=True)
    if kind_table()[block.codes[fit.end]] == SYMBOL:  # it reads better with its closing mark
        fit = fit._replace(end=fit.end + 1)
    return _passage(block, fit, is_exact=False)


def _verbatim(scope: Scope, quote: str, most: int, skipped: int) -> Iterator[Passage]:
    """Yield one page of the places where a search finds the quote as a phrase."""
    for stretch, spans in scope.by_stretch(phrase(quote)):
        page = spans.only(slice(skipped, skipped + most))
        for start, end in page.pairs():
            yield _passage(stretch.block, Fit(start, end, errors=0), is_exact=True)
        most -= page.size
        skipped = max(0, skipped - spans.size)


def _resembling(scope: Scope, quote: str, parts: list[str]) -> list[Passage]:
    """List the passages that are most like the quote, the best first."""
    passages = set()
    for stretch, start in likely_places(scope, max(parts, key=len)):
        scope.deadline.check()
        if passage := _passage_near(stretch, start, quote, parts):
            passages.add(passage)
    return sorted(passages, key=lambda passage: (not passage.is_exact, passage.errors, passage.first, passage.text))


def judge_quote(scope: Scope, text: str, most: int, skipped: int = 0) -> Judgement:
    """Judge whether the scope has the quote, and give up to `most` of its places after the first `skipped`."""
    if len(text) > MAX_QUERY_CHARS:
        raise BadRequest(
            "quote_too_long",
            f"text has {len(text):,} characters, and the limit is {MAX_QUERY_CHARS:,}.",
            "Check it in parts.",
        )
    quote = one_line(text)
    if _IN_QUOTATION_MARKS.fullmatch(quote):  # they are the caller's, not the book's
        quote = quote[1:-1].strip()
    parts = quoted_parts(quote)
    if not parts:
        raise BadRequest("bad_quote", "text has no words in it.", "Send the words that you mean to quote.")
    if total := scope.count(phrase(quote)):
        return Judgement("exact", list(_verbatim(scope, quote, most, skipped)), total)
    passages = _resembling(scope, quote, parts)
    letters = len(letters_of(quote))
    if not passages or passages[0].errors > _RESEMBLING * letters:
        return Judgement("absent", [], 0)
    best = passages[0]
    if best.errors > _CLOSE * letters:
        return Judgement("absent", [best], 0)
    equals = [passage for passage in passages if passage.is_exact == best.is_exact and passage.errors == best.errors]
    return Judgement("exact" if best.is_exact else "close", equals[skipped : skipped + most], len(equals))
