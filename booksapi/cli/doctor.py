"""The command that checks the installation."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import typer

from booksapi.cli.options import LibraryOption, settings_for
from booksapi.errors import BooksApiError

_LEAST_FREE_BYTES = 500_000_000


def _findings(folder: Path | None) -> Iterator[tuple[bool, str]]:
    from booksapi.library.library import Library
    from booksapi.notes.vault import Graph
    from booksapi.storage.folder.shelf import Shelf
    from booksapi.storage.postgres.programs import find_programs

    settings = settings_for(folder)
    yield True, "The settings are valid."
    if not settings.database_url:
        programs = find_programs(settings.postgres_bin)
        yield True, f"PostgreSQL {programs.major} is in {programs.folder}."
    shelf = Shelf(settings.library)
    if shelf.library_id() is None:
        yield True, f"{shelf.root} is no library yet; `booksapi import` or `booksapi serve` makes it one."
        return
    is_writable = os.access(shelf.root, os.W_OK)
    yield (
        is_writable,
        f"The library is {shelf.root}." + " It cannot be written to: check its owner." * (not is_writable),
    )
    free = shutil.disk_usage(shelf.root).free
    yield free >= _LEAST_FREE_BYTES, f"{free / 1e9:.1f} GB is free there." + " Make room." * (free < _LEAST_FREE_BYTES)
    with Library(settings) as library:
        problems = library.synchronise()
        yield from ((False, problem) for problem in problems)
        records = shelf.records()
        yield True, f"The database answers, and has indexed {len(records)} books."
        for book_id, record in records.items():
            try:
                shelf.chapters(book_id, record)
            except BooksApiError as error:
                yield from [(False, str(error))] * (str(error) not in problems)
        graph = Graph(library.vault, library.vault.books())
        for book in library.vault.books():
            yield from (
                (False, f"memory/{book}/{path}: {why} Mend or move it.")
                for path, why in graph.index(book).unreadable.items()
            )
        yield True, f"{len(list(graph.notes()))} notes can be read."


def doctor(library: LibraryOption = None) -> None:
    """Check the installation and the library, and say what to do about any fault."""
    is_sound = True
    try:
        for is_ok, text in _findings(library):
            print(f"{'ok   ' if is_ok else 'FAULT'} {text}")
            is_sound &= is_ok
    except BooksApiError as error:
        print(f"FAULT {error}")
        is_sound = False
    raise typer.Exit(not is_sound)
