"""Notes that say the same thing, or are about the same thing."""

from rapidfuzz import fuzz

from booksapi.notes.index import NoteIndex
from booksapi.notes.note import Note

_SHORTEST_COMPARED_CHARS = 12
_ALIKE_PERCENT = 88
# Every folder may have one of these.
_GENERIC_NAMES = {"index", "readme", "summary", "notes", "overview"}
_MOST_COMPARED = 50


def _can_be_duplicate(note: Note) -> bool:
    """A superseded note is meant to resemble its successor, and a todo may come round again."""
    return note.status != "superseded" and not note.is_todo


def _resemblance(note: Note, other: Note) -> str | None:
    """Say how the other note resembles this one, if it does."""
    for key, name in note.names.items():
        if key in other.names and key not in _GENERIC_NAMES:
            return f"is also called {name}"
    if len(note.opening) < _SHORTEST_COMPARED_CHARS:
        return None
    return "says nearly the same" if fuzz.ratio(note.opening, other.opening, score_cutoff=_ALIKE_PERCENT) else None


def notes_like(note: Note, index: NoteIndex) -> list[tuple[Note, str]]:
    """Find the book's notes that share a name with this one or say nearly the same, each with the reason."""
    if not _can_be_duplicate(note):
        return []
    candidates = index.sharing_text(note, _MOST_COMPARED)
    for key in note.names:
        candidates.update(index.named(key))
    alike = []
    for other in sorted(candidates, key=lambda candidate: candidate.path):
        if other.path != note.path and _can_be_duplicate(other) and (reason := _resemblance(note, other)):
            alike.append((other, reason))
    return alike
