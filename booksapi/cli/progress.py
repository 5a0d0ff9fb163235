"""What the person who is waiting for long work sees."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from booksapi.errors import counted
from booksapi.library.ingest.importer import Options, Outcome
from booksapi.library.ingest.sources import Source
from booksapi.library.library import OpenLibrary
from booksapi.library.listing import volume_name
from booksapi.text.normal_form import one_line

_LONGEST_NAME_SHOWN = 40


@contextmanager
def counting(name: str, total: int, things: str) -> Iterator[Callable[[int], None]]:
    """Give a function that counts things as done. A terminal gets a bar, and anything else a line for each tenth."""
    is_watched, done = sys.stderr.isatty(), 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not is_watched) as progress:
        task = progress.add_task(name, total=total)

        def count(more: int) -> None:
            nonlocal done
            done += more
            progress.update(task, completed=done)
            if not is_watched and 10 * done // total > 10 * (done - more) // total:
                print(f"{name}: {done:,} of {total:,} {things} done.", file=sys.stderr)

        yield count


def report(outcome: Outcome) -> None:
    """Print what became of one source, and its warnings."""
    if book := outcome.book:
        size = f"{counted(book.chapters, 'chapter')}, {book.chars:,} characters"
        described = "; ".join(filter(None, [volume_name(book), size]))
        print(f"{outcome.status:9} {book.id}: {book.details.title} ({described})", flush=True)
    else:
        print(f"refused   {one_line(outcome.source)}: {outcome.error}", file=sys.stderr)
    for warning in outcome.warnings:
        print(f"  warning: {warning}", file=sys.stderr)


def import_with_progress(
    library: OpenLibrary, sources: Sequence[Source], options: Options, silent: bool = False
) -> list[Outcome]:
    started, outcomes = time.monotonic(), []
    columns = [
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    ]
    is_watched = sys.stderr.isatty() and not silent
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        disable=not is_watched,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        task = progress.add_task(one_line(sources[0].file_name)[:_LONGEST_NAME_SHOWN], total=len(sources))
        for outcome in library.import_sources(sources, options):
            outcomes.append(outcome)
            following = sources[min(len(outcomes), len(sources) - 1)]
            progress.update(task, advance=1, description=one_line(following.file_name)[:_LONGEST_NAME_SHOWN])
            if not silent:
                report(outcome)
    if not silent:
        counts = ", ".join(f"{count} {status}" for status, count in Counter(each.status for each in outcomes).items())
        print(f"{counts} in {time.monotonic() - started:.1f} s.", flush=True)
    return outcomes
