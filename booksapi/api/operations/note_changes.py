"""Writing, editing and deleting notes."""

from typing import Annotated

from pydantic import Field, JsonValue

from booksapi.api.operations.notes import open_notes, path_from
from booksapi.api.parameters import DryRun, IfRevision, NotePath, NotesBook
from booksapi.api.registry import Call, Parameters, Reply, operation
from booksapi.errors import BadRequest
from booksapi.library.notes.lint import warnings_for
from booksapi.model import Access
from booksapi.notes.edits import with_fields, with_section_extended, with_text_replaced
from booksapi.notes.moves import move_note
from booksapi.notes.note import Note
from booksapi.notes.notebook import Mode
from booksapi.notes.vault import Graph


class Written(Reply):
    book: str
    path: str
    revision: str
    created: bool = False
    mended: list[str] | None = Field(None, description="After a move: the notes whose links were changed.")
    warnings: list[str] = Field(description="The note is saved all the same.")


def _warnings(call: Call, note: Note, books: list[str], is_new: bool) -> list[str]:
    with call.snapshot() as snapshot:
        return warnings_for(note, is_new, Graph(call.library.vault, books, for_hints=True), snapshot)


class WriteMemory(Parameters):
    book: NotesBook
    path: NotePath
    content: Annotated[
        str, Field(description="The text, stored as sent. Cite as “exact words” [@197:12]; link as [[name]].")
    ]
    mode: Annotated[
        Mode | None, Field(description="create (the default), replace (the default with if_revision) or append.")
    ] = None
    if_revision: IfRevision = None


@operation(
    "PUT /api/books/{book}/memory/{path}",
    "POST /api/books/{book}/memory/{path}",
    needs=Access.AGENT,
    example=lambda sample: {"book": sample.note_book, "path": "scratch.md", "content": "A note.", "mode": "append"},
)
def write_memory(call: Call, asked: WriteMemory) -> Written:
    """Save a note. mode: create, replace or append. Its quotes and refs are checked against the book.

    Over HTTP the content may also be a text/* body. Appending starts on a new line, and creates a missing note.
    """
    book, books = open_notes(call, asked.book)
    mode = asked.mode or ("create" if asked.if_revision is None else "replace")
    with call.library.changing_notes():
        note, is_new = call.library.vault.notebook(book).write(asked.path, asked.content, mode, asked.if_revision)
    return Written(
        book=book, path=note.path, revision=note.revision, created=is_new, warnings=_warnings(call, note, books, is_new)
    )


class EditMemory(Parameters):
    book: NotesBook
    path: NotePath
    old_text: Annotated[str | None, Field(description="Text that fits the note once.")] = None
    new_text: Annotated[str | None, Field(description="What replaces old_text.")] = None
    section: Annotated[str | None, Field(description="A heading to append content under.")] = None
    content: Annotated[str | None, Field(description="What to append under section.")] = None
    set: Annotated[dict[str, JsonValue] | None, Field(description="Front matter to set; null removes a key.")] = None
    new_path: Annotated[str | None, Field(description="Move the note there, mending the links to it.")] = None
    restore: Annotated[str | None, Field(description="A revision to bring back, of a deleted note too.")] = None
    if_revision: IfRevision = None


def _check_edit(asked: EditMemory) -> None:
    for one, other in [("old_text", "new_text"), ("section", "content")]:
        if (getattr(asked, one) is None) != (getattr(asked, other) is None):
            raise BadRequest(
                "missing_parameter",
                f"{one} and {other} go together.",
                "Send both; or use write_memory to replace or append to a whole note.",
            )
    if asked.set is None and not (asked.old_text or asked.section or asked.new_path or asked.restore):
        raise BadRequest(
            "missing_parameter",
            "No change was asked for.",
            "Send old_text and new_text, section and content, set, new_path or restore.",
        )


def _edited(content: str, asked: EditMemory) -> tuple[str, list[str]]:
    warnings = []
    if asked.old_text:
        content = with_text_replaced(content, asked.old_text, asked.new_text or "")
    if asked.section:
        content, is_added = with_section_extended(content, asked.section, asked.content or "")
        warnings += [f"There was no heading {asked.section[:80]}, so it was added at the end."] * is_added
    return with_fields(content, asked.set) if asked.set else content, warnings


@operation(
    "PATCH /api/books/{book}/memory/{path}",
    needs=Access.AGENT,
    example=lambda sample: {"book": sample.note_book, "path": sample.note, "set": {}},
)
def edit_memory(call: Call, asked: EditMemory) -> Written:
    """Change part of a note: old_text to new_text, append content under section, set front matter, move to new_path,
    or restore a revision."""
    _check_edit(asked)
    book, books = open_notes(call, asked.book)
    notebook, mended = call.library.vault.notebook(book), None
    with call.library.changing_notes():
        note = (
            notebook.old(asked.path, asked.restore) if asked.restore else notebook.read(asked.path, asked.if_revision)
        )
        content, warnings = _edited(note.content, asked)
        if asked.new_path:
            notebook.check_free(asked.path, asked.new_path)
        if asked.restore or content != note.content:
            note, _ = notebook.write(
                asked.path, content, "replace", asked.if_revision, "restore" if asked.restore else "edit"
            )
        if asked.new_path and asked.new_path != note.path:
            note, changed = move_note(call.library.vault, note, asked.new_path, books)
            mended = [path_from(book, other) for other in changed]
    warnings += _warnings(call, note, books, is_new=False)
    return Written(book=book, path=note.path, revision=note.revision, mended=mended, warnings=warnings)


class DeleteMemory(Parameters):
    book: NotesBook
    path: NotePath
    if_revision: IfRevision = None
    dry_run: DryRun = False


class Deleted(Reply):
    book: str
    path: str
    deleted: bool
    revision: str = Field(description="What to restore, should it be wanted back.")


@operation(
    "DELETE /api/books/{book}/memory/{path}",
    needs=Access.AGENT,
    example=lambda sample: {"book": sample.note_book, "path": sample.note, "dry_run": True},
    is_destructive=True,
)
def delete_memory(call: Call, asked: DeleteMemory) -> Deleted:
    """Delete a note. Its history stays."""
    book, _ = open_notes(call, asked.book)
    notebook = call.library.vault.notebook(book)
    with call.library.changing_notes():
        note = (notebook.read if asked.dry_run else notebook.delete)(asked.path, asked.if_revision)
    return Deleted(book=book, path=note.path, deleted=not asked.dry_run, revision=note.revision)
