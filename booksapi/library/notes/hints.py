"""What notes add to a search: the names that `@name` stands for, and pointers to the notes on its terms."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from booksapi.library.notes.filters import is_spoiler
from booksapi.library.selection import SpoilerGuard
from booksapi.notes.graph import Graph
from booksapi.notes.note import Note
from booksapi.notes.vault import Vault
from booksapi.search.query import Query
from booksapi.text.labels import name_key

_MOST_NOTES = 8


class NoteHint(NamedTuple):
    """What a search says of a note on one of its terms."""

    book: str
    path: str
    title: str
    status: str
    summary: str | None  # never under a spoiler guard, since it may know the ending


class NoteHints:
    """The hints that the notes of some books give under a spoiler guard."""

    def __init__(self, vault: Vault, books: Sequence[str], guard: SpoilerGuard) -> None:
        self._vault = vault
        self._guard = guard
        with_notes = set(books if len(books) == 1 else vault.books())
        self._books = [book for book in books if book in with_notes]

    @cached_property
    def _recent_graph(self) -> Graph:
        return Graph(self._vault, self._books, may_be_stale=True)

    def _named(self, name: str, graph: Graph) -> list[Note]:
        return [note for book in self._books for note in graph.index(book).named(name_key(name), recheck=True)]

    def _is_spoiler(self, note: Note) -> bool:
        return is_spoiler(note, self._guard)

    def names_of(self, name: str) -> list[str]:
        """Return the title and the aliases of each note that has this name. A withheld note gives only that name."""
        named = self._named(name, Graph(self._vault, self._books))
        notes = [note for note in named if not self._is_spoiler(note)]
        if named and not notes:
            return [name]
        names: list[str] = []
        for note in [note for note in notes if note.status != "superseded"] or notes:
            stated = [note.title, *note.aliases]
            is_by_file_name = name_key(name) not in map(name_key, stated)
            names += [*stated, name] if is_by_file_name else stated
        return list(dict.fromkeys(names))

    def _named_like(self, query: Query) -> list[Note]:
        """Find the notes that are named like one of the terms, or like all of them together."""
        if not any(self._recent_graph.index(book) for book in self._books):
            return []
        names = [pattern.text for term in query.terms for pattern in term.patterns]
        if len(names) > 1:
            names.insert(0, " ".join(names))
        return list(dict.fromkeys(note for name in names for note in self._named(name, self._recent_graph)))

    def notes_on(self, query: Query) -> list[NoteHint]:
        """Point to the notes on the query's terms that the spoiler guard leaves."""
        return [self._hint(note) for note in self._named_like(query) if not self._is_spoiler(note)][:_MOST_NOTES]

    def withholds_any(self, query: Query) -> bool:
        """Tell whether the spoiler guard withholds a note on the query's terms.

        It gives no count, since one note for two names would show that they are one person.
        """
        return any(map(self._is_spoiler, self._named_like(query)))

    def _hint(self, note: Note) -> NoteHint:
        summary = "" if note.book in self._guard else note.summary
        return NoteHint(note.book, note.path, note.title, note.status, summary or None)
