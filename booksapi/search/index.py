"""What PostgreSQL's index knows of a book, and what it is asked. It may propose too many books, never too few.

A book's lexemes are its unspaced characters, and its words and their stems, all folded. Those of its chapters' titles
are there again, after a mark. None needs quoting in a tsvector or a tsquery.
"""

import hashlib
import string
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import Stemmer

from booksapi.search.match.block import Block
from booksapi.search.query import Pattern, Piece, Term
from booksapi.text.characters import UNSPACED, Codes, codes_of, distinct_codes, fold_table, kind_table, text_of
from booksapi.text.inflections import inflections_of
from booksapi.text.words import word_keys

_FORMAT = 3  # raise it with any change to the lexemes or the arrays that a text gets
_TITLE_MARK = "#"
_LONGEST_LEXEME = 40
# A tsvector holds 1 MB, and a lexeme takes no more than 170 bytes of one.
_LEXEMES_PER_VECTOR = 6000
_MOST_CONDITIONS = 6  # for one pattern
_VERSION_CHARS = 12

# Gives the ids of the books that satisfy each tsquery.
AskIndex = Callable[[Collection[str]], Mapping[str, set[str]]]


@cache
def index_version() -> str:
    """Name the rules of the index. The name changes whenever a text would be indexed otherwise, as by a new stemmer."""
    rules = f"{_FORMAT} {Stemmer.version()}".encode()
    return hashlib.sha256(rules + fold_table().tobytes() + kind_table().tobytes()).hexdigest()[:_VERSION_CHARS]


def _character_lexemes(codes: Codes) -> str:
    """List the distinct unspaced characters, folded."""
    present = distinct_codes(codes)
    return text_of(fold_table()[present[kind_table()[present] == UNSPACED]])


def _lexemes_of(block: Block) -> set[str]:
    words = {*block.vocabulary.list_keys(), *block.vocabulary.list_stems()}
    return {*_character_lexemes(block.codes), *(word[:_LONGEST_LEXEME] for word in words)}


def tsvectors_of(blocks: Sequence[Block], titles: Block) -> Iterator[str]:
    """Make the tsvectors that together hold a book's lexemes."""
    lexemes = list({_TITLE_MARK + lexeme for lexeme in _lexemes_of(titles)}.union(*map(_lexemes_of, blocks)))
    for start in range(0, len(lexemes), _LEXEMES_PER_VECTOR):
        yield " ".join(lexemes[start : start + _LEXEMES_PER_VECTOR])


def _any_of(words: Iterable[str], mark: str = "") -> str:
    return "|".join(sorted({mark + word[:_LONGEST_LEXEME] for word in words}))


def _conditions(piece: Piece, languages: Iterable[str], mark: str) -> list[str]:
    """List tsqueries that are each true of some tsvector of a book that holds the piece."""
    if piece.form == "characters":
        return [mark + lexeme for lexeme in _character_lexemes(codes_of(piece.text))]
    (key,) = word_keys([piece.text])
    if piece.form == "prefix":
        return [f"{mark}{key[:_LONGEST_LEXEME]}:*"]
    words = {key}
    if piece.form == "inflected":
        for language in languages:
            words.update(*inflections_of(piece.text, language))
    return [_any_of(words, mark)]


def one_slip_from(word: str) -> str:
    """Make a tsquery for every word that one wrong, missing, extra or swapped letter would turn into this one."""
    (key,) = word_keys([word[:_LONGEST_LEXEME]])
    letters = {*string.ascii_lowercase, *key}
    cuts = [(key[:at], key[at:]) for at in range(len(key) + 1)]
    near = {left + letter + rest for left, right in cuts for rest in (right, right[1:]) for letter in ("", *letters)}
    near.update(left + right[1::-1] + right[2:] for left, right in cuts)
    return _any_of(near - {"", key})


class Proposals(NamedTuple):
    """For each term of a query, the ids of the books that may have it."""

    in_text: list[set[str]]
    in_titles: list[set[str]]


def proposals_for(terms: Sequence[Term], languages: Collection[str], ids: set[str], ask: AskIndex) -> Proposals:
    """Ask the index, in one question, which of these books may have each term."""

    def conditions_of(pattern: Pattern, mark: str) -> list[str]:
        return [each for piece in pattern.pieces for each in _conditions(piece, languages, mark)][:_MOST_CONDITIONS]

    patterns = {pattern for term in terms for pattern in term.patterns}
    conditions = {(pattern, mark): conditions_of(pattern, mark) for pattern in patterns for mark in ("", _TITLE_MARK)}
    books = ask({condition for listed in conditions.values() for condition in listed})

    def books_with(term: Term, mark: str) -> set[str]:
        by_pattern = (ids.intersection(*(books[each] for each in conditions[one, mark])) for one in term.patterns)
        return set().union(*by_pattern)

    return Proposals([books_with(term, "") for term in terms], [books_with(term, _TITLE_MARK) for term in terms])
