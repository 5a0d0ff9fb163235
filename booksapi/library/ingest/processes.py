"""Where the heavy steps of importing and indexing run: here, or in processes of their own."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol, TypeVar

from booksapi.errors import Unavailable
from booksapi.library.ingest.indexer import Indexer
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres.database import Database

Result = TypeVar("Result")

# Less than this is done sooner than another process starts.
_WORTH_A_PROCESS_BYTES = 2_000_000
_WORTH_A_PROCESS_BOOKS = 20
_MOST_PROCESSES = 8

_indexer_of_this_process: Indexer


class Processes(Enum):
    """When a large import runs in other processes."""

    FOR_ANY = auto()  # in a server, since they give their memory back and leave its threads free
    FOR_MANY = auto()  # only where several would work at once
    NEVER = auto()  # inside someone else's program, which a new process would run again


class Submit(Protocol):
    def __call__(self, step: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        """Run `step(indexer, *arguments)`."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_count(when: Processes, books: int, size: int) -> int:
    """Decide how many processes to start for so many books of this total size."""
    if when is Processes.NEVER or (size < _WORTH_A_PROCESS_BYTES and books < _WORTH_A_PROCESS_BOOKS):
        return 0
    count = min(books, cores(), _MOST_PROCESSES)
    return count if count > 1 or when is Processes.FOR_ANY else 0


def _leave_when_cut(lifeline: Connection) -> None:
    """End this process once the parent closes its end of the pipe, or dies."""
    lifeline.poll(None)
    os._exit(1)


def _start_process(root: Path, conninfo: str, lifeline: Connection) -> None:
    global _indexer_of_this_process
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_when_cut, args=[lifeline], daemon=True).start()
    _indexer_of_this_process = Indexer(Shelf(root), Database(conninfo))


def _run_step(step: Callable[..., Result], *arguments: Any) -> Result:
    return step(_indexer_of_this_process, *arguments)


@contextmanager
def workers(indexer: Indexer, processes: int) -> Iterator[Submit]:
    """Give a function that submits steps to so many processes. With none, each step runs as it is submitted."""

    def run_here(step: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(step(indexer, *arguments))
        return future

    if not processes:
        yield run_here
        return
    context = multiprocessing.get_context("spawn")  # the server's threads rule out forking
    lifeline, held_end = context.Pipe(duplex=False)
    setup = (indexer.shelf.root, indexer.database.conninfo, lifeline)
    pool = ProcessPoolExecutor(processes, context, _start_process, setup)
    with lifeline, held_end:
        try:
            yield lambda step, *arguments: pool.submit(_run_step, step, *arguments)
        except BrokenProcessPool:
            raise Unavailable(
                "import_killed", "A process of the import was killed, perhaps for lack of memory.", "Run it again."
            ) from None
        except BaseException:
            held_end.close()  # the library is whole at every moment, so no process needs to finish
            raise
        finally:
            pool.shutdown(cancel_futures=True)
