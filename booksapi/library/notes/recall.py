"""Finding notes with the matcher that finds text in books."""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.library.cache import Cache
from booksapi.notes.note import Note
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch, block_arrays
from booksapi.search.match.scope import Scope
from booksapi.search.passages.corpus import Corpus, Indices, TitledText
from booksapi.search.passages.question import Question
from booksapi.search.passages.ranking import Ranking
from booksapi.search.query import MAX_QUERY_CHARS, Pattern, Query, Term
from booksapi.search.rank.relevance import Scores
from booksapi.text.characters import PARAGRAPH_BREAK
from booksapi.text.labels import name_key
from booksapi.text.normal_form import one_line

# Notes are searched in blocks of about this many, so that a change to one rebuilds only its block.
_NOTES_A_BLOCK = 400
# What a term scores for being one of a note's names, and for being in one. In the text it scores at most 1.
_IS_NAME, _IN_NAME = 20.0, 6.0
_OCCURRENCES_FOR_HALF = 1.5
# What Markdown puts between the words of a phrase: emphasis, code, highlights, and a link's brackets and target.
_MARKS = re.compile(
    r"[*`]+|~~|==|(?<!\w)_+|_+(?!\w)|\[\[[^\]|\n]{0,200}\||\]\([^)\n]{0,500}\)|[\[\]]|^ *>+", re.MULTILINE
)


class NoteGroup(NamedTuple):
    """The notes of one book that its spoiler guard leaves."""

    language: str
    notes: Sequence[Note]
    is_guarded: bool  # then its blocks are cached apart, so that they and the whole ones do not replace each other


class Recalled(NamedTuple):
    notes: list[Note]
    is_partial: bool  # no note has every term
    others: list[Note]  # those that were admitted and do not match


def _searched_text(note: Note) -> str:
    """Make a chapter of a note, with its names as the first paragraph. What has marks is there again without them."""
    paragraphs = [" / ".join(note.names.values()), f"{note.path} {note.content}"]
    paragraphs += [plain for each in note.content.split("\n\n") if (plain := _MARKS.sub("", each)) != each]
    return PARAGRAPH_BREAK.join(map(one_line, paragraphs))


def _versions(notes: Sequence[Note]) -> list[tuple[str, str]]:
    return [(note.path, note.revision) for note in notes]


class _NotesBlock(Block):
    def __init__(self, notes: Sequence[Note], language: str) -> None:
        super().__init__(block_arrays(enumerate(map(_searched_text, notes)), language), language)
        self.versions = _versions(notes)


def _block_of(notes: Sequence[Note], number: int, group: NoteGroup, blocks: Cache[Block]) -> Block:
    """Load the notes' block in place of its last version, so that a run of writes does not fill the cache."""
    versions = _versions(notes)
    return blocks.load(
        ("notes", notes[0].book, number, group.language, group.is_guarded),
        lambda: _NotesBlock(notes, group.language),
        is_fresh=lambda block: isinstance(block, _NotesBlock) and block.versions == versions,
    )


class _SearchedNotes:
    """Notes as the chapters of blocks. Every array here has an item for each of `notes`."""

    def __init__(self, groups: Sequence[NoteGroup], blocks: Cache[Block]) -> None:
        self.notes: list[Note] = []
        stretches = []
        for group in groups:
            block_count = 1 << (len(group.notes) // _NOTES_A_BLOCK).bit_length()
            by_block: defaultdict[int, list[Note]] = defaultdict(list)
            for note in sorted(group.notes, key=lambda note: note.path):
                by_block[zlib.crc32(note.path.encode()) % block_count].append(note)
            for number, members in by_block.items():
                stretches.append(Stretch.of(_block_of(members, number, group, blocks)))
                self.notes += members
        self._scope = Scope(stretches, Deadline())

    def _occurrences(self, pattern: Pattern) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return how often each note has the pattern, and whether one of its names does."""
        in_text, in_names = [], []
        for stretch, spans in zip(self._scope.stretches, self._scope.occurrences(pattern), strict=True):
            block, size = stretch.block, len(stretch.block.chapter_numbers)
            chapters = block.chapters_at(spans.starts)
            is_first = block.paragraph_starts[block.paragraphs_at(spans.starts)] == block.chapter_starts[chapters]
            in_text.append(np.bincount(chapters, minlength=size))
            in_names.append(np.bincount(chapters[is_first], minlength=size))
        return np.concatenate(in_text), np.concatenate(in_names) > 0

    def scores(self, term: Term) -> Scores:
        """Score each note for the term, by the best of its alternatives. A note that lacks it scores zero."""
        best = np.zeros(len(self.notes))
        for pattern in term.patterns:
            counts, is_in_a_name = self._occurrences(pattern)
            scores = counts / (counts + _OCCURRENCES_FOR_HALF) + np.where(is_in_a_name, _IN_NAME, 0)
            key = name_key(pattern.text)
            scores[[at for at in np.flatnonzero(is_in_a_name).tolist() if key in self.notes[at].names]] += _IS_NAME
            rarity = np.log(2 + len(counts) / (1 + np.count_nonzero(counts)))
            best = np.maximum(best, scores * rarity)
        return best

    def closeness(self, question: str, allowed: NDArray[np.bool_]) -> Scores:
        """Score each note as passages are scored, by its best paragraph. One that does not fit scores zero."""
        corpus = Corpus(list(map(TitledText, self._scope.stretches)), self._scope.deadline)

        def notes_of(paragraphs: Indices) -> Indices:
            # Each text of a corpus ends with an empty chapter, which is no note.
            return corpus.chapters_of(paragraphs) - corpus.texts_at(corpus.paragraph_starts[paragraphs])

        ranked = Ranking(corpus, Question(question), lambda paragraphs: allowed[notes_of(paragraphs)]).best()
        scores = np.zeros(len(self.notes))
        np.maximum.at(scores, notes_of(ranked.paragraphs), ranked.scores)
        return scores


def _ranked(scores: dict[Note, float]) -> list[Note]:
    return sorted(scores, key=lambda note: (note.is_cold, -scores[note], -note.modified, note.path))


def _scoring(notes: Sequence[Note], scores: Scores) -> list[Note]:
    """Rank those of the notes that score at all."""
    return _ranked({notes[at]: float(scores[at]) for at in np.flatnonzero(scores).tolist()})


def closest_to(text: str, group: NoteGroup, admitted: Collection[Note], blocks: Cache[Block]) -> list[Note]:
    """Rank the admitted notes that share words with any text."""
    searched = _SearchedNotes([group], blocks)
    allowed = np.array([note in admitted for note in searched.notes])
    return _scoring(searched.notes, searched.closeness(text[:MAX_QUERY_CHARS], allowed))


def recall(groups: Sequence[NoteGroup], query: Query | None, admitted: set[Note], blocks: Cache[Block]) -> Recalled:
    """Rank the admitted notes that have every term, or else those that fit best. Without a query, all match."""
    if query is None or not admitted:
        return Recalled(_ranked(dict.fromkeys(admitted, 0)), is_partial=False, others=[])
    searched = _SearchedNotes(groups, blocks)
    allowed = np.array([note in admitted for note in searched.notes])
    for term in query.terms[len(query.wanted) :]:
        allowed &= searched.scores(term) == 0
    scores = np.array([searched.scores(term) for term in query.wanted])
    totals = np.where(allowed & scores.all(axis=0), scores.sum(axis=0), 0)
    if is_partial := not totals.any():
        totals = searched.closeness(query.in_plain_words, allowed)
    notes = _scoring(searched.notes, totals)
    return Recalled(notes, is_partial and bool(notes), list(admitted.difference(notes)))
