"""The commands that list and read books. Like grep, they end with 0 if they find something, else 1."""

import re
from typing import Annotated

import typer

from booksapi.cli import terminal
from booksapi.cli.library import ask_all
from booksapi.cli.options import BookArgument, JsonOption, LibraryOption, ToChapterOption
from booksapi.model import LARGEST_LIMIT, LARGEST_MAX_CHARS


def books(
    query: Annotated[str | None, typer.Argument(help="Part of a title or an author.")] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the books."""
    reply = ask_all(library, "list_books", "books", q=query, limit=LARGEST_LIMIT)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows(
            [each["id"], each["title"], ", ".join(each["authors"]), f"{each['chapters']:,} ch."]
            for each in reply["books"]
        )
    raise typer.Exit(bool(query) and not reply["total"])


def toc(
    book: BookArgument,
    query: Annotated[str | None, typer.Argument(help="Part of a chapter's title.")] = None,
    to_chapter: ToChapterOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List a book's chapters."""
    reply = ask_all(library, "get_toc", "chapters", book=book, q=query, to_chapter=to_chapter, limit=LARGEST_LIMIT)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows(
            [str(each["chapter"]), "  " * each["depth"] + each["title"], each["chars"]] for each in reply["chapters"]
        )
    raise typer.Exit(not reply["total"])


def read(
    book: BookArgument,
    place: Annotated[str, typer.Argument(help="A chapter's number or title, or a ref such as 197:12 or 92:1~1200.")],
    around: Annotated[int, typer.Option(help="With a ref: how many paragraphs on either side.")] = 3,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Read a chapter, or round a ref."""
    if re.fullmatch(r"\d+:\d+", place):
        reply = ask_all(
            library,
            "read_context",
            "paragraphs",
            book=book,
            ref=place,
            before=around,
            after=around,
            max_chars=LARGEST_MAX_CHARS,
        )
    elif re.fullmatch(r"\d+:\d+~\d+", place):
        reply = ask_all(library, "read_context", "paragraphs", book=book, ref=place)
    else:
        reply = ask_all(library, "read_chapter", "paragraphs", book=book, chapter=place, max_chars=LARGEST_MAX_CHARS)
    if as_json:
        terminal.print_json(reply)
        return
    terminal.print_heading(*[each["title"] for each in reply.get("chapters", [])], reply.get("chapter_title"))
    for paragraph in reply["paragraphs"]:
        terminal.print_line(paragraph["ref"], [(paragraph["text"], False)])
