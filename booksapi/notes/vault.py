"""All the notes of a library, which Obsidian opens as one vault, and how a link finds its note."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from booksapi.notes.index import NoteIndex
from booksapi.notes.links import NoteLink
from booksapi.notes.note import MAX_NOTE_BYTES, Note, name_key, stem_of, text_of_note
from booksapi.notes.notebook import Notebook

_BOOK_FOLDER = re.compile(r"_personal|[a-z0-9]+(?:-[a-z0-9]+)*")


class Vault:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._notebooks: dict[str, Notebook] = {}

    def notebook(self, book: str) -> Notebook:
        return self._notebooks.get(book) or self._notebooks.setdefault(book, Notebook(self._folder, book))

    def books(self) -> list[str]:
        """Those that have a folder of notes."""
        with suppress(OSError), os.scandir(self._folder) as entries:
            return sorted(entry.name for entry in entries if _BOOK_FOLDER.fullmatch(entry.name) and entry.is_dir())
        return []

    def rules(self) -> str | None:
        with suppress(OSError), (self._folder / "AGENTS.md").open("rb") as file:
            return text_of_note(file.read(MAX_NOTE_BYTES))
        return None


def _full_path(note: Note) -> str:
    return f"{note.book}/{note.path}"


def _without_suffix(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), stem_of(path))


class Graph:
    """The links among the notes of some books, as they are now."""

    def __init__(self, vault: Vault, books: Iterable[str], for_hints: bool = False) -> None:
        self._vault, self._books, self._for_hints = vault, list(books), for_hints
        self._indexes: dict[str, NoteIndex] = {}

    def index(self, book: str) -> NoteIndex:
        if book not in self._indexes:
            self._indexes[book] = self._vault.notebook(book).index.refresh(self._for_hints)
        return self._indexes[book]

    def notes(self) -> Iterator[Note]:
        return (note for book in self._books for note in self.index(book).notes.values())

    def _fitting(self, book: str, target: str, folder: str) -> Note | None:
        """By path first, then by the end of a path, then by title or alias; of equals, the nearest."""
        key, index = name_key(target).lstrip("/"), self.index(book)
        relative = name_key(posixpath.normpath(posixpath.join(folder, target)))
        last = posixpath.basename(key)
        ranked = []
        for note in {*index.named(key), *index.named(last), *index.named(stem_of(last))}:
            paths = {name_key(_full_path(note)), name_key(_without_suffix(_full_path(note)))}
            ways = [
                key in paths or f"{book}/{key}" in paths,
                relative in paths,
                any(path.endswith(f"/{key}") for path in paths),
                key in note.names,
            ]
            if any(ways):
                is_as_typed = target in _full_path(note)
                ranked.append(
                    (ways.index(True), not is_as_typed, not note.path.endswith(".md"), len(note.path), note.path, note)
                )
        return min(ranked)[-1] if ranked else None

    def resolve(self, target: str, book: str, path: str = "") -> Note | None:
        """The note that a link in this note means: one of the same book, if any fits."""
        folder = posixpath.dirname(f"{book}/{path}")
        books = [book, *(other for other in self._books if other != book)]
        return next(filter(None, (self._fitting(each, target, folder) for each in books)), None)

    def links_to(self, note: Note) -> Iterator[tuple[Note, list[NoteLink]]]:
        keys = set(note.names)
        for other in self.notes():
            if not other.link_keys.isdisjoint(keys):
                own = [
                    link
                    for link in other.links
                    if (to := self.resolve(link.target, other.book, other.path)) and _full_path(to) == _full_path(note)
                ]
                if own:
                    yield other, own

    def target_for(self, note: Note, source: Note, old: NoteLink) -> str:
        """How a link like the old one, in the source, names this note."""
        if old.is_markdown:
            return quote(posixpath.relpath(_full_path(note), posixpath.dirname(_full_path(source))))
        keeps_suffix = stem_of(old.target) != posixpath.basename(old.target)
        ways = [posixpath.basename(note.path)] * ("/" not in old.target) + [note.path, _full_path(note)]
        for way in [form for path in ways for form in ([path] if keeps_suffix else [_without_suffix(path), path])]:
            if (found := self.resolve(way, source.book, source.path)) and _full_path(found) == _full_path(note):
                return way
        return _full_path(note)
