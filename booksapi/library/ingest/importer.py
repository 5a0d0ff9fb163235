"""Importing: each source is copied and split, then committed to the folder in its turn, then indexed."""

import logging
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from booksapi.errors import BadRequest, BooksApiError, NotFound, Refused, Unavailable, listed, shown
from booksapi.files import file_errors
from booksapi.formats.chats.export import is_export
from booksapi.formats.decoder import check_encoding
from booksapi.formats.readers import BOOK_SUFFIXES, LEFT_OUT, read_book, read_sidecar
from booksapi.library.ingest import archives, editions
from booksapi.library.ingest.indexer import Indexer
from booksapi.library.ingest.processes import Submit, workers
from booksapi.library.ingest.sources import Source, check_source, copy_source, file_hash
from booksapi.model import BookInfo, Details
from booksapi.notes.vault import Vault
from booksapi.storage.folder.ids import new_id
from booksapi.storage.folder.records import Record, read_text, text_fields
from booksapi.storage.locks import LibraryLock
from booksapi.text.languages import language_tag
from booksapi.text.normal_form import one_line

_log = logging.getLogger("booksapi")

Status = Literal["imported", "updated", "unchanged", "refused"]


@dataclass(frozen=True)
class Options:
    new: bool = False
    replace: str | None = None
    encoding: str | None = None
    chosen: Details = field(default_factory=Details)
    dry_run: bool = False


@dataclass(frozen=True)
class Outcome:
    source: str
    status: Status
    book: BookInfo | None = None
    warnings: tuple[str, ...] = ()
    error: BooksApiError | None = None


class _Staged(NamedTuple):
    record: Record
    folder: Path


def chosen_details(title: str | None, authors: Sequence[str], language: str | None) -> Details:
    if language and not language_tag(language):
        raise BadRequest(
            "bad_language", f"{shown(language)} is not a language tag.", "Use one such as zh, en or pt-BR."
        )
    return Details(one_line(title or ""), tuple(filter(None, map(one_line, authors))), language_tag(language or ""))


def _split(source: Source, options: Options, folder: Path) -> Record:
    copy_source(source, folder / "source")
    source_hash = file_hash(folder / "source")
    suffix = Path(source.file_name).suffix.lower()
    name = f"source-{source_hash[:16]}{suffix if suffix in BOOK_SUFFIXES else '.zip'}"
    copy = (folder / "source").rename(folder / name)
    sidecar = read_sidecar(source.sidecar) if source.sidecar else None
    book = read_book(copy, source.file_name, options.encoding, sidecar, is_title_chosen=bool(options.chosen.title))
    warnings = list(book.warnings)
    if left_out := source.left_out():
        warnings.append(f"{LEFT_OUT}: {listed(left_out, 5)}.")
    about = {
        "own": book.details,
        "chosen": options.chosen,
        "warnings": warnings,
        "cover": book.cover,
        "opening": editions.opening_marks(book.chapters),
    }
    origin = {"source_name": one_line(source.file_name), "source_file": name, "source_hash": source_hash}
    return Record.model_validate(text_fields(folder, book.chapters) | about | origin)


def _stage(indexer: Indexer, source: Source, options: Options, staging: Path, max_bytes: int) -> _Staged | Outcome:
    """Everything that needs no lock, and so can run beside other imports."""
    try:
        with file_errors():
            check_source(source, max_bytes)
            source_hash = file_hash(source.path) if source.path.is_file() else ""
            if known := _unchanged(indexer, source, options, source_hash):
                return known
            folder = Path(tempfile.mkdtemp(dir=staging))
            if source_hash and is_export(source.path):
                name = one_line(source.file_name)
                return _Staged(archives.split_export(source.path, name, source_hash, options.chosen, folder), folder)
            return _Staged(_split(source, options, folder), folder)
    except BooksApiError as error:
        return Outcome(source.name, "refused", error=error)
    except Exception as error:  # one file that trips a parser must not stop the others
        _log.exception("Reading %s failed", source.name)
        failure = Refused(
            "unreadable_book", f"It could not be read: {error!r}.", "Convert it to EPUB with calibre, and import that."
        )
        return Outcome(source.name, "refused", error=failure)


def _unchanged(indexer: Indexer, source: Source, options: Options, source_hash: str) -> Outcome | None:
    if options.new or options.replace:
        return None
    for book_id, record in indexer.shelf.records().items():
        if source_hash == record.source_hash or source_hash in record.earlier_hashes:
            ignored = options.encoding or options.chosen.over(record.details) != record.details
            advice = f"The same file is already here, so the options were not applied; add --replace {book_id}."
            return Outcome(source.name, "unchanged", record.info(book_id), (advice,) if ignored else ())
    return None


