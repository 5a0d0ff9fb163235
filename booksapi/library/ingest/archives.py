"""Chat archives: one book for each vendor, which every export of that vendor merges into."""

from collections.abc import Sequence
from pathlib import Path

from booksapi.formats.chats.export import read_export
from booksapi.formats.chats.merge import merge
from booksapi.formats.limits import too_long
from booksapi.formats.readers import language_of
from booksapi.formats.repairs import Repairs
from booksapi.model import MAX_BOOK_CHARS, Chapter, Details
from booksapi.storage.folder.ids import new_id
from booksapi.storage.folder.records import Record, read_text, text_fields
from booksapi.storage.folder.shelf import Shelf

_MOST_WARNINGS = 20


def _fields(chapters: Sequence[Chapter], folder: Path, details: Details) -> dict[str, object]:
    if sum(chapter.chars for chapter in chapters) > MAX_BOOK_CHARS:
        raise too_long()
    language = language_of("en", chapters, Repairs())
    return text_fields(folder, chapters) | {"own": Details(language=language).over(details)}


def split_export(path: Path, name: str, source_hash: str, chosen: Details, folder: Path) -> Record:
    """The export itself is not kept, since it holds account and billing files."""
    repairs = Repairs()
    vendor, chapters = read_export(path, repairs)
    details = Details(f"{vendor.name} conversations", identifier=vendor.book_id)
    about = {"kind": "chats", "chosen": chosen, "source_name": name, "source_hash": source_hash}
    return Record.model_validate(_fields(merge([], chapters), folder, details) | about | {"warnings": repairs.warnings})


def archive_id(shelf: Shelf, export: Record) -> str:
    known = shelf.records(removed=True) | shelf.records()
    wanted = export.own.identifier
    own = (book_id for book_id, record in known.items() if record.kind == "chats" and record.own.identifier == wanted)
    return next(own, None) or new_id(wanted, set(shelf.ids()))


def merged_record(shelf: Shelf, book_id: str, old: Record, export: Record, folder: Path) -> Record:
    chapters = merge(shelf.chapters(book_id, old), read_text(folder, export))
    earlier = {"chosen": export.chosen.over(old.chosen), "earlier_hashes": (*old.earlier_hashes, old.source_hash)}
    warnings = {"warnings": tuple(dict.fromkeys(old.warnings + export.warnings))[-_MOST_WARNINGS:]}
    return export.model_copy(update=_fields(chapters, folder, export.own) | earlier | warnings)
