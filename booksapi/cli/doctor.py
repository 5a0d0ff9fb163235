"""The command that checks the installation."""

import typer

from booksapi.cli.library import settings_for
from booksapi.cli.options import LibraryOption
from booksapi.errors import BooksApiError


def doctor(library: LibraryOption = None) -> None:
    """Check the installation and the library, and say what to do about any fault."""
    from booksapi.library.health import diagnose

    is_sound = True
    try:
        for is_ok, text, is_advice in diagnose(settings_for(library)):
            label = "note" if is_advice else "ok"
            print(f"{label if is_ok else 'FAULT':5} {text}")
            is_sound &= is_ok
    except BooksApiError as error:
        print(f"FAULT {error}")
        is_sound = False
    raise typer.Exit(not is_sound)
