"""Opening the library for a command."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from booksapi.library.library import Library
    from booksapi.settings import Settings

LibraryOption = Annotated[
    Path | None, typer.Option("--library", help="The library folder, instead of BOOKSAPI_LIBRARY.")
]
Book = Annotated[str, typer.Argument(help="An id, or part of a title.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")]


def choose_library(folder: Path | None) -> None:
    if folder:
        os.environ["BOOKSAPI_LIBRARY"] = str(folder)


def settings_for(folder: Path | None) -> "Settings":
    from booksapi.settings import load_settings

    choose_library(folder)
    return load_settings()


@contextmanager
def opened(folder: Path | None) -> Iterator["Library"]:
    """The library, with its database up to date."""
    from booksapi.library.library import Library

    logging.basicConfig(format="booksapi: %(message)s")
    with Library(settings_for(folder)) as library:
        library.synchronise()
        yield library
