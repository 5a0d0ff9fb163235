"""The files that say what a book is: `book.json` and its text."""

import gzip
import hashlib
import zlib
from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json, to_json

from booksapi.errors import Unavailable
from booksapi.files import replacing
from booksapi.model import BookInfo, Chapter, Conversation, Details, Kind, Message

_FILE_NAME = r"^[a-z]+-[0-9a-f]+(\.[a-z0-9]+)*$"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    own: Details  # as the file gives them
    chosen: Details  # by whoever imported it; an update keeps them
    source_name: str
    source_file: str | None = Field(None, pattern=_FILE_NAME)  # a chat export is not kept
    source_hash: str
    earlier_hashes: tuple[str, ...] = ()  # of the exports that were merged in before
    text_file: str = Field(pattern=_FILE_NAME)
    text_hash: str
    chapters: int
    paragraphs: int
    chars: int
    warnings: tuple[str, ...]
    opening: tuple[str, ...] = ()  # hashes of a few early paragraphs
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


def text_fields(folder: Path, chapters: Sequence[Chapter]) -> dict[str, object]:
    """Write a line of JSON for each chapter, and give what a record says of that text."""
    digest = hashlib.sha256()
    unnamed = folder / "text"
    with replacing(unnamed) as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        for chapter in chapters:
            line = to_json({key: value for key, value in vars(chapter).items() if value is not None}) + b"\n"
            digest.update(line)
            packed.write(line)
    return {
        "text_file": unnamed.rename(folder / f"text-{digest.hexdigest()[:16]}.jsonl.gz").name,
        "text_hash": digest.hexdigest(),
        "chapters": len(chapters),
        "paragraphs": sum(len(chapter.paragraphs) for chapter in chapters),
        "chars": sum(chapter.chars for chapter in chapters),
    }


def _chapter(fields: dict[str, Any]) -> Chapter:
    own_id, messages = fields.get("conversation", ("", ()))
    conversation = Conversation(own_id, tuple(starmap(Message, messages))) if own_id else None
    return Chapter(fields["title"], fields["depth"], tuple(fields["paragraphs"]), conversation)


def read_text(folder: Path, record: Record) -> list[Chapter]:
    path = folder / record.text_file
    digest = hashlib.sha256()
    chapters = []
    try:
        with gzip.open(path) as lines:
            for line in lines:
                digest.update(line)
                chapters.append(_chapter(from_json(line, cache_strings=False)))
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
        chapters = []
    if not chapters or digest.hexdigest() != record.text_hash:
        raise Unavailable(
            "book_damaged",
            f"{path} is missing or damaged.",
            "Restore it from a backup, or run: booksapi import "
            f"{folder / record.source_file if record.source_file else 'EXPORT'} --replace {folder.name}",
        )
    return chapters
