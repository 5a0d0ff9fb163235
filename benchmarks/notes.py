"""Ten thousand notes on one book."""

import statistics

from benchmarks import prose
from benchmarks.measures import queries, report, seconds, spread
from tests.support.processes import Product


def many_notes(product: Product) -> None:
    chapters = prose.Language(chinese=True).book(3, 4_000_000, 500)
    product.serve(prose.write_epub(product.scratch / "book.epub", "Book", "zh", chapters))
    asked = queries(chapters, 600, seed=3)

    def searches(own: list[str]) -> float:
        return statistics.median([seconds(product.search, "book", q) for q in own][50:])

    without = searches(asked[:250])
    lines = [line for _, paragraphs in chapters for line in paragraphs]

    def note(n: int) -> str:
        body = "\n".join(lines[n * 6 : n * 6 + 6])
        return f"---\naliases: [{lines[n][:1]}{n}]\nstatus: confirmed\n---\n{body}\n[[{n // 2}]] [@1:1]\n"

    for n in range(10_000):
        path = product.library / f"memory/book/{n % 50}/{n}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(note(n), "utf-8")
    report(
        "the first recall, which reads 10,000 notes",
        f"{seconds(product.get, '/api/recall', book='book', q=asked[0]):.1f} s",
    )
    recalls = [seconds(product.get, "/api/recall", book="book", q=q) for q in asked[500:560]][20:]
    writes = [
        seconds(product.call, "PUT", f"/api/books/book/memory/7/{n}.md", {"content": note(n)})
        for n in range(10_000, 10_100)
    ]
    report("recall: median; 95th percentile", spread(recalls))
    report("a write: median; 95th percentile", spread(writes))
    report("a search, against the same book without notes", f"{searches(asked[250:500]) / without:.2f}×")
