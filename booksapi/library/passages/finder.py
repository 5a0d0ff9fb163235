"""The one path of a question: rank paragraphs by words and perhaps by meaning, and make a passage of each."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from booksapi.library.catalog import Catalog
from booksapi.library.meaning.likeness import Likeness, NearChunk
from booksapi.library.passages.blend import blended
from booksapi.library.passages.by_words import Candidate, FoundBy, WordSearch
from booksapi.library.selection import SelectedBook
from booksapi.model import Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.passages.keywords import keywords_of
from booksapi.search.passages.question import Question
from booksapi.search.passages.texts import PassageText, passage_text
from booksapi.text.languages import unit_of

_CANDIDATES = 150
# In units: a passage's even share of `max_chars` is raised or lowered to these.
_LEAST_ROOM, _MOST_ROOM = 100, 1000


class RankedPassage(NamedTuple):
    book: SelectedBook
    ref: Ref  # of the paragraph that fits best
    shown_text: PassageText
    found_by: FoundBy


class PassageFinder:
    """Answers one question from some books."""

    def __init__(
        self,
        catalog: Catalog,
        books: Sequence[SelectedBook],
        question: str,
        speaker_filter: SpeakerFilter | None,
        deadline: Deadline,
    ) -> None:
        self._catalog, self._speaker_filter, self._deadline = catalog, speaker_filter, deadline
        self.books, self._question = books, Question(question)
        self._words = WordSearch(catalog, books, self._question, speaker_filter, deadline)
        self._by_words = self._words.best(_CANDIDATES)
        self._blocks: dict[SelectedBook, list[Block]] = {}

    @cached_property
    def missing(self) -> list[str]:
        """The question's words that the books lack."""
        return self._words.missing()

    def _block_with(self, book: SelectedBook, ref: Ref) -> Block:
        if book not in self._blocks:  # after the wait for an endpoint, the call's own time may be up
            self._blocks[book] = [stretch.block for stretch in book.text(Deadline()).stretches]
        return next(block for block in self._blocks[book] if block.paragraphs_of(ref.chapter))

    def _admits(self, chunk: NearChunk) -> bool:
        if not self._speaker_filter:
            return True
        block = self._block_with(chunk.book, chunk.ref)
        paragraph = np.array([block.paragraphs_of(chunk.ref.chapter)[chunk.ref.paragraph - 1]])
        return bool(block.speakers and self._speaker_filter.admits(block.speakers, paragraph)[0])

    def _text_of(self, candidate: Candidate, room: int, others: Sequence[Candidate] = ()) -> PassageText:
        book, ref, middle, *_ = candidate
        refs = {other.ref for other in others if other.book is book}
        return passage_text(self._block_with(book, ref), ref, middle, room, refs)

    def passages(self, limit: int, max_chars: int, likeness: Likeness | None = None) -> list[RankedPassage]:
        """Give the best passages that fit, but none that an earlier one holds or repeats."""
        candidates = self._by_words
        if likeness:
            candidates = blended(candidates, likeness, limit, self._admits, lacks_words=bool(self.missing))
        passages: list[RankedPassage] = []
        shown, texts, left = set[tuple[SelectedBook, Ref]](), set[str](), max_chars
        for candidate in candidates:
            unit = unit_of(candidate.book.language)
            room = min(max(left // (limit - len(passages)), _LEAST_ROOM * unit), _MOST_ROOM * unit, left)
            if passages and room < _LEAST_ROOM * unit // 2:
                break
            if (candidate.book, candidate.ref) in shown:
                continue
            shown_text = self._text_of(candidate, room, candidates[:limit])
            if shown_text.text not in texts:
                passages.append(RankedPassage(candidate.book, candidate.ref, shown_text, candidate.found_by))
                shown.update((candidate.book, ref) for ref in shown_text.needed)
                texts.add(shown_text.text)
                left -= len(shown_text.text)
            if len(passages) == limit:
                break
        self._catalog.read_outlines(passage.book.info for passage in passages)
        return passages

    def keywords(self) -> dict[str, int]:
        """Give the question's words that the best paragraph has, each with its count in the books."""
        if not (self._by_words and self._words.corpus):
            return {}
        book, ref, *_ = best = self._by_words[0]
        lines = self._text_of(best, _MOST_ROOM * unit_of(book.language)).lines
        text = next(line.text for line in lines if line.ref == ref)
        return keywords_of(self._question, text, book.language, self._words.corpus.scope)
