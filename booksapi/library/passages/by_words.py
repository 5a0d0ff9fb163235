"""The paragraphs of a selection whose words fit a question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from booksapi.library.catalog import Catalog
from booksapi.library.selection import SelectedBook
from booksapi.model import Ref
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Stretch
from booksapi.search.match.omnibus import Omnibus
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.passages.corpus import Corpus, TitledText
from booksapi.search.passages.question import Question
from booksapi.search.passages.ranking import Ranking

FoundBy = Literal["words", "meaning"]


class Candidate(NamedTuple):
    """A paragraph that may be given."""

    book: SelectedBook
    ref: Ref
    middle: int  # the offset in it of what fits best
    score: float
    found_by: FoundBy


class _Source(NamedTuple):
    """One text of the corpus, and the books that it is of."""

    text: TitledText
    books: Sequence[SelectedBook]
    omnibus: Omnibus | None = None

    def place_of(self, position: int) -> tuple[SelectedBook, Ref]:
        if self.omnibus is None:
            return self.books[0], self.text.text.block.ref_at(position)
        member = int(self.omnibus.bounds.searchsorted(position, "right")) - 1
        return self.books[member], self.omnibus.text_of(member).block.ref_at(position)


def _sources(catalog: Catalog, books: Sequence[SelectedBook], deadline: Deadline) -> Iterator[_Source]:
    """Yield each omnibus whose members are all selected, and then the texts of the other books."""
    memberships = catalog.memberships(books) if len(books) > 1 else {}
    members: defaultdict[Omnibus, dict[int, SelectedBook]] = defaultdict(dict)
    for book, (omnibus, member) in memberships.items():
        members[omnibus][member] = book
    bound = set[SelectedBook]()
    for omnibus, selected in members.items():
        if len(selected) == omnibus.member_count:
            bound.update(selected.values())
            text = TitledText(Stretch.of(omnibus.text), Stretch.of(omnibus.titles))
            yield _Source(text, [selected[member] for member in sorted(selected)], omnibus)
    for book in books:
        if book not in bound:
            deadline.check()
            titles = next(iter(book.titles().stretches), None)
            yield from (_Source(TitledText(stretch, titles), [book]) for stretch in book.text(deadline).stretches)


class WordSearch:
    """Ranks the paragraphs of some books for a question. All statistics are of those books' selected chapters."""

    def __init__(
        self,
        catalog: Catalog,
        books: Sequence[SelectedBook],
        question: Question,
        speaker_filter: SpeakerFilter | None,
        deadline: Deadline,
    ) -> None:
        self._question, self._speaker_filter = question, speaker_filter
        self._sources = list(_sources(catalog, books, deadline))
        self.corpus = Corpus([source.text for source in self._sources], deadline) if self._sources else None

    def missing(self) -> list[str]:
        """List the question's words that the books lack."""
        return self._question.lacking(self.corpus.has if self.corpus else lambda _: False)

    def best(self, most: int) -> list[Candidate]:
        if self.corpus is None:
            return []
        admits = partial(self.corpus.spoken, self._speaker_filter) if self._speaker_filter else None
        ranked = Ranking(self.corpus, self._question, admits).best()
        candidates = []
        for paragraph, score, middle in zip(*(column[:most].tolist() for column in ranked), strict=True):
            index, position = self.corpus.locate(paragraph)
            candidates.append(Candidate(*self._sources[index].place_of(position), middle, score, "words"))
        return candidates
