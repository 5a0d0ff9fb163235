"""How near a question is in meaning to the chunks of those selected books that have been embedded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.errors import listed
from booksapi.files import file_errors
from booksapi.library.meaning.endpoint import Endpoint, EndpointFailure
from booksapi.library.selection import SelectedBook
from booksapi.model import Ref
from booksapi.settings import Settings
from booksapi.storage.folder.embeddings import Embeddings
from booksapi.storage.folder.shelf import Shelf


class NearChunk(NamedTuple):
    book: SelectedBook
    ref: Ref  # of its main paragraph
    middle: int  # an offset in that
    paragraphs: range
    likeness: float


class _Compared(NamedTuple):
    """The chunks of a book's selected chapters."""

    places: NDArray[np.int32]
    cosines: NDArray[np.float32]
    noise: float  # the question's cosine with the nearest gibberish


def _compared(book: SelectedBook, embeddings: Embeddings, question: NDArray[np.float32]) -> _Compared:
    selected = slice(*embeddings.places[:, 0].searchsorted([book.chapters.start, book.chapters.stop]))
    noise = float((embeddings.gibberish @ question).max())
    return _Compared(embeddings.places[selected], embeddings.vectors[selected] @ question, noise)


class Likeness:
    """Likeness is scaled so that the middling chunk has 0 and the nearest 1, whatever the model."""

    def __init__(self, settings: Settings, shelf: Shelf, books: Sequence[SelectedBook], question: str) -> None:
        """Nothing is sent to the endpoint unless one of the books has embeddings to compare."""
        with file_errors():
            kept = {book: embeddings for book in books if (embeddings := shelf.embeddings(book.id).read())}
        usable = {
            book: embeddings
            for book, embeddings in kept.items()
            if (embeddings.model, embeddings.text_hash) == (settings.embedding_model, book.info.text_hash)
        }
        self.notice: str | None = None
        if behind := [book.id for book in kept if book not in usable or not usable[book].is_complete]:
            self.notice = (
                f"Not all of {listed(behind)} was compared by meaning: the user can run `booksapi embed` again."
            )
        self._books: dict[SelectedBook, _Compared] = {}
        try:
            self._compare(settings, usable, question)
        except EndpointFailure as error:
            self.notice = f"These were found by their words alone. {error.detail}"

    def _compare(self, settings: Settings, usable: dict[SelectedBook, Embeddings], question: str) -> None:
        if not usable:
            return
        size = next(iter(usable.values())).vectors.shape[1]
        (vector,) = Endpoint(settings).embed([question], size)
        compared = {
            book: _compared(book, each, vector) for book, each in usable.items() if each.vectors.shape[1] == size
        }
        self._books = {book: each for book, each in compared.items() if len(each.cosines)}
        if self._books:
            cosines = np.concatenate([each.cosines for each in self._books.values()])
            self._middling, self._nearest = np.quantile(cosines, [0.5, 1], method="lower").tolist()

    def _scaled(self, cosine: float) -> float:
        spread = self._nearest - self._middling
        return max(0, cosine - self._middling) / spread if spread else float(cosine >= self._nearest)

    def of(self, book: SelectedBook, ref: Ref) -> float | None:
        """Give a paragraph's likeness, unless it has not been embedded."""
        if book not in self._books:
            return None
        places, cosines, _ = self._books[book]
        chapter = slice(*places[:, 0].searchsorted([ref.chapter, ref.chapter + 1]))
        covers = (places[chapter, 1] <= ref.paragraph) & (ref.paragraph <= places[chapter, 2])
        return self._scaled(float(cosines[chapter][covers].max())) if covers.any() else None

    def nearest(self) -> Iterator[NearChunk]:
        """Yield the chunks that are nearer than gibberish is, the nearest first."""
        books = list(self._books.items())
        if not books:
            return
        cosines = np.concatenate([np.where(each.cosines > each.noise, each.cosines, np.nan) for _, each in books])
        firsts = np.cumsum([0, *(len(each.cosines) for _, each in books)])
        near = np.flatnonzero(~np.isnan(cosines))
        for index in near[np.argsort(-cosines[near], kind="stable")]:
            place = int(firsts.searchsorted(index, "right")) - 1
            book, compared = books[place]
            chapter, first, last, main, middle = compared.places[index - firsts[place]].tolist()
            likeness = self._scaled(float(cosines[index]))
            yield NearChunk(book, Ref(chapter, main), middle, range(first, last + 1), likeness)
