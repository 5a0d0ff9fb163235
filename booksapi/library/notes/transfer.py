"""Notes coming in from an Obsidian vault, and going out as JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from booksapi.errors import BadRequest, BooksApiError
from booksapi.files import file_errors
from booksapi.library.view import View
from booksapi.notes.file_kinds import NOTE_SUFFIXES, is_conflict_copy, is_debris
from booksapi.notes.note import MAX_NOTE_BYTES, text_of_note
from booksapi.notes.paths import readable_path

# Enough to tell that a note is too large, even one in UTF-16 with its byte order mark.
_MOST_BYTES_READ = 2 * MAX_NOTE_BYTES + 2
_EXPORTED = ("book", "path", "title", "aliases", "tags", "status", "revision", "content")


class Arrival(NamedTuple):
    """What became of one file of a vault."""

    path: str
    status: str  # imported, unchanged, skipped or refused
    why: str = ""


def _copy_in(view: View, book: str, file: Path, path: str, replaces: bool) -> Arrival:
    if file.suffix.lower() not in NOTE_SUFFIXES or file.is_symlink():
        return Arrival(path, "skipped", "It is not a Markdown or text file.")
    if is_debris(path):
        return Arrival(path, "skipped", "It is a temporary file of an editor or a sync tool.")
    if is_conflict_copy(path):
        return Arrival(path, "skipped", "It is a sync tool's conflict copy. Merge it into its note, or rename it.")
    try:
        with file_errors(), file.open("rb") as opened:
            content = text_of_note(opened.read(_MOST_BYTES_READ))
            status = view.editor.copy_in(book, path, content, file.stat().st_mtime, replaces)
    except BooksApiError as error:
        return Arrival(path, "refused", str(error))
    if status == "refused":
        return Arrival(path, status, "A different note is there; --replace puts this one in its place.")
    return Arrival(path, status)


def import_vault(view: View, asked_book: str, folder: Path, replaces: bool) -> Iterator[Arrival]:
    """Copy in a folder of notes. Each keeps its path, text and date, and so its links and properties."""
    book = view.notes.book_id(asked_book)
    if not folder.is_dir():
        raise BadRequest("no_such_folder", f"{folder} is not a folder.", "Name the vault's folder.")
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(part.startswith(".") for part in parts):
            yield _copy_in(view, book, file, readable_path("/".join(parts)), replaces)


def exported(view: View, asked_book: str | None) -> list[dict[str, Any]]:
    """Give every note, or one book's, as plain values."""
    return [
        {key: getattr(note, key) for key in _EXPORTED} | {"updated": note.updated.isoformat()}
        for book in view.notes.book_ids(asked_book)
        for note in view.notes.listed(book)
    ]
