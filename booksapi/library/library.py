"""The library that every door opens."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Self

from booksapi.errors import Unavailable
from booksapi.files import file_errors
from booksapi.formats.readers import read_cover
from booksapi.library.book import Caches, NotCached, OpenBook
from booksapi.library.catalog import Snapshot, is_visible
from booksapi.library.ingest.importer import Importer, Options, Outcome
from booksapi.library.ingest.inbox import Inbox
from booksapi.library.ingest.indexer import Indexer
from booksapi.library.ingest.processes import Result, cores, workers
from booksapi.library.ingest.sources import Source
from booksapi.library.turns import Turn
from booksapi.model import Access
from booksapi.notes.vault import Vault
from booksapi.search.index.lexemes import index_version
from booksapi.settings import Settings
from booksapi.storage.folder.records import Record
from booksapi.storage.folder.shelf import Shelf
from booksapi.storage.postgres.cluster import PrivateCluster
from booksapi.storage.postgres.database import Database, being_rebuilt, conninfo_of, try_lock
from booksapi.storage.postgres.programs import find_programs
from booksapi.storage.postgres.queries import StoredBook, is_filled

# Less than this is done sooner than another process starts.
_WORTH_A_PROCESS_BYTES = 2_000_000
_WORTH_A_PROCESS_BOOKS = 20
_MOST_PROCESSES = 8
_TRUSTED_SECONDS = 2


class Processes(IntEnum):
    """When a large import runs in other processes: the value is the fewest that it is worth starting."""

    FOR_ANY = 1  # a server's, since they give their memory back and leave its threads free
    FOR_MANY = 2
    NEVER = 1000  # inside someone else's program, which a new process would run again


class _Seen(NamedTuple):
    stored: StoredBook
    record: Record
    until: float


class Library:
    def __init__(self, settings: Settings, take_over: bool = False, processes: Processes = Processes.FOR_MANY) -> None:
        """`take_over` empties the database first, whichever library it belongs to."""
        self.settings, self.shelf = settings, Shelf(settings.library)
        self.caches = Caches.of(settings.cache_megabytes)
        self._seen: dict[str, _Seen] = {}
        self.processes = processes
        with file_errors(), ExitStack() as opened:
            self.shelf.library_id()  # one that is too new is refused before anything starts
            with ThreadPoolExecutor(1) as meanwhile:  # the folding table is made while PostgreSQL starts
                meanwhile.submit(index_version)
                self.database = self._connect(opened)
            opened.callback(self.database.disconnect)
            self._indexer = Indexer(self.shelf, self.database)
            self._indexer.claim(take_over)
            self._opened = opened.pop_all()
        self.vault = Vault(self.shelf.memory)
        self.importer = Importer(self._indexer, self.vault, settings.max_file_bytes)

    def _connect(self, opened: ExitStack) -> Database:
        if self.settings.database_url:
            return Database(conninfo_of(self.settings.database_url.get_secret_value()))
        cluster = PrivateCluster(self.shelf.root, find_programs(self.settings.postgres_bin))
        opened.callback(cluster.leave)
        cluster.ensure_running()
        return Database(cluster.conninfo, revive=cluster.ensure_running)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def snapshot(self, access: Access = Access.FULL) -> Iterator[Snapshot]:
        with self.database.snapshot() as connection, closing(Turn()) as turn:
            yield Snapshot(connection, turn, self.shelf, self.caches, access)

    def with_book(self, asked: str, access: Access, use: Callable[[OpenBook], Result]) -> Result:
        """Opening a snapshot takes longer than most searches do, so one that has just seen this book stands for the
        next few, as long as the folder agrees. `use` may run twice."""
        if (seen := self._seen.get(asked)) and time.monotonic() < seen.until and is_visible(seen.stored.info, access):
            with suppress(NotCached, Unavailable):
                if self.shelf.record(asked) is seen.record:
                    return use(OpenBook(None, Turn(), seen.stored, self.caches))
        with self.snapshot(access) as snapshot:
            book = snapshot.book(asked)
            with suppress(Unavailable):
                if (record := self.shelf.record(book.id)) and record.hash == book.stored.record_hash:
                    self._seen[book.id] = _Seen(book.stored, record, time.monotonic() + _TRUSTED_SECONDS)
            return use(book)

    def cover(self, book_id: str) -> tuple[bytes, str] | None:
        record = self.shelf.record(book_id)
        return read_cover(self.shelf.source(book_id, record), record.cover) if record and record.cover else None

    def check_health(self) -> None:
        self._indexer.check_folder()
        with self.database.snapshot() as connection:
            if not is_filled(connection):
                raise being_rebuilt()

    @contextmanager
    def changing_notes(self) -> Iterator[None]:
        """Keeps other threads, processes and machines from writing notes: of any book, since links cross books."""
        self._indexer.check_folder()
        with self.database.writing("notes"):
            yield

    def _processes(self, books: int, size: int) -> int:
        is_much = size >= _WORTH_A_PROCESS_BYTES or books >= _WORTH_A_PROCESS_BOOKS
        processes = min(books, cores(), _MOST_PROCESSES) if is_much else 0
        return processes if processes >= self.processes else 0

    def synchronise(self, afresh: bool = False, waits: bool = True) -> list[str]:
        """Index whatever differs from the folder, or everything; give what is wrong with any book's files."""
        self._indexer.check_claim()
        book_ids = self._indexer.differing(afresh)
        if not waits and any(map(self._indexer.is_being_indexed, book_ids)):
            return []  # an import is under way, and indexes its own books
        records = self.shelf.records() if book_ids else {}
        size = sum(records[book_id].chars for book_id in book_ids if book_id in records)
        with workers(self._indexer, self._processes(len(book_ids), size)) as submit:
            indexed = [submit(Indexer.try_index, book_id, afresh) for book_id in book_ids]
            problems = [problem for future in indexed if (problem := future.result())]
        self._indexer.settle(problems, has_indexed=bool(book_ids))
        return problems

    def import_sources(self, sources: Sequence[Source], options: Options) -> Iterator[Outcome]:
        return self.importer.run(
            sources, options, self._processes(len(sources), sum(source.size() for source in sources))
        )

    @contextmanager
    def receiving(self) -> Iterator[Path]:
        """Where to put an upload: on the library's disk, since the temporary folder may be small or in memory."""
        self._indexer.check_folder()
        with file_errors(), self.shelf.staging() as folder:
            yield folder / "upload"

    def look_at_inbox(self) -> list[Outcome]:
        """Follow the folder, and import what was dropped in the inbox; unless another process is doing so."""
        with self.database.writing() as connection:
            if not try_lock(connection, "inbox"):
                return []
            self.synchronise(waits=False)
            return Inbox(self.shelf, lambda sources: self.import_sources(sources, Options())).take()
