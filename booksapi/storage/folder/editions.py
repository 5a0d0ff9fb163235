"""What a book's folder keeps of text that is no longer the book's: replaced editions, and a removed one's hashes."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from booksapi.files import write_whole
from booksapi.storage.folder.records import Record

EDITION_PREFIX = "edition-"
_FINGERPRINTS = TypeAdapter(list[list[str]])


class EarlierEdition(BaseModel):
    """The content of `edition-<name>.json`. The source and the text that its record names stay beside it."""

    replaced: datetime
    record: Record


class EditionFiles:
    """Reads and writes those files of one book."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._fingerprints_file = folder / "fingerprints.json"

    def read(self) -> list[EarlierEdition]:
        """Read the editions, the latest first. A damaged record is left out."""
        editions = []
        for path in self._folder.glob(f"{EDITION_PREFIX}*.json"):
            with suppress(ValidationError, FileNotFoundError):
                editions.append(EarlierEdition.model_validate_json(path.read_bytes()))
        return sorted(editions, key=lambda edition: edition.replaced, reverse=True)

    def keep(self, record: Record) -> None:
        edition = EarlierEdition(replaced=datetime.now(UTC), record=record)
        write_whole(self._folder / f"{EDITION_PREFIX}{record.edition}.json", edition.model_dump_json(indent=1).encode())

    def fingerprints(self) -> list[list[str]] | None:
        """Read the hashes of a removed book's titles and paragraphs, if they were kept."""
        with suppress(ValidationError, FileNotFoundError):
            return _FINGERPRINTS.validate_json(self._fingerprints_file.read_bytes())
        return None

    def keep_fingerprints(self, fingerprints: list[list[str]]) -> None:
        write_whole(self._fingerprints_file, _FINGERPRINTS.dump_json(fingerprints))

    def delete_fingerprints(self) -> None:
        self._fingerprints_file.unlink(missing_ok=True)
