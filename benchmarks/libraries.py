"""Ten long novels, and a thousand ordinary books: how much a large library slows things."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import prose
from benchmarks.measures import queries, report, seconds, timed_import, worker_megabytes
from tests.support.processes import Product


def _grow(product: Product, count: int, write: Callable[[int, Path], prose.Chapters]) -> None:
    folders = {name: product.scratch / name for name in ("first", "rest", "last")}
    for folder in folders.values():
        folder.mkdir()
    chapters = write(0, folders["first"])
    for number in range(1, count):
        write(number, folders["last" if number == count - 1 else "rest"])
    asked = queries(chapters, 1600, seed=2)

    def one_book(timed: list[str]) -> float:
        time.sleep(5)  # for PostgreSQL to finish writing out the import
        return statistics.median([seconds(product.search, "book-0", q) for q in timed][100:])

    product.serve()
    first, _ = timed_import(product, folders["first"])
    alone = one_book(asked[:800])
    rest, peak = timed_import(product, folders["rest"])
    last, _ = timed_import(product, folders["last"])
    books = product.every("books", "/api/books", limit=10_000)
    report("the library", f"{len(books):,} books, {sum(book['chars'] for book in books):,} characters")
    report("import of all but two; peak memory of a process", f"{rest:.0f} s; {peak:.0f} MB")
    report("the last import against the first", f"{last:.1f} s against {first:.1f} s: {last / first:.2f}×")
    report("a search in one book, against that book alone", f"{one_book(asked[800:]) / alone:.2f}×")
    totals = {q: product.search("book-0", q, limit=1)["total"] for q in asked if " " not in q}
    ranked = sorted(totals, key=totals.get)
    for what, terms in [("rare", ranked[:9]), ("common", ranked[-9:])]:
        times = [seconds(product.get, "/api/search", q=q) for q in terms]
        report(
            f"a {what} term across the library: median; slowest of 9",
            f"{statistics.median(times):.2f} s; {max(times):.2f} s",
        )
    for book in books[:10] * 2:
        product.search(book["id"], ranked[-1])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda book: product.search(book["id"], ranked[-2]), books[:16]))
        list(pool.map(lambda q: product.get("/api/search", q=q), ranked[-8:]))
    report("a worker's peak memory, with eight callers at once", f"{worker_megabytes(product):.0f} MB")


def ten_novels(product: Product) -> None:
    chinese = prose.Language(chinese=True)

    def write(number: int, folder: Path) -> prose.Chapters:
        chapters = chinese.book(number, 10_000_000, 1296)
        prose.write_epub(folder / f"{number}.epub", f"Book {number}", "zh", chapters)
        return chapters

    _grow(product, 10, write)


def thousand_books(product: Product) -> None:
    """Half Chinese, of 100,000 characters; half in a spaced script, of 300,000."""
    languages = [("zh", prose.Language(chinese=True), 100_000), ("en", prose.Language(chinese=False), 300_000)]

    def write(number: int, folder: Path) -> prose.Chapters:
        tag, language, chars = languages[number % 2 if number < 999 else 0]
        chapters = language.book(number, chars, 20)
        prose.write_epub(folder / f"{number}.epub", f"Book {number}", tag, chapters)
        return chapters

    _grow(product, 1000, write)
