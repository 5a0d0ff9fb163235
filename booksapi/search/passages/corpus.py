"""The texts in which passages are sought, laid end to end so that all are scored in one pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import end_to_end
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.query import Pattern
from booksapi.text.languages import unit_of

Places = NDArray[np.int64]  # positions in a whole corpus
Indices = NDArray[np.intp]


class TitledText(NamedTuple):
    """Some chapters, and their titles under the same numbers."""

    text: Stretch
    titles: Stretch | None = None


def _starts_in(starts: NDArray[np.int32], stretch: Stretch) -> slice:
    """Find which of a block's paragraphs or chapters are in a stretch. One more says where the last ends."""
    first, last = starts.searchsorted(np.array([stretch.start, stretch.end], dtype=np.int32)).tolist()
    return slice(first, last + 1)


class Corpus:
    """Paragraphs and chapters are numbered through all the texts. Each text ends with an empty one of both."""

    def __init__(self, texts: Sequence[TitledText], deadline: Deadline) -> None:
        self.texts = texts
        stretches = [each.text for each in texts]
        self.scope = Scope(stretches, deadline)
        self._titles = [Scope([each.titles] if each.titles else [], deadline) for each in texts]
        self.offsets = np.cumsum([0, *(len(stretch.block.codes) + 1 for stretch in stretches[:-1])])
        self._paragraphs = [_starts_in(stretch.block.paragraph_starts, stretch) for stretch in stretches]
        self._chapters = [_starts_in(stretch.block.chapter_starts, stretch) for stretch in stretches]
        paragraphs = [each.block.paragraph_starts[at] for each, at in zip(stretches, self._paragraphs, strict=True)]
        chapters = [each.block.chapter_starts[at] for each, at in zip(stretches, self._chapters, strict=True)]
        self.paragraph_starts, self.chapter_starts = (
            end_to_end(paragraphs, self.offsets),
            end_to_end(chapters, self.offsets),
        )
        self._first_paragraphs = np.cumsum([0, *map(len, paragraphs[:-1])])
        self._first_chapters = np.cumsum([0, *map(len, chapters[:-1])])
        self._units = np.array([unit_of(stretch.block.language) for stretch in stretches])
        self.paragraph_count = len(self.paragraph_starts) - len(texts)
        self.chapter_count = len(self.chapter_starts) - len(texts)
        self.length = sum(stretch.chars / unit_of(stretch.block.language) for stretch in stretches)  # in units

    def texts_at(self, places: Places) -> Indices:
        return self.offsets.searchsorted(places, "right") - 1

    def units_at(self, places: Places) -> NDArray[np.int64]:
        """Say how many characters at each place tell about as much as one of Chinese."""
        return self._units[self.texts_at(places)]

    def places_of(self, pattern: Pattern) -> Places:
        return end_to_end([spans.starts for spans in self.scope.occurrences(pattern)], self.offsets)

    def paragraphs_of(self, pattern: Pattern) -> Places:
        """Give the paragraph of each of a pattern's occurrences."""
        by_text = [stretch.block.paragraphs_at(spans.starts) for stretch, spans in self.scope.by_stretch(pattern)]
        return end_to_end(by_text, self._first_paragraphs - [each.start for each in self._paragraphs])

    def chapters_of(self, paragraphs: Indices) -> Indices:
        return self.chapter_starts.searchsorted(self.paragraph_starts[paragraphs], "right") - 1

    def chapters_titled(self, pattern: Pattern) -> list[int]:
        """List the chapters that have text, and the pattern in their title."""
        chapters: list[int] = []
        for index, titles in enumerate(self._titles):
            if titled := titles.chapters_with(pattern):
                ours = self._chapters[index]
                numbers = self.texts[index].text.block.chapter_numbers[ours.start : ours.stop - 1]
                chapters += (self._first_chapters[index] + np.isin(numbers, titled).nonzero()[0]).tolist()
        return chapters

    def has(self, pattern: Pattern) -> bool:
        return bool(self.scope.count(pattern)) or any(titles.count(pattern) for titles in self._titles)

    def spoken(self, speaker_filter: SpeakerFilter, paragraphs: Indices) -> NDArray[np.bool_]:
        """Mark those of the paragraphs that pass a filter on speakers and dates."""
        marks = np.zeros(len(paragraphs), dtype=bool)
        texts = self._first_paragraphs.searchsorted(paragraphs, "right") - 1
        for index, (stretch, _) in enumerate(self.texts):
            if speakers := stretch.block.speakers:
                in_block = paragraphs[texts == index] - self._first_paragraphs[index] + self._paragraphs[index].start
                marks[texts == index] = speaker_filter.admits(speakers, in_block)
        return marks

    def locate(self, paragraph: int) -> tuple[int, int]:
        """Give the index of a paragraph's text, and the position in that text's block at which it starts."""
        index = int(self._first_paragraphs.searchsorted(paragraph, "right")) - 1
        return index, int(self.paragraph_starts[paragraph] - self.offsets[index])
