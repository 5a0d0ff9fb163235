"""What a model wrote about a book's chapters: a line of JSON for each, found by the hash of the chapter's text."""

import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from booksapi.files import file_errors, write_whole


class Digest(BaseModel):
    """A model's summary of one chapter."""

    model_config = ConfigDict(frozen=True)

    chapter_hash: str
    model: str
    summary: str
    keywords: list[str]


class DigestFile:
    """The digests of one book. A chapter's last line is the one that counts."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, Digest]:
        """Read the digests, by the hash of their chapter."""
        digests = {}
        with suppress(FileNotFoundError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValidationError):  # a line that an interruption cut short
                    digest = Digest.model_validate_json(line)
                    digests[digest.chapter_hash] = digest
        return digests

    def add(self, digest: Digest) -> None:
        with file_errors(), self._path.open("ab") as file:
            # The newline comes first, so that a line which a crash cut short spoils no other.
            file.write(b"\n" + digest.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())

    def keep_only(self, chapter_hashes: Container[str]) -> None:
        """Delete the digests of all other chapters."""
        if digests := self.read():
            kept = [digest for digest in digests.values() if digest.chapter_hash in chapter_hashes]
            write_whole(self._path, "\n".join(digest.model_dump_json() for digest in kept).encode())
