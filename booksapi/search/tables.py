"""The tables of characters and words that searches need. Each is made at its first use, which that search waits for."""

from booksapi.search.match.character_index import sought_characters
from booksapi.search.suggest.likeness import shared_corners, sounds_like
from booksapi.text.characters import codes_of
from booksapi.text.inflections import inflections_of


def make_tables() -> None:
    """Use each table once. A server does so before it forks, and its workers then share them."""
    sought_characters("书")
    sounds_like("书")
    shared_corners("书", codes_of("书"))
    inflections_of("book", "en")
