"""Timing, memory, and the queries that are timed."""

import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from booksapi.library.library import OpenLibrary
from booksapi.settings import Settings
from booksapi.storage.cache_folder import make_positions_folder
from tests.support.processes import Product, children

# Run by a fresh interpreter, since a child's peak memory starts at its parent's.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def report(what: str, value: str) -> None:
    print(f"| {what} | {value} |", flush=True)


def p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def spread(times: Sequence[float]) -> str:
    return f"{1000 * statistics.median(times):.1f} ms; {1000 * p95(times):.1f} ms"


def ratios(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """The one median against the other, and the same for the 95th percentiles."""
    return "; ".join(f"{pick(ours) / pick(theirs):.2f}×" for pick in (statistics.median, p95))


def timed_import(product: Product, path: Path) -> tuple[float, float]:
    """Seconds for the whole command, and the megabytes of its largest process at its peak."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _PEAK, *product.command, "import", str(path)]
    peak = subprocess.run(command, env=product.environment, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def worker_megabytes(product: Product, field: str = "VmHWM") -> float:
    statuses = [Path(f"/proc/{pid}/status") for pid in children(product.server.pid)]
    found = [re.search(rf"{field}:\s*(\d+)", status.read_text()) for status in statuses if status.exists()]
    return max((int(each[1]) / 1000 for each in found if each), default=0)


def report_sizes(product: Product) -> None:
    """Report what a library takes on disk, apart from its own folder."""
    with OpenLibrary(Settings(library=product.library)) as library, library.database.snapshot() as connection:
        chars, database, log = connection.exec_driver_sql(
            "SELECT (SELECT sum(chars) FROM booksapi.books), pg_database_size(current_database()), "
            "(SELECT sum(size) FROM pg_ls_waldir())"
        ).one()
    positions = sum(path.stat().st_size for path in make_positions_folder(product.library).iterdir())
    report("bytes a character: the database; the positions", f"{database / chars:.1f}; {positions / chars:.1f}")
    report("the database's log", f"{int(log) / 1e6:.0f} MB")


def queries(chapters: Sequence[tuple[str, Sequence[str]]], count: int, seed: int) -> list[str]:
    """Distinct queries of one or two terms from one neighbourhood, each as likely as it is frequent in the text."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        text = "\n".join(rng.choice(chapters)[1])
        at = rng.randrange(max(1, len(text) - 300))
        terms = re.findall(rf"[\u4e00-\u9fff]{{{rng.choice([1, 2, 2, 2, 3, 4])}}}|\b[a-z]{{3,}}\b", text[at : at + 300])
        if len(terms) > 2:
            found[" ".join(rng.sample(terms, 1 + len(found) % 2))] = None
    return list(found)


def questions(chapters: Sequence[tuple[str, Sequence[str]]], count: int, seed: int) -> list[str]:
    """Texts as long as questions are: 16 characters of Chinese from anywhere, or 10 words."""
    rng, found = random.Random(seed), []
    while len(found) < count:
        text = "".join(rng.choice(chapters)[1])
        if match := re.search(r"[\u4e00-\u9fff，]{16}|(?:\b[a-z]+ ){10}", text[rng.randrange(len(text) + 1) :]):
            found.append(match[0])
    return found
