"""The commands that search. Like grep, they end with 0 if they find something, else 1."""

import math
from typing import Annotated, Any

import typer

from booksapi.api.render.passages import lines_with_refs
from booksapi.cli import terminal
from booksapi.cli.library import as_owner, ask
from booksapi.cli.options import (
    AnyBooksOption,
    BooksOption,
    ExactOption,
    FromChapterOption,
    JsonOption,
    LibraryOption,
    SinceOption,
    SpeakerOption,
    ToChapterOption,
    UntilOption,
)
from booksapi.cli.passages import show_passages
from booksapi.errors import counted
from booksapi.model import LARGEST_MAX_CHARS, PAGING_PARAMETERS

Within = Annotated[str | None, typer.Option(help="What near means: characters, paragraph or chapter.")]
_LONGEST_BAR = 30


def address(place: dict[str, Any], written: object) -> str:
    """Write a ref or a chapter after the id of its place's book, if the reply names one."""
    return f"{place['book']}/{written}" if "book" in place else str(written)


def show_other_queries(reply: dict[str, Any]) -> None:
    """Name the book's other spellings of the terms, and what to try if there was no hit."""
    for term in reply["terms"]:
        spellings = [f"{other['term']} ({other['count']:,})" for other in term.get("also", [])]
        if spellings:
            terminal.remark(f"{term['term']} is also spelled {', '.join(spellings)}.")
    for each in reply.get("advice", {}).get("suggestions", []):
        within = f" --within {each['within']}" if "within" in each else ""
        terminal.remark(f"Try {each['q']}{within} ({counted(each['total'], 'hit')}): {each['why']}.")


def _show_hits(reply: dict[str, Any], exact: bool, languages: dict[str, str]) -> None:
    from booksapi.api.render.highlights import highlighted, patterns_of

    patterns = patterns_of([term["term"] for term in reply["terms"]], exact)
    for hit in reply["hits"]:
        terminal.print_heading(*map(hit.get, ("book", "part", "chapter_title", "speaker", "time")))
        language = languages[hit.get("book") or reply["book"]]
        for ref, line in lines_with_refs(hit):
            terminal.print_line(ref, highlighted(line, patterns, language))
        for further in hit.get("further", []):
            terminal.print_line(further["at"], highlighted(further["text"], patterns, language))
        print()


def _show_total(reply: dict[str, Any]) -> None:
    """Say how many hits there are, and which options show the next page."""
    total = f"{counted(reply['total'], 'hit')}."
    if reply.get("complete") is False:
        total = f"At least {total} Searched {reply['covered']}"
    rest = reply["next"]["arguments"] if reply["next"] else {}
    options = [f"--{name.replace('_', '-')} {rest[name]}" for name in PAGING_PARAMETERS if name in rest]
    terminal.remark(" ".join([total, *options, "shows more."]) if options else total)


def search(
    query: Annotated[
        list[str], typer.Argument(help='Terms near each other; a|b, "a phrase", prefix*, and after --, -not.')
    ],
    book: AnyBooksOption = None,
    within: Within = None,
    context: Annotated[int | None, typer.Option(help="Characters on either side.")] = None,
    order: Annotated[str | None, typer.Option(help="book, reverse, spread or relevance.")] = None,
    from_chapter: FromChapterOption = None,
    to_chapter: ToChapterOption = None,
    chapter: Annotated[str | None, typer.Option(metavar="N", help="Only this chapter or part.")] = None,
    exact: ExactOption = False,
    speaker: SpeakerOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: int = 10,
    offset: int = 0,
    skip_books: int = 0,
    take_books: int | None = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Search a book, several, or the whole library."""
    with as_owner(library) as caller:
        reply = caller.ask(
            "search",
            q=" ".join(query),
            book=book,
            within=within,
            context=context,
            order=order,
            from_chapter=from_chapter,
            to_chapter=to_chapter,
            chapter=chapter,
            exact=exact,
            speaker=speaker,
            since=since,
            until=until,
            limit=limit,
            offset=offset,
            skip_books=skip_books,
            take_books=take_books,
            max_chars=LARGEST_MAX_CHARS,
        )
        with caller.view() as view:
            languages = {info.id: info.details.language for info in view.books()}
    if as_json:
        terminal.print_json(reply)
    else:
        _show_hits(reply, exact, languages)
        _show_total(reply)
        if "passages" in reply:
            terminal.remark(reply["hint"])
        show_passages(reply)
        show_other_queries(reply)
    raise typer.Exit(not reply["total"])


def _show_shape(reply: dict[str, Any]) -> None:
    for end in ("first", "last"):
        terminal.print_heading(f"The {end} of {counted(reply['total'], 'hit')}", reply[end]["chapter_title"])
        terminal.print_line(address(reply[end], reply[end]["ref"]), [(reply[end]["text"], False)])
    most = max(part["total"] for part in reply["timeline"])
    terminal.print_heading("By chapter")
    terminal.print_rows(
        [
            address(part, f"{part['from_chapter']}–{part['to_chapter']}"),
            part["total"],
            "█" * math.ceil(_LONGEST_BAR * part["total"] / most),
        ]
        for part in reply["timeline"]
    )
    terminal.print_heading("Leads")
    terminal.print_rows([lead["term"], f"{lead['near']:,} of {lead['count']:,}"] for lead in reply["leads"])


def trace(
    query: Annotated[list[str], typer.Argument(help="As for search.")],
    book: BooksOption,
    within: Within = None,
    from_chapter: FromChapterOption = None,
    to_chapter: ToChapterOption = None,
    exact: ExactOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show where a subject appears, and what keeps it company."""
    chapters = {"from_chapter": from_chapter, "to_chapter": to_chapter}
    reply = ask(library, "trace", book=book, q=" ".join(query), within=within, exact=exact, **chapters)
    if as_json:
        terminal.print_json(reply)
    else:
        if reply["total"]:
            _show_shape(reply)
        show_other_queries(reply)
    raise typer.Exit(not reply["total"])
