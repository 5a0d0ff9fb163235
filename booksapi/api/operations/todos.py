"""Todos and ideas. Each is a note in `_personal/todos/`, which a person may also write by hand."""

from datetime import date
from itertools import count
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from booksapi.api.parameters import Limit, Offset, Tags, paged
from booksapi.api.registry import Call, Link, Parameters, Reply, operation
from booksapi.errors import NotFound, shown
from booksapi.model import PERSONAL
from booksapi.notes.edits import appended, with_fields
from booksapi.notes.note import Note, name_key
from booksapi.notes.paths import name_for

Status = Literal["open", "done", "dropped"]
Kind = Literal["todo", "idea"]
_LONGEST_SHOWN = 2000


def _checked_date(text: str) -> str:
    return text and date.fromisoformat(text).isoformat()


def _checked_text(text: str) -> str:
    if not text.strip():
        raise ValueError("It is blank")
    return text.strip()


Due = Annotated[str, AfterValidator(_checked_date)]
Text = Annotated[str, Field(max_length=_LONGEST_SHOWN), AfterValidator(_checked_text)]


class Todo(Reply):
    id: str
    text: str
    status: str
    due: str | None
    tags: list[str]
    type: str = "todo"


def _id_of(note: Note) -> str:
    return note.path.removeprefix("todos/").removesuffix(".md")


def _todo(note: Note) -> Todo:
    return Todo(
        id=_id_of(note),
        text=note.body.replace("\r\n", "\n").strip()[:_LONGEST_SHOWN] or note.title,
        status="open" if note.status == "active" else note.status,
        due=note.field("due")[:10] or None,
        tags=note.tags,
        type=note.field("type") or "todo",
    )


def _todo_notes(call: Call) -> dict[str, Note]:
    notes = call.library.vault.notebook(PERSONAL).index.refresh().notes.values()
    return {_id_of(note): note for note in notes if note.is_todo}


def _all_todos(call: Call) -> list[Todo]:
    todos = map(_todo, _todo_notes(call).values())
    return sorted(todos, key=lambda todo: (todo.status != "open", todo.due is None, todo.due or "", todo.id))


def open_todos(call: Call) -> list[Todo]:
    return [todo for todo in _all_todos(call) if todo.status == "open"]


class ListTodos(Parameters):
    status: Annotated[Status | None, Field(description="Only those that are open, done or dropped.")] = None
    text: Annotated[str | None, Field(description="Only those with this in their text.")] = None
    due: Annotated[Due | None, Field(description="Only those due by this date.")] = None
    tags: Annotated[Tags | None, Field(description="Only those with all these tags.")] = None
    type: Annotated[Kind | None, Field(description="Only todos, or only ideas.")] = None
    limit: Limit = 100
    offset: Offset = 0


class Todos(Reply):
    total: int
    todos: list[Todo]
    next: Link | None


@operation("GET /api/todos", example=lambda _: {"status": "open"})
def list_todos(call: Call, asked: ListTodos) -> Todos:
    """The user's todos and ideas, open and soonest due first."""
    todos = [
        todo
        for todo in _all_todos(call)
        if asked.status in (None, todo.status)
        and asked.type in (None, todo.type)
        and name_key(asked.text or "") in name_key(todo.text)
        and (not asked.due or (todo.due and todo.due <= asked.due))
        and set(map(name_key, asked.tags or [])) <= set(map(name_key, todo.tags))
    ]
    page, rest = paged("list_todos", asked, todos, lambda todo: len(todo.text))
    return Todos(total=len(todos), todos=list(page), next=rest)


class AddTodo(Parameters):
    text: Annotated[Text, Field(description="What is to be done, or the idea.")]
    status: Annotated[Status, Field(description="open, done or dropped.")] = "open"
    due: Annotated[Due | None, Field(description="A date such as 2027-01-05.")] = None
    tags: Annotated[Tags | None, Field(description="A list of words.")] = None
    type: Annotated[Kind, Field(description="todo or idea.")] = "todo"
    dry_run: Annotated[bool, Field(description="Say what would be added, and add nothing.")] = False


class OneTodo(Reply):
    todo: Todo


@operation("POST /api/todos", example=lambda _: {"text": "Reread it", "dry_run": True})
def add_todo(call: Call, asked: AddTodo) -> OneTodo:
    """Add a todo or an idea."""
    fields = {
        "status": asked.status,
        "due": asked.due or None,
        "tags": asked.tags or None,
        "type": None if asked.type == "todo" else asked.type,
    }
    content = f"{with_fields('', fields)}{asked.text}\n"
    stem = name_for(asked.text)
    with call.library.changing_notes():
        taken = {name.casefold() for name in _todo_notes(call)}
        path = next(f"todos/{name}.md" for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
        if asked.dry_run:
            return OneTodo(todo=_todo(Note.of(PERSONAL, path, content.encode(), 0)))
        note, _ = call.library.vault.notebook(PERSONAL).write(path, content, "create")
    return OneTodo(todo=_todo(note))


class UpdateTodo(Parameters):
    id: Annotated[str, Field(description="From list_todos.")]
    text: Annotated[Text | None, Field(description="New text.")] = None
    status: Annotated[Status | None, Field(description="open, done or dropped.")] = None
    due: Annotated[Due | None, Field(description="A date; empty removes it.")] = None
    tags: Annotated[Tags | None, Field(description="Instead of the present tags.")] = None


@operation("PATCH /api/todos/{id}", example=lambda sample: {"id": sample.todo})
def update_todo(call: Call, asked: UpdateTodo) -> OneTodo:
    """Change a todo. status: open, done or dropped."""
    fields = {
        key: value or None
        for key, value in asked.model_dump(include={"status", "due", "tags"}, exclude_none=True).items()
    }
    with call.library.changing_notes():
        if not (note := _todo_notes(call).get(asked.id)):
            raise NotFound("todo_not_found", f"There is no todo {shown(asked.id)}.", "list_todos gives the ids.")
        content = note.content
        if asked.text:
            content = appended(content[: len(content) - len(note.body)] or "---\n---\n", f"{asked.text}\n")
        if fields or asked.text:
            content = with_fields(content, fields) if fields else content
            note, _ = call.library.vault.notebook(PERSONAL).write(note.path, content, "replace", note.revision, "edit")
    return OneTodo(todo=_todo(note))
