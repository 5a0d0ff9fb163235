"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

from booksapi.errors import BooksApiError


def _leave(signal_number: int, _: object) -> NoReturn:
    raise SystemExit(128 + signal_number)


def main() -> None:
    # NumPy would start a thread for each core in every process, for linear algebra that is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Starting up and importing a book make objects by the hundred thousand, and hardly any garbage.
    gc.set_threshold(50_000, 20, 20)
    from booksapi.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # under an ASCII locale, printing a Chinese title would crash
            stream.reconfigure(encoding="utf-8", errors="replace")
    for ending in (signal.SIGTERM, signal.SIGHUP):  # by unwinding, so that the private database is stopped
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, _leave)
    try:
        app()
    except BooksApiError as error:
        print(f"booksapi: {error.detail}\n{error.hint}", file=sys.stderr)
        sys.exit(2)
