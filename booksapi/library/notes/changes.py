"""Writing, editing and deleting notes for one caller: what it may change, the lock, and the warnings afterwards."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from booksapi.access import Grant
from booksapi.errors import Forbidden
from booksapi.library.notes.lint import warnings_for
from booksapi.library.notes.reader import NoteReader
from booksapi.library.snapshot import Snapshot
from booksapi.notes.edits import with_fields, with_section_extended, with_text_replaced
from booksapi.notes.moves import move_note
from booksapi.notes.note import Note
from booksapi.notes.notebook import Mode, Notebook
from booksapi.notes.paths import name_for
from booksapi.notes.vault import Graph

if TYPE_CHECKING:
    from booksapi.library.library import OpenLibrary

_LONGEST_HEADING_SHOWN = 80
_ONLY_ADD = "Add to it with mode=append."


@dataclass(frozen=True)
class Edit:
    """Changes to part of a note. They are made in this order."""

    restore: str | None = None  # a revision
    old_text: str | None = None
    new_text: str | None = None
    section: str | None = None
    addition: str | None = None  # what goes under the section
    fields: Mapping[str, object] | None = None
    new_path: str | None = None

    @property
    def only_adds(self) -> bool:
        return not (self.restore or self.old_text or self.new_path) and self.fields is None

    def applied_to(self, content: str) -> tuple[str, list[str]]:
        """Return the new content, and warnings about how it was made."""
        warnings = []
        if self.old_text:
            content = with_text_replaced(content, self.old_text, self.new_text or "")
        if self.section:
            content, is_added = with_section_extended(content, self.section, self.addition or "")
            if is_added:
                heading = self.section[:_LONGEST_HEADING_SHOWN]
                warnings.append(f"There was no heading {heading}, so it was added at the end.")
        if self.fields:
            content = with_fields(content, self.fields)
        return content, warnings


class Saved(NamedTuple):
    note: Note
    warnings: list[str]
    is_new: bool = False
    mended: list[Note] | None = None  # after a move, the notes whose links were changed


class NoteEditor:
    """Changes notes for a view. `book` is always an id that `NoteReader.book_id` has given."""

    def __init__(self, library: "OpenLibrary", snapshot: Snapshot, reader: NoteReader, grant: Grant) -> None:
        self._library = library
        self._snapshot = snapshot
        self._reader = reader
        self._grant = grant

    @contextmanager
    def _changing(self, book: str) -> Iterator[Notebook]:
        """Hold the library's lock on notes, and give the book's notebook."""
        self._snapshot.release()
        with self._library.changing_notes():
            yield self._library.vault.notebook(book)

    def _check_may_rewrite(self, path: str, is_move: bool = False) -> None:
        rewritable = self._grant.rewritable_notes
        if rewritable is not None and (path not in rewritable or is_move):
            raise Forbidden("may_only_add", "That would change a note which you did not write.", _ONLY_ADD)

    def _check_is_no_second_note(self, notebook: Notebook, path: str, content: str) -> None:
        """Keep a caller that may only add from getting round that with another note on the same subject."""
        if self._grant.rewritable_notes is None or notebook.find(path):
            return
        index = notebook.index.refresh()
        for name in Note(notebook.book, path, content, "", 0).names:
            if namesakes := index.named(name):
                raise Forbidden("may_only_add", f"{namesakes[0].path} is already about that.", _ONLY_ADD)

    def _warnings(self, note: Note, linkable: list[str], is_new: bool) -> list[str]:
        graph = Graph(self._library.vault, linkable, for_hints=True)
        return warnings_for(note, is_new, graph, self._reader.citation_checker())

    def write(self, book: str, path: str, content: str, mode: Mode, if_revision: str | None = None) -> Saved:
        if mode == "replace" or if_revision is not None:
            self._check_may_rewrite(path)
        linkable = self._reader.linkable_books(book)
        with self._changing(book) as notebook:
            self._check_is_no_second_note(notebook, path, content)
            note, is_new = notebook.write(path, content, mode, if_revision)
        return Saved(note, self._warnings(note, linkable, is_new), is_new)

    def edit(self, book: str, path: str, edit: Edit, if_revision: str | None = None) -> Saved:
        if not edit.only_adds or if_revision is not None:
            self._check_may_rewrite(path, is_move=bool(edit.new_path))
        linkable, mended = self._reader.linkable_books(book), None
        with self._changing(book) as notebook:
            note = notebook.old(path, edit.restore) if edit.restore else notebook.read(path, if_revision)
            content, warnings = edit.applied_to(note.content)
            if edit.new_path:
                notebook.check_free(path, edit.new_path)
            if edit.restore or content != note.content:
                note, _ = notebook.write(path, content, "replace", if_revision, "restore" if edit.restore else "edit")
            if edit.new_path and edit.new_path != note.path:
                note, mended = move_note(self._library.vault, note, edit.new_path, linkable)
        return Saved(note, warnings + self._warnings(note, linkable, is_new=False), mended=mended)

    def delete(self, book: str, path: str, if_revision: str | None, dry_run: bool) -> Note:
        self._check_may_rewrite(path)
        with self._changing(book) as notebook:
            return notebook.read(path, if_revision) if dry_run else notebook.delete(path, if_revision)

    def keep_answer(self, book: str, question: str, paragraphs: list[str]) -> Note:
        """Add a model's answer to the note that is named after its question."""
        path = f"answers/{name_for(question)}.md"
        content = "\n\n".join([f"# {question}", *paragraphs]) + "\n"
        with self._changing(book) as notebook:
            if not notebook.find(path):
                fields = {"type": "answer", "status": "hypothesis", "model": self._library.settings.model}
                content = with_fields(content, fields)
            return notebook.write(path, content, "append")[0]

    def copy_in(self, book: str, path: str, content: str, modified: float, replaces: bool) -> str:
        """Store a note from elsewhere with its own date, and return "imported", "unchanged" or "refused"."""
        with self._changing(book) as notebook:
            present = notebook.find(path)
            if present and present.content == content:
                return "unchanged"
            if present and not replaces:
                return "refused"
            notebook.write(path, content, "replace", modified=modified)
        return "imported"
