"""The notes nearest in meaning to a query, by the embeddings of the user's own endpoint."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from booksapi.notes.note import Note
from booksapi.settings import Settings
from booksapi.storage.postgres import vectors
from booksapi.storage.postgres.database import Database

_MOST_BY_MEANING = 5
# Small embedding models take 512 tokens, and some servers refuse more instead of cutting it.
_MOST_BYTES = 1200
_NOTES_A_REQUEST, _MOST_NEW_A_CALL = 32, 512
_TIMEOUT_SECONDS = 10
# What reading a reply raises when it is no list of vectors.
_MALFORMED_REPLY = (ValueError, TypeError, AttributeError)


class NearestNotes(NamedTuple):
    notes: list[Note]
    notice: str | None = None  # why there are fewer than there might be


def _cut(text: str) -> str:
    return text.encode()[:_MOST_BYTES].decode(errors="ignore")


def _embedded(settings: Settings, texts: Sequence[str]) -> list[bytes]:
    """Ask the endpoint for a vector of unit length for each text."""
    from openai import OpenAI  # of the optional extra

    with OpenAI(
        base_url=settings.model_url, api_key=settings.key_to_send, timeout=_TIMEOUT_SECONDS, max_retries=1
    ) as client:
        reply = client.embeddings.create(
            model=settings.embedding_model or "", input=list(texts), encoding_format="float"
        )
    rows = np.array([each.embedding for each in sorted(reply.data, key=lambda each: each.index)], dtype=np.float32)
    return [row.tobytes() for row, _ in zip(rows / np.linalg.norm(rows, axis=1, keepdims=True), texts, strict=True)]


def _ranked(settings: Settings, database: Database, q: str, notes: Sequence[Note]) -> NearestNotes:
    texts = [_cut(f"{', '.join(note.names.values())}\n{note.field('summary')}\n{note.body}") for note in notes]
    keys = [hashlib.sha256(f"{settings.embedding_model}\0{text}".encode()).hexdigest() for text in texts]
    (wanted,) = _embedded(settings, [_cut(q)])
    with database.snapshot() as connection:
        known = vectors.known(connection, keys)
    new = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
    for start in range(0, min(len(new), _MOST_NEW_A_CALL), _NOTES_A_REQUEST):
        batch = dict(new[start : start + _NOTES_A_REQUEST])
        made = dict(zip(batch, _embedded(settings, list(batch.values())), strict=True))
        with database.writing() as connection:
            vectors.keep(connection, made)
        known |= made
    compared = [(note, known[key]) for note, key in zip(notes, keys, strict=True) if key in known]
    matrix = np.array([np.frombuffer(vector, np.float32) for _, vector in compared])
    likeness = matrix @ np.frombuffer(wanted, np.float32)
    nearest = [compared[at][0] for at in np.argsort(-likeness, kind="stable")[:_MOST_BY_MEANING]]
    if (waiting := len(new) - _MOST_NEW_A_CALL) <= 0:
        return NearestNotes(nearest)
    notice = f"{waiting} notes were not compared by meaning yet; each call does {_MOST_NEW_A_CALL} more."
    return NearestNotes(nearest, notice)


def nearest_notes(settings: Settings, database: Database, q: str, notes: Sequence[Note]) -> NearestNotes:
    """Choose the few notes nearest to the query. If the endpoint fails there are none, and a notice says why."""
    try:
        from openai import OpenAIError
    except ImportError:
        return NearestNotes([], "Recall by meaning needs the extra `agent`, which is not installed.")
    if not notes:
        return NearestNotes([])
    try:
        return _ranked(settings, database, q, sorted(notes, key=lambda note: (note.book, note.path)))
    except (OpenAIError, *_MALFORMED_REPLY) as error:
        failure = type(error).__name__
        return NearestNotes([], f"These are the exact results alone: the embedding endpoint failed ({failure}).")
