"""The small pieces of a query that has no hits, by which the books are found that come nearest to having it."""

from booksapi.search.query import Pattern, Piece, Query
from booksapi.text.characters import fold
from booksapi.text.common_words import ENGLISH, SELDOM_FIRST, SELDOM_LAST

_MOST_CLUES = 16
_SHORTEST_TELLING_WORD = 3
_PREFIX_LENGTHS = (7, 5)


def _pieces_of(query: Query) -> list[Piece]:
    return [piece for term in query.wanted for pattern in term.patterns for piece in pattern.pieces][:_MOST_CLUES]


def _is_a_telling_word(piece: Piece) -> bool:
    is_long = len(piece.text) >= _SHORTEST_TELLING_WORD
    return piece.form != "characters" and is_long and piece.text.lower() not in ENGLISH


def _small_pieces(piece: Piece) -> list[Piece]:
    """Cut characters into pairs and single ones, and a word into its beginnings. Function words are left out."""
    if _is_a_telling_word(piece):
        return [piece, *(Piece(piece.text[:length], "prefix", "none") for length in _PREFIX_LENGTHS)]
    if piece.form != "characters":
        return []
    runs = [piece.text[at : at + size] for size in (2, 1) for at in range(len(piece.text) + 1 - size)]
    telling = [run for run in runs if fold(run)[0] not in SELDOM_FIRST and fold(run)[-1] not in SELDOM_LAST]
    return [piece._replace(text=run) for run in telling]


def clues_of(query: Query) -> list[Pattern]:
    """Make a pattern of each small piece of the query."""
    pieces = dict.fromkeys(small for piece in _pieces_of(query) for small in _small_pieces(piece))
    return [Pattern(piece.text, (piece,), exact=False, quoted=False) for piece in pieces][:_MOST_CLUES]


def telling_words_of(query: Query) -> list[str]:
    """List the query's words that may be misspelled, and are no mere function words."""
    return [piece.text for piece in _pieces_of(query) if _is_a_telling_word(piece)]
