"""Notes coming in from an Obsidian vault, and going out as JSON."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from booksapi.errors import BadRequest, BooksApiError
from booksapi.files import file_errors
from booksapi.library.library import Library
from booksapi.notes.note import MAX_NOTE_BYTES, text_of_note
from booksapi.notes.vault import Graph

_NOTE_SUFFIXES = (".md", ".markdown", ".txt")


class Arrival(NamedTuple):
    path: str
    status: str  # imported, unchanged, skipped or refused
    why: str = ""


def _arrival(library: Library, book: str, file: Path, path: str, replace: bool) -> Arrival:
    if file.suffix.lower() not in _NOTE_SUFFIXES or file.is_symlink():
        return Arrival(path, "skipped", "It is not a Markdown or text file.")
    notebook = library.vault.notebook(book)
    try:
        with file_errors(), library.changing_notes():
            with file.open("rb") as opened:
                content = text_of_note(opened.read(2 * MAX_NOTE_BYTES + 2))
            present = notebook.find(path)
            if present and present.content == content:
                return Arrival(path, "unchanged")
            if present and not replace:
                return Arrival(path, "refused", "A different note is there; --replace puts this one in its place.")
            notebook.write(path, content, "replace", modified=file.stat().st_mtime)
    except BooksApiError as error:
        return Arrival(path, "refused", str(error))
    return Arrival(path, "imported")


def import_vault(library: Library, book: str, folder: Path, replace: bool) -> Iterator[Arrival]:
    """Each note keeps its path, text and date, and so its links and properties."""
    if not folder.is_dir():
        raise BadRequest("no_such_folder", f"{folder} is not a folder.", "Name the vault's folder.")
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(part.startswith(".") for part in parts):
            path = unicodedata.normalize("NFC", os.fsencode("/".join(parts)).decode(errors="replace"))
            yield _arrival(library, book, file, path, replace)


def exported(library: Library, books: list[str]) -> list[dict[str, Any]]:
    keys = ("book", "path", "title", "aliases", "tags", "status", "revision", "content")
    notes = sorted(Graph(library.vault, books).notes(), key=lambda note: (note.book, note.path))
    return [{key: getattr(note, key) for key in keys} | {"updated": note.updated.isoformat()} for note in notes]
