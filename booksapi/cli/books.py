"""The commands that list, read and search. Like grep, they end with 0 if they find something, else 1."""

import re
from typing import Annotated, Any

import typer

from booksapi.cli.options import Book, JsonOption, LibraryOption, opened

ToChapter = Annotated[str | None, typer.Option(metavar="N", help="Show nothing after this chapter.")]
FromChapter = Annotated[str | None, typer.Option(metavar="N", help="Start at this chapter.")]
Within = Annotated[str | None, typer.Option(help="What near means: characters, paragraph or chapter.")]
Exact = Annotated[bool, typer.Option("--exact", help="No folding and no inflections.")]


def books(
    query: Annotated[str | None, typer.Argument(help="Part of a title or an author.")] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the books."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "list_books", "books", q=query, limit=10_000)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows(
            [each["id"], each["title"], ", ".join(each["authors"]), f"{each['chapters']:,} ch."]
            for each in reply["books"]
        )
    raise typer.Exit(bool(query) and not reply["total"])


def toc(
    book: Book,
    query: Annotated[str | None, typer.Argument(help="Part of a chapter's title.")] = None,
    to_chapter: ToChapter = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List a book's chapters."""
    from booksapi.cli import terminal

    reply = terminal.call(library, "get_toc", "chapters", book=book, q=query, to_chapter=to_chapter, limit=10_000)
    if as_json:
        terminal.print_json(reply)
    else:
        terminal.print_rows(
            [str(each["chapter"]), "  " * each["depth"] + each["title"], each["chars"]] for each in reply["chapters"]
        )
    raise typer.Exit(not reply["total"])


def read(
    book: Book,
    place: Annotated[str, typer.Argument(help="A chapter's number or title, or a ref such as 197:12.")],
    around: Annotated[int, typer.Option(help="With a ref: how many paragraphs on either side.")] = 3,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Read a chapter, or round a ref."""
    from booksapi.cli import terminal

    if re.fullmatch(r"\d+:\d+", place):
        reply = terminal.call(
            library, "read_context", "paragraphs", book=book, ref=place, before=around, after=around, max_chars=40_000
        )
    else:
        reply = terminal.call(library, "read_chapter", "paragraphs", book=book, chapter=place, max_chars=40_000)
    if as_json:
        terminal.print_json(reply)
        return
    terminal.print_heading(*[each["title"] for each in reply.get("chapters", [])], reply.get("chapter_title"))
    for paragraph in reply["paragraphs"]:
        terminal.print_line(paragraph["ref"], [(paragraph["text"], False)])


def _show_dead_end(reply: dict[str, Any]) -> None:
    from booksapi.cli import terminal

    for each in reply.get("advice", {}).get("suggestions", []):
        within = f" --within {each['within']}" if "within" in each else ""
        terminal.remark(f"Try {each['q']}{within} ({each['total']:,} hits): {each['why']}.")


def search(
    query: Annotated[
        list[str], typer.Argument(help='Terms near each other; a|b, "a phrase", prefix*, and after --, -not.')
    ],
    book: Annotated[str | None, typer.Option("--book", "-b", help="Without it, the whole library.")] = None,
    within: Within = None,
    context: Annotated[int | None, typer.Option(help="Characters on either side.")] = None,
    order: Annotated[str | None, typer.Option(help="book, reverse, spread or relevance.")] = None,
    from_chapter: FromChapter = None,
    to_chapter: ToChapter = None,
    exact: Exact = False,
    limit: int = 10,
    offset: int = 0,
    skip_books: int = 0,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Search a book, or the whole library."""
    from booksapi.api.operations.hits import patterns_of
    from booksapi.cli import terminal
    from booksapi.search.match.highlights import highlighted

    asked = {"q": " ".join(query), "book": book, "within": within, "context": context, "order": order, "exact": exact}
    asked |= {
        "from_chapter": from_chapter,
        "to_chapter": to_chapter,
        "limit": limit,
        "offset": offset,
        "skip_books": skip_books,
        "max_chars": 40_000,
    }
    with opened(library) as own:
        reply = terminal.call_on(own, "search", asked)
        languages = {book_id: record.details.language for book_id, record in own.shelf.records().items()}
    if as_json:
        terminal.print_json(reply)
        raise typer.Exit(not reply["total"])
    patterns = patterns_of([term["term"] for term in reply["terms"]], exact)
    for hit in reply["hits"]:
        terminal.print_heading(
            hit.get("book"), hit.get("part"), hit["chapter_title"], hit.get("speaker"), hit.get("time")
        )
        lines = hit["text"].split("\n")
        for ref, line in zip(hit.get("lines") or [hit["ref"]] * len(lines), lines, strict=True):
            terminal.print_line(ref, highlighted(line, patterns, languages[hit.get("book") or reply["book"]]))
        print()
    rest = reply["next"]["arguments"] if reply["next"] else {}
    options = "".join(f" --{name.replace('_', '-')} {rest[name]}" for name in ("offset", "skip_books") if name in rest)
    more = f"{options} shows more." if options else ""
    terminal.remark(f"{'At least ' * (reply.get('complete') is False)}{reply['total']:,} hits.{more}")
    _show_dead_end(reply)
    raise typer.Exit(not reply["total"])


def trace(
    query: Annotated[list[str], typer.Argument(help="As for search.")],
    book: Annotated[str, typer.Option("--book", "-b", help="An id, or part of a title.")],
    within: Within = None,
    from_chapter: FromChapter = None,
    to_chapter: ToChapter = None,
    exact: Exact = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show where a subject appears, and what keeps it company."""
    from booksapi.cli import terminal

    chapters = {"from_chapter": from_chapter, "to_chapter": to_chapter}
    reply = terminal.call(library, "trace", book=book, q=" ".join(query), within=within, exact=exact, **chapters)
    if as_json:
        terminal.print_json(reply)
    elif reply["total"]:
        for end in ("first", "last"):
            terminal.print_heading(f"The {end} of {reply['total']:,} hits", reply[end]["chapter_title"])
            terminal.print_line(reply[end]["ref"], [(reply[end]["text"], False)])
        most = max(part["total"] for part in reply["timeline"])
        terminal.print_heading("By chapter")
        terminal.print_rows(
            [f"{part['from_chapter']}–{part['to_chapter']}", part["total"], "█" * -(-30 * part["total"] // most)]
            for part in reply["timeline"]
        )
        terminal.print_heading("Leads")
        terminal.print_rows([lead["term"], f"{lead['near']:,} of {lead['count']:,}"] for lead in reply["leads"])
    else:
        _show_dead_end(reply)
    raise typer.Exit(not reply["total"])
