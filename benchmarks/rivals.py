"""The same searches by other means. None gives context, nearness or chapters."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measures import report, seconds, spread
from booksapi.library.library import OpenLibrary


def ripgrep(q: str, text: Path) -> None:
    subprocess.run(["rg", "-cF", *(part for term in q.split() for part in ("-e", term)), text], capture_output=True)


def sql_like(library: OpenLibrary, asked: Sequence[str]) -> list[float]:
    with library.database.snapshot() as connection:
        sql = "SELECT count(*) FROM booksapi.paragraphs WHERE text LIKE ALL (%(patterns)s)"
        return [
            seconds(connection.exec_driver_sql, sql, {"patterns": [f"%{term}%" for term in q.split()]}) for q in asked
        ]


def calibre(book: Path, asked: Sequence[str], scratch: Path) -> tuple[float, list[float]] | None:
    """Seconds to index, and for each search with its snippet."""
    if not shutil.which("calibredb"):
        report("calibre", "not installed")
        return None

    def run(*arguments: object) -> None:
        subprocess.run(["calibredb", "--with-library", scratch / "calibre", *map(str, arguments)], capture_output=True)

    run("add", book)
    indexing = seconds(run, "fts_index", "enable", "--wait-for-completion", "--indexing-speed", "fast")
    times = [seconds(run, "fts_search", "--include-snippets", q) for q in asked[:3]]
    report("calibre: indexing", f"{indexing:.1f} s")
    report("calibre: search with a snippet (3 queries)", spread(times).partition(";")[0])
    return indexing, times
