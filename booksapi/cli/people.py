"""The commands that say who is who, and tell a story. They end with 0 if they find someone, else 1."""

from typing import Annotated, Any

import typer

from booksapi.cli import terminal
from booksapi.cli.library import ask
from booksapi.cli.options import BooksOption, ExactOption, FromChapterOption, JsonOption, LibraryOption, ToChapterOption
from booksapi.cli.search import address, show_other_queries
from booksapi.errors import counted


def _show_person(person: dict[str, Any]) -> None:
    names = ", ".join([person["name"], *person["names"]])
    terminal.print_heading(names, counted(person["count"], "mention"), f"first at {address(person, person['first'])}")
    terminal.print_line(address(person["intro"], person["intro"]["ref"]), [(person["intro"]["text"], False)])
    print()


def cast(
    book: BooksOption,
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


def _show_story(reply: dict[str, Any]) -> None:
    for passage in reply["passages"]:
        terminal.print_line(address(passage, passage.get("at", passage["ref"])), [(passage["text"], False)])
    if "included" in reply:
        terminal.remark(f"This includes {', '.join(reply['included'])}.")
    if left_out := reply["left_out"]:
        fullest = left_out["most_in"][0]
        first, last = (address(fullest, fullest[end]) for end in ("from_chapter", "to_chapter"))
        options = f"--from-chapter {first} --to-chapter {last}"
        terminal.remark(f"Left out: {counted(left_out['mentions'], 'mention')}. {options} has the most.")


def arc(
    query: Annotated[list[str], typer.Argument(help="A name; or two, for the story of their relation.")],
    book: BooksOption,
    from_chapter: FromChapterOption = None,
    to_chapter: ToChapterOption = None,
    exact: ExactOption = False,
    max_chars: Annotated[int | None, typer.Option(help="The most characters of the book to show.")] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Tell a person's whole story, in the book's own sentences."""
    chapters = {"from_chapter": from_chapter, "to_chapter": to_chapter}
    reply = ask(library, "arc", book=book, q=" ".join(query), exact=exact, max_chars=max_chars, **chapters)
    if as_json:
        terminal.print_json(reply)
    else:
        _show_story(reply)
        show_other_queries(reply)
    raise typer.Exit(not reply["total"])
