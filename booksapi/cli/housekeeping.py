"""The commands that correct and remove books."""

from typing import Annotated, Any

import typer

from booksapi.cli import terminal
from booksapi.cli.library import as_owner, ask
from booksapi.cli.options import BOOKS_HELP, JsonOption, LibraryOption
from booksapi.errors import BadRequest, counted

_SHOWN = (
    "title",
    "authors",
    "language",
    "series",
    "series_index",
    "tags",
    "private",
    "position",
    "added",
    "source_name",
)


def _print_details(book: dict[str, Any]) -> None:
    terminal.print_heading(book["id"])
    values = {name: "; ".join(value) if isinstance(value := book.get(name), list) else value for name in _SHOWN}
    terminal.print_rows(
        [name, "yes" if value is True else value] for name, value in values.items() if value not in (None, "")
    )


def edit(
    books: Annotated[list[str], typer.Argument(metavar="BOOK...", help=BOOKS_HELP)],
    title: Annotated[str | None, typer.Option(help="The id stays as it is.")] = None,
    author: Annotated[
        list[str] | None, typer.Option(help="Instead of the present ones; repeat it for several.")
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="TAG", help="Such as zh or en.")] = None,
    series: Annotated[str | None, typer.Option(metavar="NAME", help='"" takes the book out of its series.')] = None,
    series_index: Annotated[
        float | None, typer.Option(metavar="N", help="Its place in the series. Several books count up from it.")
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Add a tag; repeat it for several.")] = None,
    untag: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Take a tag away.")] = None,
    private: Annotated[
        bool | None, typer.Option("--private/--public", help="Hide it and its notes from all who lack full access.")
    ] = None,
    position: Annotated[str | None, typer.Option(metavar="REF", help='How far you have read; "" forgets it.')] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Correct books' details, or store how far you have read. With no option, show them."""
    from booksapi.text.labels import name_key

    same = {
        "title": title,
        "authors": author or None,
        "language": language,
        "series": series,
        "private": private,
        "position": position,
    }
    if not all(map(str.strip, tag or ())):
        raise BadRequest("bad_options", "--tag adds a tag, and this one is blank.", "--untag TAG takes one away.")
    unwanted, edited = set(map(name_key, untag or ())), []
    with as_owner(library) as caller:
        with caller.view() as view:  # first, so that a wrong name changes nothing
            found = {book.id: book.info for name in books for book in view.select(name).books}
        if len(found) > 1 and (title or position):
            raise BadRequest("bad_options", "--title and --position are for one book.", "Edit them one at a time.")
        for place, book in enumerate(found.values()):
            tags = [each for each in (*book.details.tags, *(tag or ())) if name_key(each) not in unwanted]
            index = None if series_index is None else series_index + place
            edited.append(
                caller.ask("update_book", book=book.id, series_index=index, tags=tags if tag or untag else None, **same)
            )
            if not as_json:
                _print_details(edited[-1])
    if as_json:
        terminal.print_json({"books": edited})


def remove(books: Annotated[list[str], typer.Argument(metavar="ID...")], library: LibraryOption = None) -> None:
    """Remove books. Their notes stay, and return with them."""
    with as_owner(library) as caller:
        for book in books:  # so that a wrong id removes nothing
            caller.ask("remove_book", book=book, dry_run=True)
        for book in dict.fromkeys(books):
            notes_kept = caller.ask("remove_book", book=book)["notes_kept"]
            print(f"Removed {book}. Kept {counted(notes_kept, 'note')} on it." if notes_kept else f"Removed {book}.")


def drop(
    archive: Annotated[str, typer.Argument(metavar="ID", help="The archive, such as chats-claude.")],
    conversation: Annotated[int, typer.Argument(metavar="NUMBER", help="As `booksapi toc` lists it.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say which conversation that is.")] = False,
    library: LibraryOption = None,
) -> None:
    """Delete one conversation of a chat archive for good. The others keep their refs."""
    reply = ask(library, "drop_conversation", book=archive, chapter=conversation, dry_run=dry_run)
    outcome = "Would drop" if dry_run else "Dropped"
    print(f"{outcome} conversation {conversation} of {archive}: {terminal.printable(reply['title'])}")
    for warning in reply["warnings"]:
        terminal.remark(warning)
