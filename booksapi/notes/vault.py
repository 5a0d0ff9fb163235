"""All the notes of a library, which Obsidian opens as one vault, and how a link finds its note."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum, auto
from pathlib import Path
from urllib.parse import quote

from booksapi.model import BOOK_ID, PERSONAL
from booksapi.notes.index import NoteIndex
from booksapi.notes.links import NoteLink
from booksapi.notes.note import MAX_NOTE_BYTES, Note, name_key, stem_of, text_of_note
from booksapi.notes.notebook import Notebook


def _is_book_name(name: str) -> bool:
    return name == PERSONAL or bool(BOOK_ID.fullmatch(name))


class Vault:
    """The folder of all notes, which has a folder for each book."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._notebooks: dict[str, Notebook] = {}

    def notebook(self, book: str) -> Notebook:
        if book not in self._notebooks:
            self._notebooks.setdefault(book, Notebook(self._folder, book))  # another thread may have been quicker
        return self._notebooks[book]

    def books(self) -> list[str]:
        """List the books that have a folder of notes."""
        with suppress(OSError), os.scandir(self._folder) as entries:
            return sorted(entry.name for entry in entries if _is_book_name(entry.name) and entry.is_dir())
        return []

    def rules(self) -> str | None:
        """Read what the user has told agents about keeping notes, if anything."""
        with suppress(OSError), (self._folder / "AGENTS.md").open("rb") as file:
            return text_of_note(file.read(MAX_NOTE_BYTES))
        return None


def _without_suffix(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), stem_of(path))


class _LinkFit(IntEnum):
    """The ways in which a link can fit a note, best first."""

    WHOLE_PATH = auto()  # from the top of the vault, or of the book's folder
    RELATIVE_PATH = auto()
    END_OF_PATH = auto()
    TITLE_OR_ALIAS = auto()


def _fit(note: Note, key: str, relative_key: str) -> _LinkFit | None:
    """Say how a link fits a note, given its folded target as written and as a path from the linking note's folder."""
    full_path = str(note.address)
    paths = {name_key(full_path), name_key(_without_suffix(full_path))}
    if key in paths or f"{note.book}/{key}" in paths:
        return _LinkFit.WHOLE_PATH
    if relative_key in paths:
        return _LinkFit.RELATIVE_PATH
    if any(path.endswith(f"/{key}") for path in paths):
        return _LinkFit.END_OF_PATH
    return _LinkFit.TITLE_OR_ALIAS if key in note.names else None


class Graph:
    """The links among the notes of some books, as they are now."""

    def __init__(self, vault: Vault, books: Iterable[str], for_hints: bool = False) -> None:
        self._vault, self._books, self._for_hints = vault, list(books), for_hints
        self._indexes: dict[str, NoteIndex] = {}

    def index(self, book: str) -> NoteIndex:
        """Give a book's index, which is refreshed the first time that this graph needs it."""
        if book not in self._indexes:
            self._indexes[book] = self._vault.notebook(book).index.refresh(self._for_hints)
        return self._indexes[book]

    def notes(self) -> Iterator[Note]:
        for book in self._books:
            yield from self.index(book).notes.values()

    def _best_fit(self, book: str, target: str, folder: str) -> Note | None:
        """Find the note of one book that a link in this folder fits best."""
        key = name_key(target).lstrip("/")
        relative_key = name_key(posixpath.normpath(posixpath.join(folder, target)))
        file_name, index = posixpath.basename(key), self.index(book)
        ranks = {}
        for note in {*index.named(key), *index.named(file_name), *index.named(stem_of(file_name))}:
            if fit := _fit(note, key, relative_key):
                is_spelled_otherwise = target not in str(note.address)
                is_not_markdown = not note.path.endswith(".md")
                ranks[note] = (fit, is_spelled_otherwise, is_not_markdown, len(note.path), note.path)
        return min(ranks, key=lambda note: ranks[note], default=None)

    def resolve(self, target: str, book: str, path: str = "") -> Note | None:
        """Find the note that a link means, given the book and path of the note that has the link.

        A note of the same book is preferred to any other.
        """
        folder = posixpath.dirname(f"{book}/{path}")
        other_books = [other for other in self._books if other != book]
        for candidate_book in [book, *other_books]:
            if note := self._best_fit(candidate_book, target, folder):
                return note
        return None

    def leads_to(self, target: str, source: Note, note: Note) -> bool:
        """Tell whether a link in the source would mean this note."""
        found = self.resolve(target, source.book, source.path)
        return found is not None and found.address == note.address

    def links_to(self, note: Note) -> Iterator[tuple[Note, list[NoteLink]]]:
        """Yield each note that links to this one, with those links."""
        for source in self.notes():
            if source.link_keys.isdisjoint(note.names):
                continue
            if links := [link for link in source.links if self.leads_to(link.target, source, note)]:
                yield source, links

    def target_for(self, note: Note, source: Note, old: NoteLink) -> str:
        """Write the shortest target that leads from the source to this note, in the style of the old link."""
        full_path = str(note.address)
        if old.is_markdown:
            return quote(posixpath.relpath(full_path, posixpath.dirname(str(source.address))))
        paths = [note.path, full_path]
        if "/" not in old.target:
            paths.insert(0, posixpath.basename(note.path))
        has_suffix = stem_of(old.target) != posixpath.basename(old.target)
        for path in paths:
            for target in [path] if has_suffix else [_without_suffix(path), path]:
                if self.leads_to(target, source, note):
                    return target
        return full_path
