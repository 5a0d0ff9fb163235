"""Ten long novels, a thousand ordinary books, and one huge one: how much size slows things."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import prose, rivals
from benchmarks.measures import (
    queries,
    questions,
    ratios,
    report,
    report_sizes,
    seconds,
    spread,
    timed_import,
    worker_megabytes,
)
from tests.support.processes import Product

_BOOKS_FOR_QUERIES, _QUERIES_A_BOOK = 10, 10


def _beside_ripgrep(product: Product, asked: list[str], text: Path) -> None:
    """Time searches of the whole library, each once, against counting the same terms in one file of all its text."""
    ours, theirs, replies = [], [], []
    for q in asked:
        ours.append(seconds(lambda q=q: replies.append(product.get("/api/search", q=q))))
        theirs.append(seconds(rivals.ripgrep, q, text))
    report("complete replies", f"{sum(reply['complete'] for reply in replies)} of {len(replies)}")
    report("a search of the whole library: median; 95th percentile", spread(ours))
    report("the same by ripgrep", spread(theirs))
    report("booksapi against ripgrep", ratios(ours, theirs))


def _grow(product: Product, count: int, write: Callable[[int, Path], prose.Chapters]) -> None:
    folders = {name: product.scratch / name for name in ("first", "rest", "last")}
    for folder in folders.values():
        folder.mkdir()
    text, everywhere, sentences = product.scratch / "all.txt", [], []
    with text.open("w", encoding="utf-8") as file:
        for number in reversed(range(count)):
            chapters = write(number, folders[{0: "first", count - 1: "last"}.get(number, "rest")])
            file.writelines(f"{line}\n" for _, paragraphs in chapters for line in paragraphs)
            if number < _BOOKS_FOR_QUERIES:
                everywhere += queries(chapters, _QUERIES_A_BOOK, seed=3)
                sentences += questions(chapters, _QUERIES_A_BOOK // 2, seed=3)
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
    report_sizes(product)
    product.stop()
    report("a start, with its PostgreSQL", f"{seconds(product.serve):.1f} s")
    report("the first search of a book after it", f"{seconds(product.search, 'book-0', asked[0]):.2f} s")
    report("the first of the whole library", f"{seconds(product.get, '/api/search', q=asked[0]):.2f} s")
    _beside_ripgrep(product, list(dict.fromkeys(everywhere)), text)
    report("`find_passages` in all", spread([seconds(product.get, "/api/passages", q=q) for q in sentences]))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda q: product.get("/api/search", q=q), asked[:32]))
    report("a worker's peak memory, with eight callers at once", f"{worker_megabytes(product):.0f} MB")


def huge_book(product: Product) -> None:
    chapters = prose.Language(chinese=True).book(1, 90_000_000, 9000)
    product.serve()
    elapsed, peak = timed_import(product, prose.write_epub(product.scratch / "huge.epub", "Huge", "zh", chapters))
    report("the book", f"{product.get('/api/books/huge')['chars']:,} characters")
    report("import; its peak memory", f"{elapsed:.0f} s; {peak:.0f} MB")
    product.stop()
    product.serve()
    first, *asked = queries(chapters, 401, seed=4)
    report("the first search after a start", f"{seconds(product.search, 'huge', first):.2f} s")
    report("a search: median; 95th percentile", spread([seconds(product.search, "huge", q) for q in asked[:200]]))
    report("a worker's peak memory", f"{worker_megabytes(product):.0f} MB")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda q: product.search("huge", q), asked[200:]))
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
