"""The SQL of the cache of embeddings."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, text

_KNOWN = text("SELECT key, vector FROM booksapi.vectors WHERE key = ANY(:keys)")
_KEEP = text("INSERT INTO booksapi.vectors VALUES (:key, :vector) ON CONFLICT (key) DO UPDATE SET vector = :vector")


def known(connection: Connection, keys: Sequence[str]) -> dict[str, bytes]:
    """Fetch the vectors that are cached under any of these keys."""
    return {key: bytes(vector) for key, vector in connection.execute(_KNOWN, {"keys": list(keys)})}


def keep(connection: Connection, vectors: Mapping[str, bytes]) -> None:
    """Cache vectors. They are written in the order of their keys, so that two writers cannot deadlock."""
    connection.execute(_KEEP, [{"key": key, "vector": vectors[key]} for key in sorted(vectors)])
