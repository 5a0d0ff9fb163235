"""What the index knows of a text, and what it is asked. The index may propose too many chapters, never too few.

A text's lexemes are its unspaced characters, their pairs, and its words and their stems, all folded and without
positions. None needs quoting in a tsvector or a tsquery.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

from booksapi.model import Chapter
from booksapi.search.inflections import inflections_of
from booksapi.search.query import Pattern, Piece, Query, Term
from booksapi.text.characters import PARAGRAPH_BREAK, UNSPACED, WORD, Codes, codes_of, fold_table, kind_table, text_of
from booksapi.text.common_words import ENGLISH
from booksapi.text.words import stems, word_keys, words_in

TITLE_LEXEME = "#title"
_FORMAT = 1  # raise it with any change to the lexemes that a text gets
# A tsvector holds 1 MB, and no character of text adds more than 16 bytes to one.
_PART_CHARS = 60_000
_LONGEST_LEXEME = 40
# GIN's time to take a book follows its keys and their entries. So pairs share 2^14 keys, the code points of an unused
# plane; and a pair with one of these characters, which is half of all pairs and hardly ever a name, gets none.
_PAIR_BITS = 14
_UNPAIRED = (
    "的了一是不道来这那我你他她它在有个也说去着得之上下里们见到便就又都只与把将为以要而无此中出大人曰等好没过还起可知"
    "所其何如已乃于且却自些么什因看听叫被从向再才很和"
)
_PAIR_PLANE = 0x40000
_MOST_LEXEMES_ASKED = 16


@cache
def index_version() -> str:
    """Changes whenever a text would get other lexemes, a new folding table or stemmer included."""
    rules = f"{_FORMAT} {_PAIR_BITS} {_UNPAIRED} {Stemmer.version()}".encode()
    return hashlib.sha256(rules + fold_table().tobytes() + kind_table().tobytes()).hexdigest()[:12]


@cache
def _paired_table() -> NDArray[np.bool_]:
    table: NDArray[np.bool_] = kind_table() == UNSPACED
    table[fold_table()[codes_of(_UNPAIRED)]] = False
    return table


def _character_lexemes(codes: Codes) -> str:
    folded, unspaced = fold_table()[codes], kind_table()[codes] == UNSPACED
    mixed = (folded[:-1] * np.uint32(0x01000193) + folded[1:]) * np.uint32(0x9E3779B1)
    is_paired = _paired_table()[folded]
    pairs = _PAIR_PLANE + (mixed[is_paired[:-1] & is_paired[1:]] >> (32 - _PAIR_BITS))
    lexemes = np.sort(np.concatenate([folded[unspaced], pairs]))
    lexemes = lexemes[np.diff(lexemes, prepend=np.uint32(0)) != 0]
    spaced = np.full(2 * len(lexemes), ord(" "), dtype=np.uint32)
    spaced[::2] = lexemes
    return text_of(spaced)


def _parts(paragraphs: Sequence[str]) -> Iterator[str]:
    text = PARAGRAPH_BREAK.join(paragraphs)
    start = 0
    while len(text) - start > _PART_CHARS:
        end = text.rindex(PARAGRAPH_BREAK, start, start + _PART_CHARS)
        yield text[start:end]
        start = end + 1
    if text:
        yield text[start:]


class Lexicon:
    """Makes the tsvectors of one book, stemming each of its words once."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._known: dict[str, tuple[str, ...]] = {}

    def _tsvector(self, text: str) -> str:
        codes = codes_of(text)
        words = set(words_in(codes)) if (kind_table()[codes] == WORD).any() else set()
        if new := [word for word in words if word not in self._known]:
            for word, key, own in zip(new, word_keys(new), stems(new, self._language), strict=True):
                self._known[word] = tuple({lexeme[:_LONGEST_LEXEME] for lexeme in (key, *own)})
        return _character_lexemes(codes) + " ".join({lexeme for word in words for lexeme in self._known[word]})

    def tsvectors(self, chapter: Chapter) -> Iterator[str]:
        """One for the title, and one for each part of the text. A pattern lies in one paragraph, and so in one part."""
        yield f"{TITLE_LEXEME} {self._tsvector(chapter.title)}"
        yield from map(self._tsvector, _parts(chapter.paragraphs))


def _conditions(piece: Piece, languages: Iterable[str]) -> list[str]:
    if piece.form == "characters":
        return _character_lexemes(codes_of(piece.text)).split()[::-1]
    (key,) = word_keys([piece.text])
    if piece.form == "prefix":
        return [f"{key[:_LONGEST_LEXEME]}:*"]
    lexemes = {key}
    if piece.form == "inflected":
        lexemes = lexemes.union(*(forms for language in languages for forms in inflections_of(piece.text, language)))
    return ["(" + "|".join(sorted(lexeme[:_LONGEST_LEXEME] for lexeme in lexemes)) + ")"]


def _pattern_tsquery(pattern: Pattern, languages: Iterable[str]) -> str:
    conditions = dict.fromkeys(condition for piece in pattern.pieces for condition in _conditions(piece, languages))
    return "&".join(list(conditions)[:_MOST_LEXEMES_ASKED])


def tsquery(term: Term, languages: Iterable[str]) -> str | None:
    """What a part that holds the term satisfies; None where the index cannot tell, as for punctuation."""
    alternatives = [_pattern_tsquery(pattern, languages) for pattern in term.patterns]
    return "|".join(f"({alternative})" for alternative in alternatives) if all(alternatives) else None


def _small_pieces(piece: Piece) -> list[Piece]:
    if piece.form == "characters":
        runs = [piece.text[at : at + size] for size in (2, 1) for at in range(len(piece.text) + 1 - size)]
        return [piece._replace(text=run) for run in runs if run.strip(_UNPAIRED) == run]
    is_telling = len(piece.text) > 2 and piece.text.lower() not in ENGLISH
    return [piece, *(Piece(piece.text[:size], "prefix", "none") for size in (5, 4, 3))] * is_telling


def clues(query: Query, languages: Iterable[str]) -> list[str]:
    """A tsquery for each small piece of a query that matches nothing as a whole."""
    pieces = [piece for term in query.wanted for pattern in term.patterns for piece in pattern.pieces]
    asked = ("&".join(_conditions(small, languages)) for piece in pieces[:32] for small in _small_pieces(piece)[:32])
    return list(dict.fromkeys(filter(None, asked)))[:_MOST_LEXEMES_ASKED]
