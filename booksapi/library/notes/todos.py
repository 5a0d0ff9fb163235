"""Todos and ideas. Each is a note in `_personal/todos/`, which a person may also write by hand."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from booksapi.access import Grant
from booksapi.errors import NotFound, shown
from booksapi.model import PERSONAL, TODO_FOLDER
from booksapi.notes.edits import appended, with_fields
from booksapi.notes.note import Note
from booksapi.notes.paths import name_for
from booksapi.text.labels import first_free, name_key

if TYPE_CHECKING:
    from booksapi.library.library import OpenLibrary

LONGEST_TODO = 2000
_DATE_CHARS = len("2027-01-05")
_EMPTY_FRONT_MATTER = "---\n---\n"


def _id_of(path: str) -> str:
    return path.removeprefix(f"{TODO_FOLDER}/").removesuffix(".md")


class TodoItem(NamedTuple):
    id: str
    text: str
    status: str
    due: str | None
    tags: list[str]
    type: str

    @classmethod
    def of(cls, note: Note) -> "TodoItem":
        return cls(
            id=_id_of(note.path),
            text=note.body.replace("\r\n", "\n").strip()[:LONGEST_TODO] or note.title,
            status="open" if note.status == "active" else note.status,
            due=note.field("due")[:_DATE_CHARS] or None,
            tags=note.tags,
            type=note.field("type") or "todo",
        )


class TodoList:
    """The user's todos. Only an operation that needs `Permission.TODOS` may use it."""

    def __init__(self, library: "OpenLibrary", grant: Grant) -> None:
        self._library = library
        self._grant = grant
        self._notebook = library.vault.notebook(PERSONAL)

    def _notes(self) -> dict[str, Note]:
        notes = self._notebook.index.refresh().notes.values()
        return {_id_of(note.path): note for note in notes if note.is_todo}

    def recent_ids(self) -> list[str]:
        """List the ids quickly. That of a todo that was just added by hand may be missing."""
        return [
            _id_of(note.path) for note in self._notebook.index.refresh(may_be_stale=True).notes.values() if note.is_todo
        ]

    def listed(
        self,
        status: str | None = None,
        type: str | None = None,
        text: str = "",
        due_by: str | None = None,
        tags: Sequence[str] = (),
    ) -> list[TodoItem]:
        """List the todos that meet every condition: the open ones first, and of those the soonest due."""
        todos = [
            todo
            for todo in map(TodoItem.of, self._notes().values())
            if status in (None, todo.status)
            and type in (None, todo.type)
            and name_key(text) in name_key(todo.text)
            and (not due_by or (todo.due and todo.due <= due_by))
            and set(map(name_key, tags)) <= set(map(name_key, todo.tags))
        ]
        return sorted(todos, key=lambda todo: (todo.status != "open", todo.due is None, todo.due or "", todo.id))

    def add(self, text: str, fields: Mapping[str, object], dry_run: bool) -> TodoItem:
        """Add a todo under an id made of its first words. A field that is None is left out."""
        content = f"{with_fields('', fields)}{text}\n"
        stem = name_for(text)
        with self._library.changing_notes(self._grant) as transaction:
            taken = {todo_id.casefold() for todo_id in self._notes()}
            path = f"{TODO_FOLDER}/{first_free(stem, '-', lambda name: name in taken)}.md"
            if dry_run:
                return TodoItem.of(Note.of(PERSONAL, path, content.encode(), 0))
            return TodoItem.of(transaction.write(PERSONAL, path, content, "create").note)

    def update(self, todo_id: str, text: str | None, fields: Mapping[str, object]) -> TodoItem:
        """Change a todo's text or fields. A field that is None is taken out."""
        with self._library.changing_notes(self._grant) as transaction:
            if not (note := self._notes().get(todo_id)):
                raise NotFound("todo_not_found", f"There is no todo {shown(todo_id)}.", "list_todos gives the ids.")
            content = note.content
            if text:
                content = appended(content.removesuffix(note.body) or _EMPTY_FRONT_MATTER, f"{text}\n")
            if fields:
                content = with_fields(content, fields)
            if text or fields:
                note = transaction.write(PERSONAL, note.path, content, "replace", note.revision, "edit").note
        return TodoItem.of(note)
