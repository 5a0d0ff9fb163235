"""Choosing notes by what they say of themselves."""

from dataclasses import dataclass

from booksapi.library.selection import SpoilerGuard
from booksapi.model import Period
from booksapi.notes.note import Note
from booksapi.text.labels import name_key


def is_spoiler(note: Note, guard: SpoilerGuard) -> bool:
    """Tell whether the spoiler guard withholds a note: one that cites a later chapter, or that cites nothing.

    A note that cites nothing may know anything, and even its name or its aliases may be the whole mystery. So may
    those of a note on a volume that the user has not begun.
    """
    if note.book not in guard:
        return False
    cited = {book: chapter for book, chapter in note.last_cited.items() if book in guard}
    is_ahead = any(chapter > guard[book] for book, chapter in cited.items())
    return is_ahead or not any(cited.values()) or not guard[note.book]


def _is_under(name: str, parent: str) -> bool:
    """Tell whether a path or a nested tag lies at or below another."""
    prefix = f"{name_key(parent).strip('/#')}/".lstrip("/")
    return f"{name_key(name)}/".startswith(prefix)


@dataclass(frozen=True)
class NoteFilter:
    """Conditions that a note must all meet. One that is None is left out."""

    status: str | None = None
    period: Period | None = None
    folder: str | None = None
    type: str | None = None
    tag: str | None = None
    without_superseded: bool = False

    def admits(self, note: Note) -> bool:
        return (
            (not self.status or note.status == self.status.lower())
            and not (self.without_superseded and note.status == "superseded")
            and (not self.period or self.period.holds(note.updated))
            and (not self.folder or _is_under(note.path, self.folder))
            and (not self.type or name_key(note.field("type")) == name_key(self.type))
            and (not self.tag or any(_is_under(tag, self.tag) for tag in note.tags))
        )
