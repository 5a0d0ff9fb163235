"""One long book: import, search beside its rivals, the slower calls, and many clients."""

import statistics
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
from booksapi.library.library import OpenLibrary
from booksapi.settings import Settings
from tests.support.processes import Product


def _plot(times: dict[str, list[float]], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "booksapi"})
    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.subplots()
    milliseconds = [[1000 * each for each in series] for series in times.values()]
    axes.boxplot(
        milliseconds, orientation="horizontal", tick_labels=list(times), whis=(5, 95), showfliers=False, widths=0.6
    )
    axes.set(xscale="log", xlabel="milliseconds a search: median, quartiles, and 5th to 95th percentile")
    axes.invert_yaxis()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def _slower_calls(product: Product, book: str, chapters: prose.Chapters, asked: list[str]) -> None:
    totals = {q: product.search(book, q, limit=1)["total"] for q in asked if " " not in q and len(q) > 1}
    names = sorted(totals, key=lambda q: abs(totals[q] - 3000))[:5]
    sentences = [
        next(text for text in paragraphs if len(text) > 30)[:30]
        for _, paragraphs in chapters[5 :: max(1, len(chapters) // 6)]
    ]
    calls = {
        f"`trace`, about {statistics.median(totals[q] for q in names):,} hits": [("trace", {"q": q}) for q in names],
        "`arc` of the same": [("arc", {"q": q}) for q in names],
        "advice for a misspelled name": [("search", {"q": f"{q}龘{q[0]}"}) for q in names],
        "advice for a sentence": [
            ("search", {"q": f"{q}的{other}是怎么{third}的"})
            for q, other, third in zip(names, names[1:], names[2:], strict=False)
        ],
        "`check_quote`, one character wrong": [("quote", {"text": f"{text[:12]}龘{text[13:]}"}) for text in sentences],
        "32 common terms, `within=chapter`": [
            ("search", {"q": " ".join(sorted(totals, key=totals.get)[-32:]), "within": "chapter", "order": "relevance"})
        ],
    }
    for what, each in calls.items():
        times = [seconds(product.get, f"/api/books/{book}/{path}", **parameters) for path, parameters in each]
        report(what, f"{1000 * statistics.median(times):.0f} ms")


def _people(product: Product, book: str) -> None:
    """Time `cast`, and `arc` of those people in it whose mentions are nearest to 3,000."""
    path = f"/api/books/{book}"
    first, *later = (seconds(product.get, f"{path}/cast") for _ in range(15))
    report("`cast`: the first time; after that", f"{first:.2f} s; {1000 * statistics.median(later):.0f} ms")
    people = product.get(f"{path}/cast", limit=50)["people"]
    if people := sorted(people, key=lambda person: abs(person["count"] - 3000))[:7]:
        times = [seconds(product.get, f"{path}/arc", q=person["name"]) for person in people]
        report(
            f"`arc` of a person with about {statistics.median(each['count'] for each in people):,} mentions: "
            "median; slowest",
            f"{1000 * statistics.median(times):.0f} ms; {1000 * max(times):.0f} ms",
        )


def one_book(product: Product, path: Path | None, plot: Path | None) -> None:
    path = path or prose.write_epub(
        product.scratch / "long.epub", "long", "zh", prose.Language(True).book(1, 10_000_000, 1296)
    )
    product.serve()
    importing, peak = timed_import(product, path)
    (info,) = product.get("/api/books")["books"]
    book = info["id"]
    report("the book", f"{info['chars']:,} characters, {info['chapters']:,} chapters")
    report("import; its peak memory", f"{importing:.1f} s; {peak:.0f} MB")
    with OpenLibrary(Settings(library=product.library)) as library:
        chapters = [
            (each.title, list(each.paragraphs))
            for each in library.shelf.chapters(book, library.shelf.record(book))
            if each.chars > 300
        ]
        asked = queries(chapters, 2240, seed=1)
        times = {"booksapi": [], "ripgrep": [], "SQL LIKE": rivals.sql_like(library, asked[:30])}
    text = product.scratch / "book.txt"
    text.write_text("\n".join(line for _, paragraphs in chapters for line in paragraphs), "utf-8")
    report_sizes(product)
    product.stop()
    report("`booksapi --help`", f"{statistics.median(seconds(product.run, '--help') for _ in range(5)):.2f} s")
    report("a start, with its PostgreSQL", f"{seconds(product.serve):.1f} s")
    report("the first search after it", f"{seconds(product.search, book, asked[-1]):.2f} s")
    for q in asked[200:239]:
        product.search(book, q)
    for q in asked[:200]:
        times["booksapi"].append(seconds(product.search, book, q))
        times["ripgrep"].append(seconds(rivals.ripgrep, q, text))
    for name, series in times.items():
        report(f"search by {name}: median; 95th percentile", spread(series))
    report("booksapi against ripgrep: median; 95th percentile", ratios(times["booksapi"], times["ripgrep"]))
    _slower_calls(product, book, chapters, asked[:400])
    _people(product, book)
    finding = [seconds(product.get, "/api/passages", book=book, q=q) for q in questions(chapters, 100, seed=7)]
    report("`find_passages`: median; 95th percentile", spread(finding))
    with ThreadPoolExecutor(16) as pool:
        elapsed = seconds(lambda: list(pool.map(lambda q: product.search(book, q), asked[239:-1])))
    report("16 clients at once, with no error", f"{2000 / elapsed:.0f} searches a second")
    report("a worker's peak memory", f"{worker_megabytes(product):.0f} MB")
    if theirs := rivals.calibre(path, asked, product.scratch):
        times["calibre"] = theirs[1]
        report("import against calibre's indexing", f"{importing / theirs[0]:.2f}×")
    if plot:
        _plot(times, plot)
