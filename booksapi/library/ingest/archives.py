"""Chat archives: one book for each vendor, which every export of that vendor merges into."""

from collections.abc import Sequence
from pathlib import Path

from booksapi.errors import Refused
from booksapi.formats.book_details import language_of
from booksapi.formats.chats.export import read_export
from booksapi.formats.chats.merge import merge, without
from booksapi.formats.limits import too_long
from booksapi.formats.repairs import Repairs
from booksapi.model import MAX_BOOK_CHARS, Chapter, Details
from booksapi.storage.folder.ids import new_id
from booksapi.storage.folder.records import Record, read_text, text_fields
from booksapi.storage.folder.shelf import Shelf

_MOST_WARNINGS = 20


def _store_text(chapters: Sequence[Chapter], folder: Path, details: Details) -> dict[str, object]:
    """Write an archive's conversations into a folder, and give the fields of its record that follow from them."""
    if sum(chapter.chars for chapter in chapters) > MAX_BOOK_CHARS:
        raise too_long()
    language = language_of("en", chapters, Repairs())
    return text_fields(folder, chapters) | {"own": Details(language=language).over(details)}


def split_export(path: Path, name: str, source_hash: str, chosen: Details, folder: Path, max_bytes: int) -> Record:
    """Read an export into a folder, and give its record. The export is not copied, since it holds account files."""
    repairs = Repairs()
    vendor, chapters = read_export(path, max_bytes, folder, repairs)
    details = Details(f"{vendor.name} conversations", identifier=vendor.book_id)
    conversations = merge([], chapters)  # an export may hold one twice
    fields = {
        **_store_text(conversations, folder, details),
        "kind": "chats",
        "chosen": chosen,
        "source_name": name,
        "source_hash": source_hash,
        "warnings": repairs.warnings,
    }
    return Record.model_validate(fields)


def _present_and_removed(shelf: Shelf) -> dict[str, Record]:
    return shelf.records(removed=True) | shelf.records()


def archive_id(shelf: Shelf, export: Record) -> str:
    """Give the id of the archive that an export merges into, even a removed one, or else a new id."""
    vendor_id = export.own.identifier
    for book_id, record in _present_and_removed(shelf).items():
        if record.kind == "chats" and record.own.identifier == vendor_id:
            return book_id
    return new_id(vendor_id, set(shelf.ids()))


def merged_record(shelf: Shelf, book_id: str, old: Record, export: Record, folder: Path) -> Record:
    """Merge a stored archive with the export that was read into a folder, and give the record of the result."""
    chapters = merge(shelf.chapters(book_id, old), read_text(folder, export))
    warnings = tuple(dict.fromkeys(old.warnings + export.warnings))
    fields = {
        **_store_text(without(chapters, old.dropped), folder, export.own),
        "earlier_hashes": (*old.earlier_hashes, old.source_hash),
        "warnings": warnings[-_MOST_WARNINGS:],
    }
    return export.model_copy(update=fields).in_place_of(old)


def record_without(archive: Record, chapters: Sequence[Chapter], dropped: tuple[str, ...], folder: Path) -> Record:
    """Write an archive's conversations into a folder, less the dropped ones, and give the record of the result."""
    remaining = without(chapters, dropped)
    if not any(chapter.paragraphs for chapter in remaining):
        raise Refused(
            "no_text",
            "Without its dropped conversations, the archive would have no text.",
            "To be rid of all of it, remove the archive.",
        )
    return archive.model_copy(update=text_fields(folder, remaining) | {"dropped": dropped})


def without_dropped(shelf: Shelf, book_id: str, record: Record, folder: Path) -> Record:
    """Keep out of an archive that starts afresh the conversations that were dropped from it."""
    former = _present_and_removed(shelf).get(book_id) if record.kind == "chats" else None
    if former and former.dropped:
        return record_without(record, read_text(folder, record), former.dropped, folder)
    return record
