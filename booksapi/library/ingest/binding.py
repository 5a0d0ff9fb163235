"""Keeping a library's omnibuses up to date with its books."""

from collections.abc import Callable

from booksapi.files import file_errors
from booksapi.library.ingest.indexer import Indexer
from booksapi.library.ingest.processes import Processes, process_count, workers
from booksapi.library.ingest.progress import ProgressLog
from booksapi.model import BookInfo


def _write(indexer: Indexer, books: list[BookInfo]) -> None:
    indexer.omnibuses.write(books)


def _write_all(indexer: Indexer, plan: list[list[BookInfo]], when: Processes) -> None:
    members = [book for group in plan for book in group]
    processes = process_count(when, len(plan), sum(book.chars for book in members))
    with ProgressLog("Binding omnibuses", len(members)) as progress, workers(indexer, processes) as submit:
        for group, future in [(group, submit(_write, group)) for group in plan]:
            future.result()
            progress.count_books(len(group))


def bind_omnibuses(indexer: Indexer, list_books: Callable[[], list[BookInfo]], when: Processes, waits: bool) -> None:
    """Delete the omnibuses that are out of date, and make those that are due. One process does so at a time."""
    with file_errors(), indexer.omnibuses.binding(waits) as is_our_turn:
        if is_our_turn:
            books = list_books()  # only now, or one that the other process has just made could seem out of date
            indexer.omnibuses.tidy(books)
            if plan := indexer.omnibuses.plan(books):
                _write_all(indexer, plan, when)
