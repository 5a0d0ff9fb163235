"""What a user changes of a stored book's record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from booksapi.errors import BadRequest, shown
from booksapi.library.ref_offsets import Place
from booksapi.model import Details, Ref
from booksapi.storage.folder.records import Record
from booksapi.text.labels import distinct
from booksapi.text.languages import language_tag
from booksapi.text.normal_form import one_line


def checked_language(asked: str) -> str:
    """Write a language that a user named as a tag."""
    if not (tag := language_tag(asked)):
        raise BadRequest("bad_language", f"{shown(asked)} is not a language tag.", "Use one such as zh, en or pt-BR.")
    return tag


@dataclass(frozen=True)
class Correction:
    """Changes to a book. None leaves a thing as it is, and an empty value takes it away."""

    title: str | None = None
    authors: Sequence[str] | None = None
    language: str | None = None
    series: str | None = None
    series_index: float | None = None
    tags: Sequence[str] | None = None
    private: bool | None = None
    position: str | None = None

    @property
    def ref(self) -> Ref | None:
        """The new reading position, if there is one."""
        return Place.parse(self.position).ref if self.position else None

    def _volume(self, present: Details) -> dict[str, Any]:
        """Give the series and the place in it, which are stored together."""
        series = present.series if self.series is None else one_line(self.series)
        if self.series_index is None:
            return {"series": series, "series_index": present.series_index if series else None}
        if not series:
            raise BadRequest(
                "missing_parameter", "series_index is a place in a series, and the book is in none.", "Add series."
            )
        return {"series": series, "series_index": self.series_index}

    def _details(self, present: Details) -> dict[str, Any]:
        """Give the details that change, by name."""
        changes: dict[str, Any] = {}
        if self.title is not None:
            changes["title"] = one_line(self.title)
            if not changes["title"]:
                raise BadRequest("bad_parameter", "title is blank.", "Send the title, or leave it out.")
        if self.authors is not None:
            changes["authors"] = distinct(self.authors)
        if self.language is not None:
            changes["language"] = checked_language(self.language)
        if self.tags is not None:
            changes["tags"] = distinct(self.tags)
        if self.series is not None or self.series_index is not None:
            changes |= self._volume(present)
        return changes

    def applied_to(self, record: Record) -> Record:
        changes = self._details(record.details)
        emptied = [name for name in ("authors", "series", "tags") if name in changes and not changes[name]]
        fields = {
            "chosen": replace(record.chosen, **changes),
            "cleared": tuple(sorted({*record.cleared, *emptied})),
            "is_private": record.is_private if self.private is None else self.private,
            "position": record.position if self.position is None else self.ref,
        }
        return record.model_copy(update=fields)
