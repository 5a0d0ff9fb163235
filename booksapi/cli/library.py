"""Opening the library for a command. The rest of the package is imported only then, so that --help is instant."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from booksapi.api.dispatch import Caller
    from booksapi.library.library import OpenLibrary
    from booksapi.settings import Settings


def choose_library(folder: Path | None) -> None:
    if folder:
        os.environ["BOOKSAPI_LIBRARY"] = str(folder)


def settings_for(folder: Path | None) -> "Settings":
    from booksapi.settings import load_settings

    choose_library(folder)
    return load_settings()


@contextmanager
def opened(folder: Path | None, synchronised: bool = True) -> Iterator["OpenLibrary"]:
    """Open the library, and bring its database up to date unless that is left to the caller."""
    from booksapi.library.library import OpenLibrary

    logging.basicConfig(format="booksapi: %(message)s")
    with OpenLibrary(settings_for(folder)) as library:
        if synchronised:
            library.synchronise()
        yield library


@contextmanager
def as_owner(folder: Path | None) -> Iterator["Caller"]:
    """Open the library for calls with every permission."""
    from booksapi.api.dispatch import Caller

    with opened(folder) as library:
        yield Caller(library)


def ask(folder: Path | None, operation: str, /, **arguments: Any) -> dict[str, Any]:
    """Open the library for one operation, and return its reply."""
    with as_owner(folder) as caller:
        return caller.ask(operation, **arguments)


def ask_all(folder: Path | None, operation: str, field: str, /, **arguments: Any) -> dict[str, Any]:
    """Like `ask`, but gather this field from every page."""
    with as_owner(folder) as caller:
        return caller.ask_all(operation, field, **arguments)
