"""The commands for notes and todos."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from booksapi.cli.options import JsonOption, LibraryOption, opened
from booksapi.model import PERSONAL

memory = typer.Typer(help="List, read, write and check notes.", no_args_is_help=True, rich_markup_mode=None)
todo = typer.Typer(help="List, add and finish todos.", rich_markup_mode=None)

Book = Annotated[str, typer.Argument(help="An id, part of a title, or _personal.")]
BookOption = Annotated[str | None, typer.Option("--book", "-b", help="An id, part of a title, or _personal.")]


@memory.command("list")
def list_notes(book: Book = PERSONAL, as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List a book's notes."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "list_memory", "notes", book=book, limit=10_000)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows(
            [note["path"], note["status"], note["updated"][:10], note["summary"]] for note in reply["notes"]
        )


@memory.command()
def read(
    book: Book, path: str, revision: str | None = None, as_json: JsonOption = False, library: LibraryOption = None
) -> None:
    """Print a note."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "read_memory", "content", book=book, path=path, revision=revision, max_chars=40_000)
    if as_json:
        terminal.print_json(reply)
    else:
        sys.stdout.write(terminal.printable(reply["content"]) if sys.stdout.isatty() else reply["content"])


@memory.command()
def write(
    book: Book,
    path: str,
    mode: Annotated[str, typer.Option(help="create, replace or append.")] = "create",
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Save standard input as a note."""
    from booksapi.cli import terminal
    from booksapi.notes.note import text_of_note

    reply = terminal.call(
        library, "write_memory", book=book, path=path, content=text_of_note(sys.stdin.buffer.read()), mode=mode
    )
    if as_json:
        terminal.print_json(reply)
    for warning in [] if as_json else reply["warnings"]:
        terminal.remark(f"warning: {warning}")


@memory.command()
def recall(
    query: list[str], book: BookOption = None, as_json: JsonOption = False, library: LibraryOption = None
) -> None:
    """Print the notes that match."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "recall", "notes", q=" ".join(query), book=book, max_chars=40_000)
    if as_json:
        terminal.print_json(reply)
    for note in [] if as_json else reply["notes"]:
        terminal.print_heading(f"{note['book']}/{note['path']}", note["status"])
        print(terminal.printable(note["content"]).rstrip() + "\n")
    raise typer.Exit(not reply["total"])


@memory.command()
def check(book: Book, as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List what needs mending in a book's notes. It ends with 1 if anything does."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "check_memory", "problems", book=book, limit=10_000)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows([each["path"], each["kind"], each["detail"]] for each in reply["problems"])
    raise typer.Exit(bool(reply["total"]))


@memory.command("import")
def import_notes(
    folder: Path,
    book: BookOption = None,
    replace: Annotated[bool, typer.Option("--replace", help="Even over a different note; its history stays.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Copy in an Obsidian vault, as a book's notes or else as personal ones."""
    from booksapi.api.operations.notes import open_notes
    from booksapi.api.registry import Call
    from booksapi.cli import terminal
    from booksapi.library.notes.transfer import import_vault

    with opened(library) as own:
        arrivals = list(import_vault(own, open_notes(Call(own), book or PERSONAL)[0], folder, replace))
    counts = Counter(each.status for each in arrivals)
    if as_json:
        terminal.print_json({"results": [each._asdict() for each in arrivals]})
    else:
        for each in [each for each in arrivals if each.why]:
            terminal.remark(f"{each.status} {each.path}: {each.why}")
        print(", ".join(f"{count} {status}" for status, count in counts.items()) or "The folder has no notes.")
    raise typer.Exit("refused" in counts)


@memory.command()
def export(book: BookOption = None, library: LibraryOption = None) -> None:
    """Print every note, or one book's, as JSON."""
    from booksapi.api.operations.notes import open_notes
    from booksapi.api.registry import Call
    from booksapi.cli import terminal
    from booksapi.library.notes.transfer import exported

    with opened(library) as own:
        terminal.print_json({"notes": exported(own, [open_notes(Call(own), book)[0]] if book else own.vault.books())})


@todo.command("list")
def list_todos(
    status: Annotated[str, typer.Option(help="open, done, dropped or all.")] = "open",
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the todos."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "list_todos", "todos", status=None if status == "all" else status, limit=10_000)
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
    from booksapi.cli import terminal

    print(
        terminal.call(library, "add_todo", text=" ".join(text), due=due, tags=tag, type="idea" if idea else "todo")[
            "todo"
        ]["id"]
    )


@todo.command()
def done(
    todo_id: Annotated[str, typer.Argument(metavar="ID")],
    drop: Annotated[bool, typer.Option("--drop", help="It will not be done.")] = False,
    library: LibraryOption = None,
) -> None:
    """Mark a todo done."""
    from booksapi.cli import terminal

    terminal.call(library, "update_todo", id=todo_id, status="dropped" if drop else "done")
