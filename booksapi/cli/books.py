"""The commands that list and read books. Like grep, they end with 0 if they find something, else 1."""

import re
from collections import Counter
from typing import Annotated, Any

import typer

from booksapi.cli import terminal
from booksapi.cli.library import ask_all
from booksapi.cli.options import BookArgument, JsonOption, LibraryOption, ToChapterOption
from booksapi.model import LARGEST_LIMIT, LARGEST_MAX_CHARS


def _remarks(book: dict[str, Any], is_namesake: bool) -> str:
    """Say what sets a book apart. One whose title another has too is told by where it came from."""
    remarks = [f"{book.get('series', '')} {book.get('series_index', '')}".strip()]
    if book.get("private"):
        remarks.append("private")
    if "position" in book:
        remarks.append(f"read to {book['position']}")
    if is_namesake:
        remarks += [book["language"], book["source_name"], f"{book['chars']:,} characters"]
        if "added" in book:
            remarks.append(f"added {book['added'].partition('T')[0]}")
    return "; ".join(filter(None, remarks))


def _print_books(listed: list[dict[str, Any]]) -> None:
    titles = Counter(book["title"].casefold() for book in listed)
    rows = [[book["id"], book["title"], ", ".join(book["authors"]), f"{book['chapters']:,} ch."] for book in listed]
    remarks = [_remarks(book, is_namesake=titles[book["title"].casefold()] > 1) for book in listed]
    terminal.print_rows([[*row, remark] for row, remark in zip(rows, remarks, strict=True)] if any(remarks) else rows)


def books(
    query: Annotated[str | None, typer.Argument(help="Words of a title, an author or a series.")] = None,
    language: Annotated[str | None, typer.Option(metavar="TAG", help="Only those in this language.")] = None,
    tag: Annotated[str | None, typer.Option(help="Only those with this tag.")] = None,
    series: Annotated[str | None, typer.Option(metavar="NAME", help="Only its volumes, in order.")] = None,
    order: Annotated[
        str | None, typer.Option("--order", "--sort", help="title, author, series, or added: the newest first.")
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the books."""
    filters = {"q": query, "language": language, "tag": tag, "series": series}
    reply = ask_all(library, "list_books", "books", order=order, limit=LARGEST_LIMIT, **filters)
    if as_json:
        terminal.print_json(reply)
    else:
        _print_books(reply["books"])
    raise typer.Exit(any(filters.values()) and not reply["total"])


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
