"""The command that says who is who. It ends with 0 if it finds someone, else 1."""

from typing import Annotated, Any

import typer

from booksapi.cli import terminal
from booksapi.cli.library import ask
from booksapi.cli.options import JsonOption, LibraryOption, ToChapterOption


def _show_person(person: dict[str, Any]) -> None:
    names = ", ".join([person["name"], *person["names"]])
    terminal.print_heading(names, terminal.counted(person["count"], "mention"), f"first at {person['first']}")
    terminal.print_line(person["intro"]["ref"], [(person["intro"]["text"], False)])
    print()


def cast(
    book: Annotated[str, typer.Option("--book", "-b", help="An id, or part of a title.")],
    name: Annotated[
        list[str] | None, typer.Argument(help="Any name of one person. Without it, the main people.")
    ] = None,
    to_chapter: ToChapterOption = None,
    limit: int | None = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show a book's people, or say who one of them is."""
    reply = ask(library, "cast", book=book, q=" ".join(name or []), to_chapter=to_chapter, limit=limit)
    if as_json:
        terminal.print_json(reply)
    elif not reply["people"]:
        terminal.remark(reply.get("hint", "No people were found."))
    else:
        for person in reply["people"]:
            _show_person(person)
        if reply.get("more"):
            terminal.remark("A higher --limit shows more.")
    raise typer.Exit(not reply["people"])
