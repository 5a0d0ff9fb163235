"""Where a pattern occurs, and in which forms."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.spans import NOWHERE, Positions, Spans
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.query import Pattern, Piece
from booksapi.text.characters import SPACE, kind_table

_COMPARED_CHARS = 40
_FORMS_COUNTED = 30


def _find_piece(stretch: Stretch, piece: Piece, exact: bool) -> Spans:
    block = stretch.block
    spans = (
        block.find_characters(piece.text, exact) if piece.form == "characters" else block.vocabulary.find(piece, exact)
    )
    return spans.only(stretch.inside(spans.starts))


def _past_spaces(block: Block, positions: Positions) -> Positions:
    positions = positions.copy()
    moving = np.arange(len(positions))
    while len(moving := moving[kind_table()[block.codes[positions[moving]]] == SPACE]):
        positions[moving] += 1
    return positions


def _find_pattern(stretch: Stretch, pattern: Pattern, deadline: Deadline) -> Spans:
    deadline.check()
    found = _find_piece(stretch, pattern.pieces[0], pattern.exact)
    for piece in pattern.pieces[1:]:
        deadline.check()
        if not found.size or not (following := _find_piece(stretch, piece, pattern.exact)).size:
            return NOWHERE
        expected = found.ends if piece.space_before == "none" else _past_spaces(stretch.block, found.ends)
        nearest = following.starts.searchsorted(expected).clip(max=following.size - 1)
        adjoins = following.starts[nearest] == expected
        if piece.space_before == "needed":
            adjoins &= expected > found.ends
        found = Spans(found.starts[adjoins], following.ends[nearest[adjoins]])
    return found


class Scope:
    """The text that one call may look at. All that the call reports comes from here, which is the spoiler guard."""

    def __init__(
        self, stretches: Iterable[Stretch], deadline: Deadline, speaker_filter: SpeakerFilter | None = None
    ) -> None:
        self.stretches = [stretch for stretch in stretches if stretch.start < stretch.end]
        self.deadline, self.speaker_filter = deadline, speaker_filter
        self._found: dict[tuple[tuple[Piece, ...], bool], list[Spans]] = {}

    @property
    def chars(self) -> int:
        return sum(stretch.end - stretch.start for stretch in self.stretches)

    def occurrences(self, pattern: Pattern) -> list[Spans]:
        """For each stretch."""
        key = (pattern.pieces, pattern.exact)
        if key not in self._found:
            self._found[key] = [_find_pattern(stretch, pattern, self.deadline) for stretch in self.stretches]
        return self._found[key]

    def count(self, pattern: Pattern) -> int:
        return sum(spans.size for spans in self.occurrences(pattern))


def count_forms(block: Block, spans: Spans, keep_case: bool = False) -> Counter[str]:
    """How often the text is written each way, for the commonest ways."""
    if not spans.size:
        return Counter()
    lengths = spans.ends - spans.starts
    shortest, longest = int(lengths.min()), int(lengths.max())
    prints = block.codes.take(spans.starts).astype(np.uint64)
    for offset in range(1, min(longest, _COMPARED_CHARS)):
        codes = block.codes.take(spans.starts + offset, mode="clip")
        prints *= np.uint64(0x9E3779B97F4A7C15)
        prints += codes if offset < shortest else codes * (lengths > offset)
    if (prints == prints[0]).all():
        tallies = [(0, spans.size)]
    else:
        distinct, counts = np.unique(prints, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_FORMS_COUNTED]
        tallies = [(int((prints == distinct[n]).argmax()), int(counts[n])) for n in commonest]
    forms: Counter[str] = Counter()
    for example, tally in tallies:
        form = " ".join(block.text(spans.starts[example], spans.ends[example]).split())
        forms[form if keep_case else form.lower()] += tally
    return forms
