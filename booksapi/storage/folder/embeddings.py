"""A book's embeddings. They are in the library folder, since making them again may take hours or cost money."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.storage.array_files import read_arrays, write_arrays


class Embeddings(NamedTuple):
    """The chunks of one text that one model has embedded, in reading order."""

    model: str
    text_hash: str
    is_complete: bool
    gibberish: NDArray[np.float32]  # the vectors of some texts that mean nothing
    keys: NDArray[np.uint64]
    places: NDArray[np.int32]  # a row for each: its chapter; its first, last and main paragraphs; an offset in that
    vectors: NDArray[np.float32]


class EmbeddingFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Embeddings | None:
        """Open the file. A damaged one counts as none."""
        with suppress(FileNotFoundError, ValueError):
            (arrays,) = read_arrays(self._path)
            model, text_hash, is_complete = json.loads(arrays["about"].tobytes())
            places, vectors = (arrays[name].reshape(len(arrays["keys"]), -1) for name in ("places", "vectors"))
            gibberish = arrays["gibberish"].reshape(-1, vectors.shape[1])
            return Embeddings(model, text_hash, is_complete, gibberish, arrays["keys"], places, vectors)
        return None

    def write(self, embeddings: Embeddings) -> None:
        about = json.dumps([embeddings.model, embeddings.text_hash, embeddings.is_complete]).encode()
        arrays = {name: getattr(embeddings, name).ravel() for name in ("gibberish", "keys", "places", "vectors")}
        write_arrays(self._path, [{"about": np.frombuffer(about, np.uint8), **arrays}])

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)
