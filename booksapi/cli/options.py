"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

LibraryOption = Annotated[
    Path | None, typer.Option("--library", help="The library folder, instead of BOOKSAPI_LIBRARY.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")]
BookArgument = Annotated[str, typer.Argument(help="An id, or part of a title.")]
BOOKS_HELP = "An id or part of a title; or series:NAME, tag:NAME, author:NAME or id,id."
BooksOption = Annotated[str, typer.Option("--book", "-b", help=BOOKS_HELP)]
ExactOption = Annotated[bool, typer.Option("--exact", help="No folding and no inflections.")]
FromChapterOption = Annotated[
    str | None, typer.Option(metavar="N", help="Start at this chapter; in several books, BOOK-ID/N.")
]
ToChapterOption = Annotated[
    str | None, typer.Option(metavar="N", help="Show nothing after this chapter, BOOK-ID/N, or the stored position.")
]
SpeakerOption = Annotated[str | None, typer.Option(help="In chat archives: only what user, assistant or tool said.")]
SinceOption = Annotated[str | None, typer.Option(metavar="DATE", help="In chat archives: from this date on.")]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="In chat archives: up to and including this date.")
]
AnyBooksOption = Annotated[
    str | None, typer.Option("--book", "-b", help=f"{BOOKS_HELP} Without it, the whole library.")
]
