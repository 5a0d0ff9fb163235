"""The layout of the library folder. A book is there exactly when its `book.json` is."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError

from booksapi.errors import Conflict, Unavailable
from booksapi.files import Stamp, flush_folder, locked, make_folder, stamp_of, try_lock, write_whole
from booksapi.model import Chapter
from booksapi.storage.folder.digests import DigestFile
from booksapi.storage.folder.ids import BOOK_ID
from booksapi.storage.folder.records import Record, read_text

FORMAT = 1
_PRESENT, _REMOVED = "book.json", "removed.json"


class Shelf:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()
        self.inbox, self.memory = self.root / "inbox", self.root / "memory"
        self._books, self._marker = self.root / "books", self.root / "library.json"
        self._read: dict[str, tuple[Stamp, Record]] = {}

    def library_id(self) -> str | None:
        """None where the folder is not a library yet."""
        try:
            marker = json.loads(self._marker.read_bytes())
            version, library_id = int(marker["format"]), str(marker["id"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError):
            raise Conflict(
                "library_damaged",
                f"{self._marker} is damaged.",
                "Restore it from a backup, or delete it and run `booksapi rebuild --force`.",
            ) from None
        if version > FORMAT:
            raise Conflict(
                "library_too_new",
                f"The library in {self.root} has format {version}, and this booksapi reads up to {FORMAT}.",
                "Upgrade booksapi to the newer release that wrote it.",
            )
        return library_id

    def create(self) -> str:
        library_id = secrets.token_hex(16)
        for folder in (self._books, self.inbox, self.memory):
            make_folder(folder)
        write_whole(self._marker, json.dumps({"format": FORMAT, "id": library_id}).encode() + b"\n")
        return library_id

    def ids(self) -> list[str]:
        """Of every book that is here or was removed."""
        with suppress(FileNotFoundError):
            names = sorted(filter(BOOK_ID.fullmatch, os.listdir(self._books)))  # noqa: PTH208
            return [name for name in names if self.holds(name) or os.path.lexists(f"{self._books}/{name}/{_REMOVED}")]
        return []

    def holds(self, book_id: str) -> bool:
        return bool(BOOK_ID.fullmatch(book_id)) and os.path.lexists(f"{self._books}/{book_id}/{_PRESENT}")

    def _record(self, book_id: str, name: str) -> Record | None:
        path = f"{self._books}/{book_id}/{name}"  # text, since Path's cost shows with a thousand books
        try:
            stamp = stamp_of(os.stat(path))  # noqa: PTH116
            if path not in self._read or self._read[path][0] != stamp:
                self._read[path] = stamp, Record.model_validate_json(Path(path).read_bytes())
        except FileNotFoundError:
            return None
        except (ValidationError, OSError):
            raise Unavailable(
                "book_damaged",
                f"{path} is damaged.",
                f"Restore it from a backup, or import the source file beside it with --replace {book_id}.",
            ) from None
        return self._read[path][1]

    def record(self, book_id: str) -> Record | None:
        return self._record(book_id, _PRESENT)

    def records(self, removed: bool = False) -> dict[str, Record]:
        """Those that can be read, of the books that are here or else of the removed ones."""
        records = {}
        for book_id in self.ids():
            with suppress(Unavailable):
                if removed != self.holds(book_id) and (
                    record := self._record(book_id, _REMOVED if removed else _PRESENT)
                ):
                    records[book_id] = record
        return records

    def chapters(self, book_id: str, record: Record) -> list[Chapter]:
        return read_text(self._books / book_id, record)

    def source(self, book_id: str, record: Record) -> Path:
        return self._books / book_id / (record.source_file or "")

    def keep_source(self, book_id: str, record: Record) -> Path:
        """Copy the source to where an update will not delete it."""
        source = self.source(book_id, record)
        return shutil.copyfile(source, source.with_name(f"earlier-{source.name}"))

    def digests(self, book_id: str) -> DigestFile:
        return DigestFile(self._books / book_id / "digests.jsonl")

    def _tidy(self, book_id: str, keep: set[str]) -> None:
        for path in (self._books / book_id).iterdir():
            if path.name not in keep and path.name.startswith(("source-", "text-", ".unfinished-", _REMOVED)):
                path.unlink()

    def commit(self, book_id: str, record: Record, staged: Path) -> None:
        folder = self._books / book_id
        make_folder(folder)
        names = set(filter(None, (record.source_file, record.text_file)))
        for name in names:
            shutil.move(staged / name, folder / name)
        flush_folder(folder)
        write_whole(folder / _PRESENT, record.model_dump_json(indent=1).encode())
        self._tidy(book_id, names)

    def remove(self, book_id: str) -> None:
        """Its record stays, so that the book gets its id, and with that its notes, if it comes back."""
        folder = self._books / book_id
        (folder / _PRESENT).replace(folder / _REMOVED)
        flush_folder(folder)
        self._tidy(book_id, {_REMOVED})
        (folder / "digests.jsonl").unlink(missing_ok=True)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder for files on their way in. One that a crash left behind goes at the next import."""
        parent = self._books / ".staging"
        make_folder(parent)
        folder = parent / secrets.token_hex(8)
        with locked(parent):
            for other in parent.iterdir():
                with suppress(OSError), (other / "lock").open("ab") as use:
                    if try_lock(use):
                        shutil.rmtree(other)
            folder.mkdir()
            own = (folder / "lock").open("ab")
            try_lock(own)
        with own:
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