class Importer:
    def __init__(self, indexer: Indexer, vault: Vault, max_bytes: int) -> None:
        self._indexer, self._shelf, self._vault, self._max_bytes = indexer, indexer.shelf, vault, max_bytes

    def _check(self, sources: Sequence[Source], options: Options) -> None:
        if options.encoding:
            check_encoding(options.encoding)
        if options.replace and options.new:
            raise BadRequest("bad_options", "--new and --replace contradict each other.", "Give one of them.")
        if len(sources) > 1 and (options.replace or options.chosen.title):
            raise BadRequest(
                "bad_options",
                f"--replace and --title are for one book, and these are {len(sources)}.",
                "Import them one at a time, or make a folder of documents one book with --as-book TITLE.",
            )
        if options.replace and not self._shelf.holds(options.replace):
            raise NotFound(
                "book_not_found",
                f"There is no book {shown(options.replace)} to replace.",
                "`booksapi books` lists the ids.",
            )

    def _id_for(self, staged: _Staged, options: Options) -> str:
        record = staged.record
        if options.replace:
            return options.replace
        if record.kind == "chats":
            wanted = record.own.identifier
            return new_id(wanted, set(self._shelf.ids())) if options.new else archives.archive_id(self._shelf, record)
        if not options.new:
            if namesakes := editions.namesakes(self._shelf.records(), record):
                chapters = read_text(staged.folder, record)
                if book_id := editions.earlier_edition(self._shelf, namesakes, record, chapters):
                    editions.check_no_shrinking(book_id, namesakes[book_id], record)
                    return book_id
            removed = self._shelf.records(removed=True)
            same_file = [book_id for book_id, old in removed.items() if old.source_hash == record.source_hash]
            namesakes = editions.namesakes(removed, record)
            for book_id in [*same_file, *(own for own, old in namesakes.items() if editions.is_same_work(old, record))]:
                return book_id
        return new_id(record.details.title, set(self._shelf.ids()))

    def _update_warnings(self, book_id: str, old: Record, staged: _Staged, options: Options) -> tuple[str, ...]:
        before, after = self._shelf.chapters(book_id, old), read_text(staged.folder, staged.record)
        warnings = []
        # Volumes of a series may share a title and an identifier, and an upload may have been the only copy.
        if not (options.replace or options.dry_run or editions.shared_opening(before, after)):
            with suppress(FileNotFoundError):
                kept = self._shelf.keep_source(book_id, old).relative_to(self._shelf.root)
                warnings.append(
                    f"It has the identifier of {book_id}, but opens differently. The earlier file is kept as {kept}."
                )
        if moved := editions.moved_chapters(before, after):
            warnings.append(
                "Text changed or moved, so earlier refs may mean other paragraphs, in chapters "
                f"{listed(list(map(str, moved)))}."
            )
        if moved and (notes := editions.notes_citing_moved_text(self._vault, book_id, before, after)):
            warnings.append(
                f"These notes cite text that has moved; check_memory gives the new refs: {listed(notes, 50)}."
            )
        return tuple(warnings)

    def _commit(self, source: Source, staged: _Staged, options: Options) -> Outcome:
        with file_errors(), self._indexer.holding(LibraryLock.SHELF):
            if known := _unchanged(self._indexer, source, options, staged.record.source_hash):
                return known
            book_id, record = self._id_for(staged, options), staged.record
            is_update, warnings = self._shelf.holds(book_id), record.warnings
            status: Status = "updated" if is_update else "imported"
            if record.kind == "chats" and not options.replace and (old := self._shelf.record(book_id)):
                record = archives.merged_record(self._shelf, book_id, old, record, staged.folder)
                status = "unchanged" if record.text_hash == old.text_hash else status
            else:
                with suppress(Unavailable):  # replacing a damaged book is how it is mended
                    if old := self._shelf.record(book_id):
                        record = record.model_copy(update={"chosen": record.chosen.over(old.chosen)})
                        warnings += self._update_warnings(book_id, old, staged, options)
            if not options.dry_run:
                self._shelf.commit(book_id, record, staged.folder)
        return Outcome(source.name, status, record.info(book_id), warnings)

    def _commit_and_index(
        self, source: Source, staged: _Staged | Outcome, options: Options, submit: Submit
    ) -> tuple[Outcome, Future[str | None] | None]:
        try:
            outcome = staged if isinstance(staged, Outcome) else self._commit(source, staged, options)
        except BooksApiError as error:
            outcome = Outcome(source.name, "refused", error=error)
        return outcome, submit(Indexer.try_index, outcome.book.id) if outcome.book and not options.dry_run else None

    def run(self, sources: Sequence[Source], options: Options, processes: int = 0) -> Iterator[Outcome]:
        """An outcome for each source, in order, as soon as its book can be searched."""
        self._check(sources, options)
        self._indexer.check_claim()
        with file_errors(), self._shelf.staging() as staging, workers(self._indexer, processes) as submit:
            waiting = deque(sources)
            splitting: deque[tuple[Source, Future[_Staged | Outcome]]] = deque()
            indexing: deque[tuple[Outcome, Future[str | None] | None]] = deque()
            while waiting or splitting or indexing:
                while waiting and len(splitting) <= processes:
                    source = waiting.popleft()
                    splitting.append((source, submit(_stage, source, options, staging, self._max_bytes)))
                if splitting:
                    source, staged = splitting.popleft()
                    indexing.append(self._commit_and_index(source, staged.result(), options, submit))
                if len(indexing) > processes or not (waiting or splitting):
                    outcome, indexed = indexing.popleft()
                    problem = indexed.result() if indexed else None
                    yield replace(outcome, warnings=(*outcome.warnings, problem)) if problem else outcome
        self._indexer.settle([])

    def remove(self, book_id: str) -> None:
        self._indexer.check_claim()
        with file_errors(), self._indexer.holding(LibraryLock.SHELF):
            if self._shelf.holds(book_id):
                self._shelf.remove(book_id)
        self._indexer.index(book_id)
