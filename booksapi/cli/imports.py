"""The commands that add and index books."""

from pathlib import Path
from typing import Annotated

import typer

from booksapi.cli import terminal
from booksapi.cli.library import opened, settings_for
from booksapi.cli.options import JsonOption, LibraryOption
from booksapi.errors import BadRequest, counted
from booksapi.files import path_as_text


def import_books(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="EPUB, PDF, Word, Kindle, TXT, Markdown or HTML files, or folders of them.",
            readable=False,
        ),
    ],
    new: Annotated[bool, typer.Option("--new", help="Always make a new book.")] = False,
    replace: Annotated[
        str | None, typer.Option(metavar="ID", help="Split the file afresh, in place of this book.")
    ] = None,
    as_book: Annotated[
        str | None, typer.Option(metavar="TITLE", help="Make one book of a folder of documents.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Import the folder's changes too, whenever a server runs.")
    ] = False,
    series: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Make them its volumes, by their own numbers or else in order.", show_default=False
        ),
    ] = "",
    title: Annotated[str | None, typer.Option(help="Instead of the book's own.")] = None,
    author: Annotated[list[str] | None, typer.Option(help="Instead of the book's own; repeat it for several.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="TAG", help="Such as zh or en, instead of the book's own.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where it is detected wrongly: gb18030, big5…")
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Import books. A running server shows them at once."""
    from booksapi.api.operations.imports import import_result
    from booksapi.cli.progress import import_with_progress
    from booksapi.library.ingest.importer import Options, chosen_details
    from booksapi.library.ingest.sources import Source, sources_at, stamps_of

    if as_book and (len(paths) > 1 or title):
        raise BadRequest(
            "bad_options",
            "--as-book takes one folder, and gives the title itself.",
            "Leave out the other paths and --title.",
        )
    if follow:
        paths = [path.expanduser().absolute() for path in paths]
        if len(paths) > 1 or not paths[0].is_dir() or (not as_book and (title or new or replace)):
            raise BadRequest(
                "bad_options",
                "--follow takes one folder: of books, or with --as-book of documents.",
                "Give one folder. Without --as-book, leave out --title, --new and --replace.",
            )
        if (name := path_as_text(paths[0])) != str(paths[0]):
            raise BadRequest("bad_options", f"{name} cannot be followed, since its name is not UTF-8.", "Rename it.")
    sources = (
        [Source.at(paths[0], is_documents=True)]
        if as_book
        else [source for path in paths for source in sources_at(path)]
    )
    options = Options(new, replace, encoding, chosen_details(as_book or title, author or [], language), series=series)
    with opened(library) as open_library:
        stamps = stamps_of(sources) if follow else {}  # taken first, so that a change during the import is noticed
        outcomes = import_with_progress(open_library, sources, options, silent=as_json)
        book = outcomes[0].book if as_book else None
        if follow and (book or not as_book):
            with open_library.following() as follower:
                follower.follow(paths[0], stamps, options, book.id if book else None)
            terminal.remark(f"A running server keeps in step with {terminal.printable(str(paths[0]))}.")
    if as_json:
        terminal.print_json({"results": [import_result(outcome).plain() for outcome in outcomes]})
    raise typer.Exit(any(outcome.status == "refused" for outcome in outcomes))


def following(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List the folders that a server keeps in step."""
    with opened(library) as open_library, open_library.following() as follower:
        folders = follower.folders()
    if as_json:
        terminal.print_json({"following": [{"path": each.path, "book": each.book} for each in folders]})
    elif folders:
        terminal.print_rows([each.path, each.book or "(a folder of books)"] for each in folders)
    else:
        terminal.remark("No folder is followed. `booksapi import FOLDER --follow` adds one.")


def unfollow(
    folder: Annotated[str, typer.Argument(help="Its path, or the id of the book that it is.")],
    library: LibraryOption = None,
) -> None:
    """Stop keeping in step with a folder. Its books stay."""
    with opened(library) as open_library, open_library.following() as follower:
        print(f"No longer following {terminal.printable(follower.unfollow(folder).path)}.")


def rebuild(
    force: Annotated[bool, typer.Option("--force", help="Even if the database belongs to another library.")] = False,
    library: LibraryOption = None,
) -> None:
    """Make the database again from the library folder."""
    from booksapi.library.library import OpenLibrary

    with OpenLibrary(settings_for(library), take_over=force) as open_library:
        problems = open_library.synchronise(afresh=True)
        with open_library.view() as view:
            print(f"Indexed {counted(len(view.books()), 'book')} from {open_library.folder}.")
    raise typer.Exit(bool(problems))
