"""The notes nearest in meaning to a query, by the embeddings of the user's own endpoint."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from booksapi.library.library import Library
from booksapi.notes.note import Note
from booksapi.settings import Settings
from booksapi.storage.postgres import vectors

MOST_BY_MEANING = 5
# Small embedding models take 512 tokens, and some servers refuse more instead of cutting it.
_MOST_BYTES = 1200
_BATCH, _MOST_NEW, _TIMEOUT_SECONDS = 32, 512, 10


class Nearest(NamedTuple):
    notes: list[Note]
    notice: str | None = None


def _cut(text: str) -> str:
    return text.encode()[:_MOST_BYTES].decode(errors="ignore")


def _embedded(settings: Settings, texts: Sequence[str]) -> list[bytes]:
    from openai import OpenAI  # of the optional extra

    with OpenAI(
        base_url=settings.model_url, api_key=settings.key_to_send, timeout=_TIMEOUT_SECONDS, max_retries=1
    ) as client:
        reply = client.embeddings.create(
            model=settings.embedding_model or "", input=list(texts), encoding_format="float"
        )
    rows = np.array([each.embedding for each in sorted(reply.data, key=lambda each: each.index)], dtype=np.float32)
    return [row.tobytes() for row, _ in zip(rows / np.linalg.norm(rows, axis=1, keepdims=True), texts, strict=True)]


def _ranked(library: Library, q: str, notes: Sequence[Note]) -> Nearest:
    model = library.settings.embedding_model or ""
    texts = [_cut(f"{', '.join(note.names.values())}\n{note.field('summary')}\n{note.body}") for note in notes]
    keys = [hashlib.sha256(f"{model}\0{text}".encode()).hexdigest() for text in texts]
    (wanted,) = _embedded(library.settings, [_cut(q)])
    with library.database.snapshot() as connection:
        known = vectors.known(connection, keys)
    new = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
    for start in range(0, min(len(new), _MOST_NEW), _BATCH):
        batch = dict(new[start : start + _BATCH])
        made = dict(zip(batch, _embedded(library.settings, list(batch.values())), strict=True))
        with library.database.writing() as connection:
            vectors.keep(connection, made)
        known |= made
    compared = [
        (note, np.frombuffer(known[key], np.float32)) for note, key in zip(notes, keys, strict=True) if key in known
    ]
    likeness = np.array([vector for _, vector in compared]) @ np.frombuffer(wanted, np.float32)
    notice = f"{len(new) - _MOST_NEW} notes were not compared by meaning yet; each call does {_MOST_NEW} more."
    nearest = [compared[at][0] for at in np.argsort(-likeness, kind="stable")[:MOST_BY_MEANING]]
    return Nearest(nearest, notice if len(new) > _MOST_NEW else None)


def nearest_notes(library: Library, q: str, notes: Sequence[Note]) -> Nearest:
    try:
        from openai import OpenAIError
    except ImportError:
        return Nearest([], "Recall by meaning needs the extra `agent`, which is not installed.")
    try:
        return _ranked(library, q, sorted(notes, key=lambda note: (note.book, note.path))) if notes else Nearest([])
    except (
        OpenAIError,
        ValueError,
        TypeError,
        AttributeError,
    ) as error:  # the last three, of a reply that is no vectors
        return Nearest(
            [], f"These are the exact results alone: the embedding endpoint failed ({type(error).__name__})."
        )
