"""The files that say what a book is: `book.json` and its text."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from booksapi.errors import Unavailable
from booksapi.files import replacing
from booksapi.model import BookInfo, Chapter, Details, Kind

_FILE_NAME = r"^[a-z]+-[0-9a-f]+(\.[a-z0-9]+)*$"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    own: Details  # as the file gives them
    chosen: Details  # by whoever imported it; an update keeps them
    source_name: str
    source_file: str = Field(pattern=_FILE_NAME)
    source_hash: str
    text_file: str = Field(pattern=_FILE_NAME)
    text_hash: str
    chapters: int
    paragraphs: int
    chars: int
    warnings: tuple[str, ...]
    cover: str = ""
    kind: Kind = "book"

    @property
    def details(self) -> Details:
        return self.chosen.over(self.own)

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def info(self, book_id: str) -> BookInfo:
        return BookInfo(book_id, self.details, self.chapters, self.chars, self.warnings, self.text_hash, self.kind)


def write_text(folder: Path, chapters: Iterable[Chapter]) -> tuple[str, str]:
    """Write a line of JSON for each chapter, and give the file's name and the hash of its lines."""
    digest = hashlib.sha256()
    unnamed = folder / "text"
    with replacing(unnamed) as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        for chapter in chapters:
            line = json.dumps(vars(chapter), ensure_ascii=False).encode() + b"\n"
            digest.update(line)
            packed.write(line)
    return unnamed.rename(folder / f"text-{digest.hexdigest()[:16]}.jsonl.gz").name, digest.hexdigest()


def read_text(folder: Path, record: Record) -> list[Chapter]:
    path = folder / record.text_file
    digest = hashlib.sha256()
    chapters = []
    try:
        with gzip.open(path) as lines:
            for line in lines:
                digest.update(line)
                fields = json.loads(line)
                chapters.append(Chapter(fields["title"], fields["depth"], tuple(fields["paragraphs"])))
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
        chapters = []
    if not chapters or digest.hexdigest() != record.text_hash:
        raise Unavailable(
            "book_damaged",
            f"{path} is missing or damaged.",
            f"Restore it from a backup, or run: booksapi import {folder / record.source_file} --replace {folder.name}",
        )
    return chapters
