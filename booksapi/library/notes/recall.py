"""Finding notes with the matcher that finds text in books."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from booksapi.library.cache import Cache
from booksapi.notes.note import Note, name_key
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.query import Query, Term
from booksapi.search.rank.relevance import Scores
from booksapi.search.suggest.keywords import keywords
from booksapi.text.characters import PARAGRAPH_BREAK
from booksapi.text.common_words import ENGLISH
from booksapi.text.normal_form import one_line

# Notes are searched in groups, so that a change to one rebuilds only its group's block.
_GROUP_NOTES = 400
_IS_NAME, _IN_NAME = 20.0, 6.0


class Recalled(NamedTuple):
    notes: list[Note]
    is_partial: bool  # no note has every term


def _searched_text(note: Note) -> str:
    """Its names are the first paragraph."""
    return one_line(" / ".join(note.names.values())) + PARAGRAPH_BREAK + one_line(f"{note.path} {note.content}")


class _NotesBlock(Block):
    def __init__(self, notes: Sequence[Note], language: str) -> None:
        super().__init__(enumerate(map(_searched_text, notes)), language)
        self.versions = _versions(notes)


def _versions(notes: Sequence[Note]) -> list[tuple[str, str]]:
    return [(note.path, note.revision) for note in notes]


def _block_of(group: Sequence[Note], number: int, language: str, blocks: Cache[Block]) -> Block:
    """It takes the place of the group's last block, so that a run of writes does not push books out of the cache."""
    versions = _versions(group)
    return blocks.load(
        ("notes", group[0].book, number, language),
        lambda: _NotesBlock(group, language),
        is_fresh=lambda block: isinstance(block, _NotesBlock) and block.versions == versions,
    )


class _Shelved:
    """Notes as the chapters of blocks."""

    def __init__(self, books: Sequence[tuple[str, Sequence[Note]]], blocks: Cache[Block]) -> None:
        self.notes: list[Note] = []
        stretches = []
        for language, notes in books:
            count = 1 << (len(notes) // _GROUP_NOTES).bit_length()
            groups: defaultdict[int, list[Note]] = defaultdict(list)
            for note in sorted(notes, key=lambda note: note.path):
                groups[zlib.crc32(note.path.encode()) % count].append(note)
            for number, group in groups.items():
                stretches.append(Stretch.of(_block_of(group, number, language, blocks)))
                self.notes += group
        self.scope = Scope(stretches, Deadline())

    def scores(self, term: Term) -> Scores:
        """For each note; zero where it lacks the term."""
        scores = np.zeros(len(self.notes))
        for pattern in term.patterns:
            in_text, in_names = [], []
            for stretch, spans in zip(self.scope.stretches, self.scope.occurrences(pattern), strict=True):
                block, size = stretch.block, len(stretch.block.chapter_numbers)
                chapters = block.chapters_at(spans.starts)
                is_first = block.paragraph_starts[block.paragraphs_at(spans.starts)] == block.chapter_starts[chapters]
                in_text.append(np.bincount(chapters, minlength=size))
                in_names.append(np.bincount(chapters[is_first], minlength=size))
            counts, named = np.concatenate(in_text), np.concatenate(in_names) > 0
            own = counts / (counts + 1.5) + _IN_NAME * named
            key = name_key(pattern.text)
            own[[at for at in np.flatnonzero(named).tolist() if key in self.notes[at].names]] += _IS_NAME
            scores = np.maximum(scores, own * np.log(2 + len(counts) / (1 + np.count_nonzero(counts))))
        return scores

    def loosened(self, query: Query) -> Iterator[Term]:
        for term in query.wanted:
            if any(map(self.scope.count, term.patterns)):
                yield from [term] * (str(term).lower() not in ENGLISH)
            else:
                nothing = Scope([], self.scope.deadline)
                yield from (
                    Term((word,)) for pattern in term.patterns for word in keywords(self.scope, nothing, pattern)
                )


def _ranked(notes: Sequence[Note], scores: Sequence[float]) -> list[Note]:
    order = sorted(
        zip(notes, scores, strict=True), key=lambda pair: (pair[0].is_cold, -pair[1], -pair[0].modified, pair[0].path)
    )
    return [note for note, _ in order]


def recall(
    books: Sequence[tuple[str, Sequence[Note]]], query: Query | None, admitted: set[Note], blocks: Cache[Block]
) -> Recalled:
    """`books` are each one's language and notes. Without a query, the latest notes come first."""
    if query is None or not admitted:
        return Recalled(_ranked(list(admitted), [0] * len(admitted)), is_partial=False)
    shelved = _Shelved(books, blocks)
    allowed = np.array([note in admitted for note in shelved.notes])
    for term in query.terms[len(query.wanted) :]:
        allowed &= shelved.scores(term) == 0
    scores = np.array([shelved.scores(term) for term in query.wanted])
    fitting = allowed & scores.all(axis=0)
    if is_partial := not fitting.any():
        scores = np.array(
            [np.zeros(len(allowed)), *(shelved.scores(term) for term in list(shelved.loosened(query))[:32])]
        )
        fitting = allowed & scores.any(axis=0)
    places = np.flatnonzero(fitting)
    notes = _ranked([shelved.notes[at] for at in places.tolist()], scores.sum(axis=0)[places].tolist())
    return Recalled(notes, is_partial and bool(notes))
