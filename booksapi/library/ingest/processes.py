"""Where the heavy steps of importing and indexing run: here, or in processes of their own."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar

from booksapi.errors import Unavailable
from booksapi.library.ingest.indexer import Indexer
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres.database import Database

Result = TypeVar("Result")

_own_indexer: list[Indexer] = []


class Submit(Protocol):
    def __call__(self, step: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        """Run `step(indexer, *arguments)`."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_process(root: Path, conninfo: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    _own_indexer.append(Indexer(Shelf(root), Database(conninfo)))


def _run_step(step: Callable[..., Result], *arguments: Any) -> Result:
    return step(_own_indexer[0], *arguments)


@contextmanager
def workers(indexer: Indexer, processes: int) -> Iterator[Submit]:
    """With no processes, each step runs as it is submitted."""

    def here(step: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(step(indexer, *arguments))
        return future

    if not processes:
        yield here
        return
    context = multiprocessing.get_context("spawn")  # the server's threads rule out forking
    pool = ProcessPoolExecutor(processes, context, _start_process, (indexer.shelf.root, indexer.database.conninfo))
    try:
        yield lambda step, *arguments: pool.submit(_run_step, step, *arguments)
    except BrokenProcessPool:
        raise Unavailable(
            "import_killed", "A process of the import was killed, perhaps for lack of memory.", "Run it again."
        ) from None
    except BaseException:
        for process in pool._processes.values():  # the library is whole at every moment, so none needs to finish
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
