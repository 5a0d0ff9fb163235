"""Giving a stored book its series and tags, without splitting it again."""

import math
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from booksapi.formats.book_details import within_limits
from booksapi.formats.readers import read_filing, read_sidecar
from booksapi.storage.folder.records import Record
from booksapi.storage.folder.shelf import Shelf
from booksapi.text.labels import name_key


def _place_in(series: str, shelf: Shelf, record: Record) -> float:
    """Choose a book's place in a series: the one that it has, or else the one after the last."""
    key, details = name_key(series), record.details
    if details.series_index is not None and name_key(details.series) == key:
        return details.series_index
    volumes = [other.details for other in shelf.records().values() if name_key(other.details.series) == key]
    taken = {volume.series_index for volume in volumes if volume.series_index is not None}
    if details.series_index is not None and details.series_index not in taken:  # it had another name for the series
        return details.series_index
    return math.floor(max(taken, default=0)) + 1.0


def filed(shelf: Shelf, record: Record, sidecar: Path | None, series: str) -> Record:
    """Give a record the details in a metadata.opf, if there is one, and then the series that the user chose."""
    if sidecar:
        record = record.model_copy(update={"own": within_limits(read_sidecar(sidecar)).over(record.own)})
    if series:
        chosen = replace(record.chosen, series=series, series_index=_place_in(series, shelf, record))
        record = record.model_copy(update={"chosen": chosen})
    return record


def completed(shelf: Shelf, book_id: str, record: Record) -> Record:
    """Add to an early release's record what that did not note: series and tags from its source, and its files' date."""
    written = min(path.stat().st_mtime for path in shelf.folder_of(book_id).iterdir())
    from_source = record.own.over(read_filing(shelf.source(book_id, record)))
    return record.model_copy(update={"own": from_source, "added": datetime.fromtimestamp(written, UTC)})
