"""Checking an installation and its library, for `booksapi doctor`."""

import os
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from booksapi.errors import BooksApiError, counted
from booksapi.library.duplicates import Duplicates, likely_duplicates, sketch_of
from booksapi.library.library import OpenLibrary
from booksapi.library.notes.lint import file_problems
from booksapi.notes.graph import Graph
from booksapi.settings import Settings
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres.programs import find_programs

_LEAST_FREE_BYTES = 500_000_000


class Diagnosis(NamedTuple):
    is_sound: bool
    text: str
    is_advice: bool = False  # nothing is wrong, but the user may want to act


def _checked(is_sound: bool, fact: str, remedy: str) -> Diagnosis:
    return Diagnosis(is_sound, fact if is_sound else f"{fact} {remedy}")


def _advice_on(duplicates: Duplicates) -> Diagnosis:
    books = ", ".join(f"{book.id} ({book.source_name}, {book.chars:,} characters)" for book in duplicates.books)
    return Diagnosis(True, f"Likely duplicates, with {duplicates.reason}: {books}.", is_advice=True)


def _check_books(library: OpenLibrary) -> Iterator[Diagnosis]:
    problems = library.synchronise()
    yield from (Diagnosis(False, problem) for problem in problems)
    records = library.shelf.records()
    yield Diagnosis(True, f"The database answers, and has indexed {counted(len(records), 'book')}.")
    sketches = {}
    for book_id, record in records.items():
        try:
            sketches[book_id] = sketch_of(library.shelf.chapters(book_id, record))
        except BooksApiError as error:
            if str(error) not in problems:
                yield Diagnosis(False, str(error))
    books = [record.info(book_id) for book_id, record in records.items()]
    yield from map(_advice_on, likely_duplicates(books, sketches))


def _check_notes(library: OpenLibrary) -> Iterator[Diagnosis]:
    graph = Graph(library.vault, library.vault.books())
    for book in library.vault.books():
        for problem in file_problems(graph.index(book)):
            yield Diagnosis(False, f"memory/{book}/{problem.path}: {problem.detail}")
    yield Diagnosis(True, f"{counted(len(list(graph.notes())), 'note')} can be read.")


def diagnose(settings: Settings) -> Iterator[Diagnosis]:
    """Check one thing after another. A fault that makes the later checks pointless is raised."""
    yield Diagnosis(True, "The settings are valid.")
    if not settings.database_url:
        programs = find_programs(settings.postgres_bin)
        yield Diagnosis(True, f"PostgreSQL {programs.major} is in {programs.folder}.")
    shelf = Shelf(settings.library)
    if shelf.library_id() is None:
        yield Diagnosis(True, f"{shelf.root} is no library yet; `booksapi import` or `booksapi serve` makes it one.")
        return
    is_writable = os.access(shelf.root, os.W_OK)
    yield _checked(is_writable, f"The library is {shelf.root}.", "It cannot be written to: check its owner.")
    free = shutil.disk_usage(shelf.root).free
    yield _checked(free >= _LEAST_FREE_BYTES, f"{free / 1e9:.1f} GB is free there.", "Make room.")
    with OpenLibrary(settings) as library:
        yield from _check_books(library)
        yield from _check_notes(library)
