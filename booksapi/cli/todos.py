"""The commands for todos."""

from typing import Annotated

import typer

from booksapi.cli import terminal
from booksapi.cli.library import ask, ask_all
from booksapi.cli.options import JsonOption, LibraryOption
from booksapi.model import LARGEST_LIMIT

todo = typer.Typer(help="List, add and finish todos.", rich_markup_mode=None)


@todo.command("list")
def list_todos(
    status: Annotated[str, typer.Option(help="open, done, dropped or all.")] = "open",
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the todos."""
    reply = ask_all(library, "list_todos", "todos", status=None if status == "all" else status, limit=LARGEST_LIMIT)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows(
            [each["id"], each["status"], each["due"], each["text"].partition("\n")[0], " ".join(each["tags"])]
            for each in reply["todos"]
        )


@todo.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: JsonOption = False) -> None:
    if not context.invoked_subcommand:
        list_todos(as_json=as_json)


@todo.command()
def add(
    text: list[str],
    due: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    tag: list[str] | None = None,
    idea: Annotated[bool, typer.Option("--idea", help="It is an idea, not a task.")] = False,
    library: LibraryOption = None,
) -> None:
    """Add a todo, and print its id."""
    reply = ask(library, "add_todo", text=" ".join(text), due=due, tags=tag, type="idea" if idea else "todo")
    print(reply["todo"]["id"])


@todo.command()
def done(
    todo_id: Annotated[str, typer.Argument(metavar="ID")],
    drop: Annotated[bool, typer.Option("--drop", help="It will not be done.")] = False,
    library: LibraryOption = None,
) -> None:
    """Mark a todo done."""
    ask(library, "update_todo", id=todo_id, status="dropped" if drop else "done")
