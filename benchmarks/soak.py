"""Ten minutes of mixed calls, watching for errors and for growth."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from benchmarks import prose
from benchmarks.measures import queries, report, worker_megabytes
from booksapi.library.library import OpenLibrary
from booksapi.settings import Settings
from tests.support.processes import Product

_MINUTES = 10


def soak(product: Product) -> None:
    chapters = prose.Language(chinese=True).book(4, 1_000_000, 130)
    product.serve(prose.write_epub(product.scratch / "book.epub", "Book", "zh", chapters))
    asked, end = queries(chapters, 5000, seed=4), time.monotonic() + 60 * _MINUTES
    statuses: Counter[int] = Counter()

    def client(seed: int) -> None:
        rng = random.Random(seed)
        while time.monotonic() < end:
            q, n = urlencode({"q": rng.choice(asked)}), rng.randint(1, 100)
            reads = [f"/api/books/book/search?{q}"] * 8 + [
                f"/api/books/book/search?{q}龘",
                f"/api/search?{q}",
                f"/api/books/book/trace?{q}",
            ]
            reads += [
                f"/api/books/book/chapters/{n}",
                f"/api/recall?{q}",
                "/api/books/book",
                "/api",
                f"/book/book/{n}",
            ]
            write = ("PUT", f"/api/books/book/memory/{n}.md", {"content": f"{q} [@{n}:1]", "mode": "replace"})
            upload = ("POST", "/api/books?filename=short.txt", b"A short book.")
            statuses[product.call(*rng.choice([*(("GET", url) for url in reads), write, upload]))[0]] += 1
            time.sleep(0.05)

    with OpenLibrary(Settings(library=product.library)) as library, ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client, seed) for seed in range(4)]
        for minute in range(2, _MINUTES + 1, 2):
            time.sleep(max(0, end - 60 * (_MINUTES - minute) - time.monotonic()))
            with library.database.snapshot() as connection:
                count = connection.exec_driver_sql(
                    "SELECT count(*) FROM pg_stat_activity WHERE datname IS NOT NULL"
                ).scalar()
            report(
                f"minute {minute}: the larger worker; connections",
                f"{worker_megabytes(product, 'VmRSS'):.0f} MB; {count}",
            )
        for each in clients:
            each.result()
    report(
        "calls; errors", f"{statuses.total():,}; {sum(count for status, count in statuses.items() if status >= 300)}"
    )
