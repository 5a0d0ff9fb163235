"""The commands for notes."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from booksapi.cli import terminal
from booksapi.cli.library import as_owner, ask, ask_all
from booksapi.cli.options import BOOKS_HELP, JsonOption, LibraryOption
from booksapi.model import LARGEST_LIMIT, LARGEST_MAX_CHARS, PERSONAL

memory = typer.Typer(help="List, read, write and check notes.", no_args_is_help=True, rich_markup_mode=None)

Book = Annotated[str, typer.Argument(help="An id, part of a title, or _personal.")]
BookOption = Annotated[str | None, typer.Option("--book", "-b", help="An id, part of a title, or _personal.")]


@memory.command("list")
def list_notes(book: Book = PERSONAL, as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List a book's notes."""
    reply = ask_all(library, "list_memory", "notes", book=book, limit=LARGEST_LIMIT)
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
    reply = ask_all(
        library, "read_memory", "content", book=book, path=path, revision=revision, max_chars=LARGEST_MAX_CHARS
    )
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
    from booksapi.library.notes import text_of_note

    reply = ask(library, "write_memory", book=book, path=path, content=text_of_note(sys.stdin.buffer.read()), mode=mode)
    if as_json:
        terminal.print_json(reply)
    else:
        for warning in reply["warnings"]:
            terminal.remark(f"warning: {warning}")


@memory.command()
def recall(
    query: list[str],
    book: Annotated[str | None, typer.Option("--book", "-b", help=f"{BOOKS_HELP} Or _personal.")] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Print the notes that match."""
    reply = ask_all(library, "recall", "notes", q=" ".join(query), book=book, max_chars=LARGEST_MAX_CHARS)
    if as_json:
        terminal.print_json(reply)
    else:
        for note in reply["notes"]:
            terminal.print_heading(f"{note['book']}/{note['path']}", note["status"])
            print(terminal.printable(note["content"]).rstrip() + "\n")
    raise typer.Exit(not reply["total"])


@memory.command()
def check(book: Book, as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List what needs mending in a book's notes. It ends with 1 if anything does."""
    reply = ask_all(library, "check_memory", "problems", book=book, limit=LARGEST_LIMIT)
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
    from booksapi.library.notes.transfer import import_vault

    with as_owner(library) as caller, caller.view() as view:
        arrivals = list(import_vault(view, book or PERSONAL, folder, replace))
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
    from booksapi.library.notes.transfer import exported

    with as_owner(library) as caller, caller.view() as view:
        terminal.print_json({"notes": exported(view, book)})
