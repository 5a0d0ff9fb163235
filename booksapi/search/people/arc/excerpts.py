"""The few sentences round each mention of a subject, from which an arc is chosen."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from booksapi.search.match.block import Block
from booksapi.search.match.spans import Spans
from booksapi.search.people.arc.life_words import life_words_in, takes_back
from booksapi.search.rank.windows import offset_if_long
from booksapi.text.characters import PARAGRAPH_BREAK, fold
from booksapi.text.sentences import cut_near, sentence_ends

# Lengths are in units: a character of Chinese, or the three letters of English that say about as much.
_LONGEST_SENTENCE = 90
# A sentence this short says little alone, and the next is added if both fit the second length.
_SHORT_SENTENCE, _LONGEST_PAIR = 40, 100
_LONGEST_RETRACTION = 60
# Mentions further apart than this are read as separate pieces of text.
_READ_ROUND = 200
_SENTENCES_AFTER = 3
# A gap of no more characters than this costs less to show than a second address does.
_LONGEST_BRIDGE = 12


@dataclass(eq=False)
class Excerpt:
    """A sentence that mentions the subject, with the next where that completes it or takes it back."""

    block: Block
    stretch: int  # its index in the scope, which may have one block twice
    chapter: int
    start: int
    end: int
    written: str
    folded: str
    mentions: list[tuple[int, int]]  # as offsets in the excerpt
    is_taken_back: bool = False
    has_every_term: bool = True

    @property
    def place(self) -> tuple[int, int]:
        """A key that sorts excerpts into reading order."""
        return self.stretch, self.start

    @property
    def chapter_key(self) -> tuple[int, int]:
        """A key that tells its chapter from those of the same number in other books."""
        return self.stretch, self.chapter

    @property
    def paragraphs(self) -> int:
        return 1 + self.written.count(PARAGRAPH_BREAK)

    @cached_property
    def is_in_a_long_paragraph(self) -> bool:
        return offset_if_long(self.block, self.start) is not None

    def gap_to(self, later: "Excerpt") -> int | None:
        """Count the characters up to a later excerpt, if the two are shown as one. An overlap counts as negative."""
        gap = later.start - self.end
        if later.stretch != self.stretch or gap > _LONGEST_BRIDGE:
            return None
        if self.block.paragraph_bounds(self.end - 1)[1] <= later.start:
            return None
        return max(gap, later.start - later.end)


class _Text(NamedTuple):
    """A piece of one chapter, folded and cut into sentences."""

    folded: str
    bounds: list[int]  # where each sentence starts, and where the last ends
    unit: int

    def sentence(self, number: int) -> str:
        return self.folded[self.bounds[number] : self.bounds[number + 1]] if number + 1 < len(self.bounds) else ""

    def cut(self, start: int, end: int, ideal: int) -> int:
        """Find a pause near the ideal offset."""
        return start + cut_near(self.folded[start:end], 1, end - start, ideal - start)


def _clipped(text: _Text, start: int, end: int, mention: tuple[int, int]) -> tuple[int, int]:
    """Cut a long sentence down to the clauses round the mention. What follows a name tells more than what precedes."""
    longest = _LONGEST_SENTENCE * text.unit
    if end - start <= longest:
        return start, end
    ideal_start = min(mention[0] - longest // 4, end - longest)
    if ideal_start > start:
        start = text.cut(max(start, ideal_start - longest // 4), mention[0], ideal_start)
    if end - start > longest + longest // 4 and mention[1] < start + longest:
        end = text.cut(max(mention[1], start + longest // 2), start + longest + longest // 4, start + longest)
    return start, max(end, mention[1])


def _continuation(text: _Text, sentence: int, length: int) -> tuple[int, bool]:
    """Say how much of the next sentence belongs with one of this length, and whether that takes it back."""
    following = text.sentence(sentence + 1)
    is_unspaced = text.unit == 1
    if takes_back(following) and any(life_words_in(text.sentence(sentence), is_unspaced)):
        longest = _LONGEST_RETRACTION * text.unit
        if len(following) <= longest + longest // 2:
            return len(following), True
        return cut_near(following, longest // 2, longest + longest // 2, longest), True
    if length + len(following) > _LONGEST_PAIR * text.unit:
        return 0, False
    is_wanted = length <= _SHORT_SENTENCE * text.unit or any(life_words_in(following, is_unspaced))
    return (len(following) if is_wanted else 0), False


def _excerpts_of_piece(
    block: Block, stretch: int, start: int, end: int, mentions: list[tuple[int, int]], unit: int
) -> Iterator[Excerpt]:
    written = block.text(start, end)
    text = _Text(fold(written), sorted({0, *sentence_ends(written), len(written)}), unit)
    mentions = [(first - start, last - start) for first, last in mentions]
    chapter, taken = block.ref_at(mentions[0][0] + start).chapter, 0
    while taken < len(mentions):
        mention = mentions[taken]
        sentence = bisect_right(text.bounds, mention[0]) - 1
        last_sentence = bisect_right(text.bounds, mention[1] - 1) - 1  # another, if the name has a full stop in it
        sentence_end = text.bounds[last_sentence + 1]
        first, last = _clipped(text, text.bounds[sentence], sentence_end, mention)
        inside = []
        while taken < len(mentions) and mentions[taken][1] <= last:
            inside.append((mentions[taken][0] - first, mentions[taken][1] - first))
            taken += 1
        added, is_taken_back = _continuation(text, last_sentence, last - first) if last == sentence_end else (0, False)
        last = first + len(text.folded[first : last + added].rstrip())
        texts = written[first:last], text.folded[first:last]
        yield Excerpt(block, stretch, chapter, start + first, start + last, *texts, inside, is_taken_back)


def excerpts_around(block: Block, stretch: int, mentions: Spans, unit: int) -> Iterator[Excerpt]:
    """Yield excerpts that hold all the mentions, in reading order. One may run on into the next."""
    reach = _READ_ROUND * unit
    piece: list[tuple[int, int]] = []
    start = end = 0
    for first, last in mentions.pairs():
        if piece and first >= end:
            yield from _excerpts_of_piece(block, stretch, start, end, piece, unit)
            piece = []
        floor, ceiling = block.chapter_bounds(first)
        if not piece:
            start = max(floor, first - reach)
        piece.append((first, last))
        end = min(ceiling - 1, last + reach)
    if piece:
        yield from _excerpts_of_piece(block, stretch, start, end, piece, unit)


def sentences_after(excerpt: Excerpt, limit: int, unit: int) -> Iterator[Excerpt]:
    """Yield the next few sentences up to a position. They may go on about the subject as "he" or "she"."""
    block = excerpt.block
    _, ceiling = block.chapter_bounds(excerpt.start)
    end = min(limit, ceiling - 1)
    written = block.text(excerpt.end, min(end, excerpt.end + _READ_ROUND * unit))
    ends = sentence_ends(written)
    if excerpt.end + len(written) == end:
        ends.append(len(written))
    for first, last in islice(pairwise([0, *ends]), _SENTENCES_AFTER):
        sentence = written[first:last].rstrip()
        if any(map(str.isalnum, sentence)) and len(sentence) <= _LONGEST_PAIR * unit:
            start = excerpt.end + first
            yield Excerpt(
                block, excerpt.stretch, excerpt.chapter, start, start + len(sentence), sentence, fold(sentence), []
            )
