"""How a link finds its note."""

import copy
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from pathlib import Path

from booksapi.notes.index import NoteIndex
from booksapi.notes.links import NoteLink
from booksapi.notes.note import Note, NoteAddress, names_meant_by, stem_of
from booksapi.notes.vault import Vault
from booksapi.text.labels import name_key


class _LinkFit(IntEnum):
    """The ways in which a link can fit a note, best first."""

    WHOLE_PATH = auto()  # from the top of the vault, or of the book's folder
    RELATIVE_PATH = auto()
    END_OF_PATH = auto()
    FORMER_PATH = auto()  # any of those, before the note was moved
    TITLE_OR_ALIAS = auto()


class _LinkTarget:
    """A link's target, in the folded forms that notes are compared with."""

    def __init__(self, text: str, folder: str) -> None:
        self.text = text
        self.key = name_key(text).lstrip("/")
        self._relative_key = name_key(posixpath.normpath(posixpath.join(folder, text)))
        self.names = names_meant_by(self.key)

    def fit_of_path(self, book: str, path_keys: set[str]) -> _LinkFit | None:
        if self.key in path_keys or f"{book}/{self.key}" in path_keys:
            return _LinkFit.WHOLE_PATH
        if self._relative_key in path_keys:
            return _LinkFit.RELATIVE_PATH
        if any(path.endswith(f"/{self.key}") for path in path_keys):
            return _LinkFit.END_OF_PATH
        return None

    def rank(self, note: Note, fit: _LinkFit) -> tuple[_LinkFit, bool, bool, int, str]:
        """Order the notes that fit, with the best the least."""
        is_spelled_otherwise = self.text not in str(note.address)
        is_not_markdown = not note.path.endswith(".md")
        return fit, is_spelled_otherwise, is_not_markdown, len(note.path), note.path


class Graph:
    """The links among the notes of some books, as they are now."""

    def __init__(self, vault: Vault, books: Iterable[str], may_be_stale: bool = False) -> None:
        self._vault, self._books, self._may_be_stale = vault, list(books), may_be_stale
        self._indexes: dict[str, NoteIndex] = {}
        self._moves: dict[str, dict[str, dict[str, str]]] = {}  # by book
        self._replaced: dict[NoteAddress, Note] = {}

    def with_note(self, note: Note, in_place_of: NoteAddress) -> "Graph":
        """Make a graph in which links find this note, and not the one that is on disk at that address."""
        graph = copy.copy(self)
        graph._replaced = self._replaced | {in_place_of: note}
        return graph

    def index(self, book: str) -> NoteIndex:
        """Give a book's index, which is refreshed the first time that this graph needs it."""
        if book not in self._indexes:
            self._indexes[book] = self._vault.notebook(book).index.refresh(self._may_be_stale)
        return self._indexes[book]

    def notes(self) -> Iterator[Note]:
        for book in self._books:
            yield from self.index(book).notes.values()

    def folder_of(self, note: Note) -> Path:
        """Give the folder on disk that a note is in."""
        return (self._vault.notebook(note.book).folder / note.path).parent

    def _named(self, book: str, names: set[str]) -> set[Note]:
        """Find a book's notes that have any of these folded names."""
        notes = {note for name in names for note in self.index(book).named(name)}
        if self._replaced:
            notes = {note for note in notes if note.address not in self._replaced}
            notes |= {note for note in self._replaced.values() if note.book == book and names & note.names.keys()}
        return notes

    def _moves_by_name(self, book: str) -> dict[str, dict[str, str]]:
        """Group a book's moves, each from an old path to the present one, by the folded old file name."""
        if book not in self._moves:
            groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
            for old_path, path in self._vault.notebook(book).moves().items():
                groups[name_key(stem_of(old_path))][old_path] = path
            self._moves[book] = dict(groups)
        return self._moves[book]

    def _moved_from(self, book: str, target: _LinkTarget) -> Iterator[Note]:
        """Yield the notes of a book that had a path which the link fits."""
        for name in target.names:
            for old_path, path in self._moves_by_name(book).get(name, {}).items():
                if target.fit_of_path(book, NoteAddress(book, old_path).path_keys()):
                    yield from (note for note in self._named(book, {name_key(stem_of(path))}) if note.path == path)

    def _best_fit(self, book: str, target: _LinkTarget, by_former_path: bool) -> Note | None:
        """Find the note of one book that a link fits best."""
        fits = []
        for note in self._named(book, target.names):
            if fit := target.fit_of_path(book, note.path_keys):
                fits.append((note, fit))
            elif target.key in note.names:
                fits.append((note, _LinkFit.TITLE_OR_ALIAS))
        if by_former_path:
            fits += [(note, _LinkFit.FORMER_PATH) for note in self._moved_from(book, target)]
        if not fits:
            return None
        best, _ = min(fits, key=lambda note_and_fit: target.rank(*note_and_fit))
        return best

    def resolve(self, target: str, book: str, path: str = "") -> Note | None:
        """Find the note that a link means, given the book and path of the note that has the link.

        A note of the same book is preferred to any other. A moved note is also found by its former path, since
        whoever moved it may not have been allowed to mend this link. Without `path`, the target is a name that a
        caller asks for and no link, so only present names count.
        """
        wanted = _LinkTarget(target, folder=posixpath.dirname(f"{book}/{path}"))
        is_link = bool(path)
        if note := self._best_fit(book, wanted, by_former_path=False):
            return note
        for other in self._books:
            if other != book and (note := self._best_fit(other, wanted, by_former_path=is_link)):
                return note
        # This comes last, since links inside a book are nearly always mended.
        return self._best_fit(book, wanted, by_former_path=True) if is_link else None

    def leads_to(self, target: str, source: Note, note: Note) -> bool:
        """Tell whether a link in the source would mean this note."""
        found = self.resolve(target, source.book, source.path)
        return found is not None and found.address == note.address

    def links_to(self, note: Note) -> Iterator[tuple[Note, list[NoteLink]]]:
        """Yield each note that links to this one, with those links."""
        former_names = {name for name, moves in self._moves_by_name(note.book).items() if note.path in moves.values()}
        names = note.names.keys() | former_names
        for source in self.notes():
            if source.link_keys.isdisjoint(names):
                continue
            if links := [link for link in source.links if self.leads_to(link.target, source, note)]:
                yield source, links
