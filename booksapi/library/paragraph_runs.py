"""Reading by characters: cutting a stretch out of a run of paragraphs, at the ends of sentences where it can."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from booksapi.library.ref_offsets import Place
from booksapi.model import Paragraph
from booksapi.text.sentences import cut_near

# To end with a sentence, a stretch may be longer or shorter than asked by one part in this many.
_LEEWAY = 3
_MARGIN = 6  # enough to see an abbreviation or a closing quotation mark beside a cut


class ParagraphPiece(NamedTuple):
    """All or some of a paragraph's text."""

    paragraph: Paragraph
    start: int = 0  # how many of its characters come before


class CutText(NamedTuple):
    """The pieces of a stretch, and the places of its two ends where there is text beyond them."""

    pieces: list[ParagraphPiece]
    start: Place | None
    end: Place | None
    cut_after: int = 0  # how many of the characters asked for after it did not fit


class ParagraphRun:
    """Neighbouring paragraphs as one text, with a newline between them."""

    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self._paragraphs = paragraphs
        self._text = "\n".join(paragraph.text for paragraph in paragraphs)
        self._starts = list(accumulate((len(paragraph.text) + 1 for paragraph in paragraphs[:-1]), initial=0))

    def position_of(self, paragraph: Paragraph, offset: int) -> int:
        return self._starts[self._paragraphs.index(paragraph)] + offset

    def _place_at(self, position: int) -> Place:
        index = bisect_right(self._starts, position) - 1
        return Place(self._paragraphs[index].ref, position - self._starts[index])

    def _cut_near(self, ideal: int, leeway: int) -> int:
        first, last = ideal - leeway, ideal + leeway
        base = max(first - _MARGIN, 0)
        return base + cut_near(self._text[base : last + _MARGIN], first - base, last - base, ideal - base)

    def stretch(self, start: int, end: int, before: int, after: int, left_out: Sequence[Paragraph]) -> CutText:
        """Cut out the text between two positions, with about so many characters before and after it.

        The run's first or last paragraph may be `left_out`: the stretch then stops short of it.
        """
        if before:
            leeway = before // _LEEWAY
            start = self._cut_near(start - before, leeway) if start - before - leeway > 0 else 0
        if after:
            leeway = after // _LEEWAY
            end = self._cut_near(end + after, leeway) if end + after + leeway < len(self._text) else len(self._text)
        if self._paragraphs[0] in left_out:
            start = max(start, self._starts[1])
        if self._paragraphs[-1] in left_out:
            end = min(end, self._starts[-1])
        pieces = []
        for paragraph, opening in zip(self._paragraphs, self._starts, strict=True):
            skipped = max(start - opening, 0)
            if text := paragraph.text[skipped : max(end - opening, 0)].rstrip():
                pieces.append(ParagraphPiece(paragraph._replace(text=text), skipped))
        return CutText(
            pieces, self._place_at(start) if start else None, self._place_at(end) if end < len(self._text) else None
        )


def reach_within(room: int) -> int:
    """Say how many characters may be asked for, so that with the leeway they fit the room."""
    return room * _LEEWAY // (_LEEWAY + 1)
