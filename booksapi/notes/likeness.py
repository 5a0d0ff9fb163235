"""Notes that say the same thing, or are about the same thing."""

from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz

from booksapi.notes.index import NoteIndex
from booksapi.notes.note import Note

_SHORTEST_COMPARED, _LONGEST_COMPARED = 12, 3000
_ALIKE_PERCENT = 88
# Every folder may have one of these.
_GENERIC_NAMES = {"index", "readme", "summary", "notes", "overview"}
_MOST_COMPARED = 50


def _is_current(note: Note) -> bool:
    return note.status != "superseded" and not note.is_todo


def _reason(one: Note, other: Note) -> str | None:
    if shared := [name for key, name in one.names.items() if key in other.names and key not in _GENERIC_NAMES]:
        return f"is also called {shared[0]}"
    first, second = one.body.strip()[:_LONGEST_COMPARED], other.body.strip()[:_LONGEST_COMPARED]
    if len(first) >= _SHORTEST_COMPARED and fuzz.ratio(first, second, score_cutoff=_ALIKE_PERCENT):
        return "says nearly the same"
    return None


def _alike_among(note: Note, others: Iterable[Note]) -> Iterator[tuple[Note, str]]:
    for other in sorted(others, key=lambda other: other.path):
        if other.path != note.path and _is_current(other) and (reason := _reason(note, other)):
            yield other, reason


def notes_like(note: Note, index: NoteIndex) -> list[tuple[Note, str]]:
    if not _is_current(note):
        return []
    namesakes = {other for key in note.names for other in index.named(key)}
    return list(_alike_among(note, namesakes | index.sharing_text(note, _MOST_COMPARED)))
