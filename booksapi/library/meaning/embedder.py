"""Embedding a book: only the chunks that have no vector yet, and so that an interrupted run loses little."""

import time
from collections.abc import Callable

import numpy as np

from booksapi.files import file_errors
from booksapi.library.meaning.chunks import chunks_of
from booksapi.library.meaning.endpoint import Endpoint, Vectors
from booksapi.storage.folder.embeddings import Embeddings
from booksapi.storage.folder.shelf import Shelf

_CHUNKS_A_STEP = 40
_SECONDS_BETWEEN_SAVES = 60
# Some chunk is always nearest, and each model has its own scale. Nonsense is known by being nearer to these.
_GIBBERISH = ["xqzt vbnm kjhg", "wrrp flonk zibber gnuxle", "asdf qwer zxcv 8231", "魑犇氼烎槑", "囧兲嘦怹嫑夻"]


class BookEmbedder:
    """Embeds one book as it is in the library folder when this is made."""

    def __init__(self, shelf: Shelf, book_id: str, endpoint: Endpoint) -> None:
        self._shelf, self._book_id, self._endpoint = shelf, book_id, endpoint
        self._file = shelf.embeddings(book_id)
        with file_errors():
            record, kept = shelf.record(book_id), self._file.read()
            chapters = shelf.chapters(book_id, record) if record else []
        self._text_hash = record.text_hash if record else ""
        self._chunks = list(chunks_of(chapters, record.info(book_id).details.language)) if record else []
        self._keys = [chunk.key for chunk in self._chunks]
        kept = kept if kept and kept.model == endpoint.model else None
        self._is_current = bool(kept and kept.is_complete and kept.text_hash == self._text_hash)
        self._vectors = dict(zip(kept.keys.tolist(), kept.vectors, strict=True)) if kept else {}
        self._size = kept.vectors.shape[1] if kept else None
        texts = {key: chunk.text for key, chunk in zip(self._keys, self._chunks, strict=True)}
        self.waiting = {key: text for key, text in texts.items() if key not in self._vectors}
        self.total = len(texts)

    def _save(self, gibberish: Vectors) -> None:
        done = [(key, chunk) for key, chunk in zip(self._keys, self._chunks, strict=True) if key in self._vectors]
        if not done or not self._shelf.holds(self._book_id):
            return
        keys = np.array([key for key, _ in done], dtype=np.uint64)
        places = np.array([chunk[:-1] for _, chunk in done], dtype=np.int32)
        vectors = np.array([self._vectors[key] for key, _ in done])
        is_complete = len(done) == len(self._chunks)
        with file_errors():
            self._file.write(
                Embeddings(self._endpoint.model, self._text_hash, is_complete, gibberish, keys, places, vectors)
            )

    def run(self, count_chunks: Callable[[int], None]) -> None:
        """Embed what is waiting, and save what was done even if this ends with an error."""
        if self._is_current and not self.waiting:
            return
        gibberish = self._endpoint.embed(_GIBBERISH, self._size)
        keys, saved = list(self.waiting), time.monotonic()
        try:
            for start in range(0, len(keys), _CHUNKS_A_STEP):
                step = keys[start : start + _CHUNKS_A_STEP]
                vectors = self._endpoint.embed([self.waiting[key] for key in step], gibberish.shape[1])
                self._vectors.update(zip(step, vectors, strict=True))
                count_chunks(len(step))
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self._save(gibberish)
                    saved = time.monotonic()
        finally:
            self._save(gibberish)
