"""The notes nearest in meaning to a query, by the embeddings of the user's own endpoint."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from booksapi.library.meaning.endpoint import Endpoint, EndpointFailure, opening_of
from booksapi.notes.note import Note
from booksapi.settings import Settings
from booksapi.storage.postgres import vectors
from booksapi.storage.postgres.database import Database

_MOST_BY_MEANING = 5
_NOTES_A_STEP, _MOST_NEW_A_CALL = 40, 512


class NearestNotes(NamedTuple):
    notes: list[Note]
    notice: str | None = None  # why there are fewer than there might be


def _ranked(endpoint: Endpoint, database: Database, q: str, notes: Sequence[Note]) -> NearestNotes:
    texts = [opening_of(f"{', '.join(note.names.values())}\n{note.field('summary')}\n{note.body}") for note in notes]
    keys = [hashlib.sha256(f"{endpoint.model}\0{text}".encode()).hexdigest() for text in texts]
    (wanted,) = endpoint.embed([q])
    with database.snapshot() as connection:
        kept = vectors.known(connection, keys)
    known = {key: vector for key, vector in kept.items() if len(vector) == wanted.nbytes}
    new = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
    for start in range(0, min(len(new), _MOST_NEW_A_CALL), _NOTES_A_STEP):
        batch = dict(new[start : min(start + _NOTES_A_STEP, _MOST_NEW_A_CALL)])
        made = dict(zip(batch, map(np.ndarray.tobytes, endpoint.embed(list(batch.values()), len(wanted))), strict=True))
        with database.writing() as connection:
            vectors.keep(connection, made)
        known |= made
    compared = [(note, known[key]) for note, key in zip(notes, keys, strict=True) if key in known]
    matrix = np.array([np.frombuffer(vector, np.float32) for _, vector in compared])
    likeness = matrix @ wanted
    nearest = [compared[at][0] for at in np.argsort(-likeness, kind="stable")[:_MOST_BY_MEANING]]
    if (waiting := len(new) - _MOST_NEW_A_CALL) <= 0:
        return NearestNotes(nearest)
    notice = f"{waiting} notes were not compared by meaning yet; each call does {_MOST_NEW_A_CALL} more."
    return NearestNotes(nearest, notice)


def nearest_notes(settings: Settings, database: Database, q: str, notes: Sequence[Note]) -> NearestNotes:
    """Choose the few notes nearest to the query. If the endpoint fails there are none, and a notice says why."""
    if not notes:
        return NearestNotes([])
    try:
        return _ranked(Endpoint(settings), database, q, sorted(notes, key=lambda note: (note.book, note.path)))
    except EndpointFailure as error:
        return NearestNotes([], f"These are the exact results alone. {error.detail}")
