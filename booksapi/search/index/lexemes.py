"""What the index knows of a text, and what it is asked. The index may propose too many chapters, never too few.

A text's lexemes are its unspaced characters, and its words and their stems, all folded and without positions. None
needs quoting in a tsvector or a tsquery.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import Stemmer

from booksapi.model import Chapter, IndexedPart, Probe
from booksapi.search.index.pairs import pair_bits, pair_filter, word_code
from booksapi.search.match.spans import changes
from booksapi.search.query import Pattern, Piece, Query, Term
from booksapi.text.characters import (
    PARAGRAPH_BREAK,
    UNSPACED,
    WORD,
    Codes,
    codes_of,
    fold,
    fold_table,
    kind_table,
    text_of,
)
from booksapi.text.common_words import ENGLISH, SELDOM_FIRST, SELDOM_LAST
from booksapi.text.inflections import inflections_of
from booksapi.text.words import stems, word_keys, words_in

_TITLE_LEXEME = "#title"
_FORMAT = 1  # raise it with any change to the lexemes or the filter of pairs that a text gets
# A tsvector holds 1 MB, and no character of text adds more than 16 bytes to one.
_PART_CHARS = 60_000
_LONGEST_LEXEME = 40
_MOST_LEXEMES_ASKED = 16
_VERSION_CHARS = 12
# A query without hits is cut into small pieces: at most this many of its pieces, each into this many.
_MOST_PIECES_CUT, _MOST_CUTS = 32, 32
_SHORTEST_TELLING_WORD = 3
_PREFIX_LENGTHS = (5, 4, 3)


@cache
def index_version() -> str:
    """Name the rules of the index. The name changes whenever a text would get other lexemes, as with a new stemmer."""
    rules = f"{_FORMAT} {Stemmer.version()}".encode()
    return hashlib.sha256(rules + fold_table().tobytes() + kind_table().tobytes()).hexdigest()[:_VERSION_CHARS]


def _character_lexemes(codes: Codes) -> str:
    """List the distinct unspaced characters, folded, with a space after each."""
    lexemes = np.sort(fold_table().take(codes[kind_table().take(codes) == UNSPACED]))
    lexemes = lexemes[changes(lexemes)]
    spaced = np.full(2 * len(lexemes), ord(" "), dtype=np.uint32)
    spaced[::2] = lexemes
    return text_of(spaced)


def _parts(paragraphs: Sequence[str]) -> Iterator[str]:
    """Cut a chapter, between paragraphs, into texts that each fit one tsvector."""
    text = PARAGRAPH_BREAK.join(paragraphs)
    start = 0
    while len(text) - start > _PART_CHARS:
        end = text.rindex(PARAGRAPH_BREAK, start, start + _PART_CHARS)
        yield text[start:end]
        start = end + 1
    if text:
        yield text[start:]


class Lexicon:
    """Makes the index's parts of one book, stemming each of its words once."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._lexemes: dict[str, tuple[str, ...]] = {}
        self._codes: dict[str, int] = {}

    def _part(self, text: str, mark: str = "") -> IndexedPart:
        codes = codes_of(text)
        words = words_in(codes) if (kind_table().take(codes) == WORD).any() else []
        distinct = set(words)
        if new := [word for word in distinct if word not in self._codes]:
            for word, key, word_stems in zip(new, word_keys(new), stems(new, self._language), strict=True):
                self._lexemes[word] = tuple({lexeme[:_LONGEST_LEXEME] for lexeme in (key, *word_stems)})
                self._codes[word] = word_code(key)
        word_lexemes = " ".join({lexeme for word in distinct for lexeme in self._lexemes[word]})
        pairs = pair_filter(codes, [self._codes[word] for word in words])
        return IndexedPart(f"{mark} {_character_lexemes(codes)}{word_lexemes}", pairs)

    def parts(self, chapter: Chapter) -> Iterator[IndexedPart]:
        """Make a part for the title, and one or more for the text. A pattern lies in one paragraph, so in one part."""
        yield self._part(chapter.title, _TITLE_LEXEME)
        yield from map(self._part, _parts(chapter.paragraphs))


def _conditions(piece: Piece, languages: Iterable[str]) -> list[str]:
    """List tsquery conditions that are all true of a part that holds the piece."""
    if piece.form == "characters":
        return _character_lexemes(codes_of(piece.text)).split()
    (key,) = word_keys([piece.text])
    if piece.form == "prefix":
        return [f"{key[:_LONGEST_LEXEME]}:*"]
    lexemes = {key}
    if piece.form == "inflected":
        for language in languages:
            regular, irregular = inflections_of(piece.text, language)
            lexemes.update(regular, irregular)
    alternatives = "|".join(sorted(lexeme[:_LONGEST_LEXEME] for lexeme in lexemes))
    return [f"({alternatives})"]


def _probe(pattern: Pattern, languages: Iterable[str]) -> Probe:
    conditions = dict.fromkeys(condition for piece in pattern.pieces for condition in _conditions(piece, languages))
    return Probe("&".join(list(conditions)[:_MOST_LEXEMES_ASKED]), pair_bits(pattern))


def probes(term: Term, languages: Iterable[str]) -> list[Probe]:
    """Make the questions to ask the index. A part that holds the term satisfies one of them."""
    return [_probe(pattern, languages) for pattern in term.patterns]


def title_probes(term: Term, languages: Iterable[str]) -> list[Probe]:
    """Make probes that only a chapter's title can satisfy."""
    return [probe.with_lexeme(_TITLE_LEXEME) for probe in probes(term, languages)]


def _small_pieces(piece: Piece) -> list[Piece]:
    """Cut characters into pairs and single ones, and a word into its beginnings. Function words are left out."""
    if piece.form == "characters":
        runs = [piece.text[at : at + size] for size in (2, 1) for at in range(len(piece.text) + 1 - size)]
        return [
            piece._replace(text=run)
            for run in runs
            if fold(run)[0] not in SELDOM_FIRST and fold(run)[-1] not in SELDOM_LAST
        ]
    if len(piece.text) < _SHORTEST_TELLING_WORD or piece.text.lower() in ENGLISH:
        return []
    return [piece, *(Piece(piece.text[:length], "prefix", "none") for length in _PREFIX_LENGTHS)]


def clues(query: Query, languages: Iterable[str]) -> list[Probe]:
    """Make a probe for each small piece of a query that matches nothing as a whole."""
    pieces = [piece for term in query.wanted for pattern in term.patterns for piece in pattern.pieces]
    patterns = [
        Pattern(small.text, (small,), exact=False, quoted=False)
        for piece in pieces[:_MOST_PIECES_CUT]
        for small in _small_pieces(piece)[:_MOST_CUTS]
    ]
    asked = dict.fromkeys(_probe(pattern, languages) for pattern in patterns)
    return [probe for probe in asked if probe.tsquery][:_MOST_LEXEMES_ASKED]
