"""Every revision of a book's notes, each a plain file named by its hash, and a log of the changes."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from booksapi.files import flush_folder, make_folder, write_whole
from booksapi.notes.note import REVISION, revision_of


class Change(NamedTuple):
    """One line of the log: what was done to a note, and when."""

    path: str
    revision: str  # for a deletion, the one deleted
    action: str
    time: str
    old_path: str = ""  # for a move


class History:
    """Keeps the revisions of one book's notes, and the log that says which note had which."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._log = folder, folder / "changes.jsonl"

    def _file(self, revision: str) -> Path:
        return self._folder / revision[:2] / revision

    def knows(self, revision: str) -> bool:
        return bool(REVISION.fullmatch(revision)) and self._file(revision).is_file()

    def content(self, revision: str) -> bytes | None:
        return self._file(revision).read_bytes() if self.knows(revision) else None

    def keep(self, data: bytes) -> str:
        """Store a note's bytes unless they are stored already, and return their revision."""
        revision = revision_of(data)
        if not self.knows(revision):
            write_whole(self._file(revision), data)
        return revision

    def record(self, path: str, data: bytes, action: str, when: float | None = None, old_path: str = "") -> None:
        """Keep the revision, and add a line to the log."""
        revision = self.keep(data)
        moment = datetime.now(UTC) if when is None else datetime.fromtimestamp(when, UTC)
        change = Change(path, revision, action, f"{moment:%Y-%m-%dT%H:%M:%SZ}", old_path)
        make_folder(self._folder)
        with self._log.open("ab") as log:
            is_new = not log.tell()
            # The newline comes first, so that a line which a crash cut short spoils no other.
            log.write(b"\n" + json.dumps(change._asdict(), ensure_ascii=False).encode())
            log.flush()
            os.fsync(log.fileno())
        if is_new:
            flush_folder(self._folder)

    def size(self) -> int:
        """Give the log's length in bytes, from which `changes` can later go on."""
        try:
            return self._log.stat().st_size
        except FileNotFoundError:
            return 0

    def changes(self, since_size: int = 0) -> Iterator[Change]:
        """Yield the changes logged since the log had this size, oldest first."""
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            log.seek(since_size)
            for line in log:
                with suppress(ValueError, TypeError):
                    yield Change(**json.loads(line))
