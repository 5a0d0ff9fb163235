"""Lines joined into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median_low

from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.lines import WIDE, Joint, Line
from booksapi.model import MAX_PARAGRAPH_CHARS
from booksapi.text.sentences import CLOSERS, cut_to

_WIDE = re.compile(f"[{WIDE}]")
_FINISHED = re.compile(rf"[。！？!?.…：:；—～~】][{CLOSERS}]*$|[”」』]$")
# Verse has shorter lines than this; a Chinese line this long that stops in mid-sentence was wrapped.
_SHORTEST_WRAPPED = 2 * 28
_LONGEST_WRAPPED = 170
_LONGEST_VERSE = 100
# Where wrapped Chinese was rejoined as if it were English.
_SPACE_FOR_A_WRAP = re.compile(rf"(?<=\S{{12}}[{WIDE}]) (?=[{WIDE}])")
_LINE_BETWEEN_SPACES = re.compile(rf" \S{{27,44}}[{WIDE}](?= [{WIDE}])")


def _wrap_width(lines: Sequence[Line]) -> int | None:
    """The width at which the text is hard-wrapped, if it is: most lines that long stop with no punctuation."""
    continued = [(line, following) for line, following in pairwise(lines) if following.joint is not Joint.BLOCK]
    widths = sorted(line.columns for line, _ in continued)
    width = widths[len(widths) * 3 // 4] if widths else 0
    full = [(line.text[-1], following.text[0]) for line, following in continued if 0.8 <= line.columns / width <= 1.2]
    # A line of verse may stop so too, but the next one opens with a capital.
    unfinished = sum((last.isalnum() or last in ",-") and not first.isupper() for last, first in full)
    return width if 30 <= width <= _LONGEST_WRAPPED and unfinished > 0.4 * len(full) else None


def _width_of_blocks(lines: Sequence[Line]) -> int | None:
    """The width of a printed line, if each was made a paragraph of its own, as in a book converted from PDF."""
    pairs = [pair for pair in pairwise(lines) if pair[1].joint is Joint.BLOCK and pair[0].columns >= 30]
    width = median_low(line.columns for line, _ in pairs) if len(pairs) >= 10 else 0
    running_on = sum(
        0.85 * width <= line.columns <= 1.15 * width
        and line.text[-1].isalpha()
        and (following.text[0].islower() or bool(_WIDE.match(following.text)))
        for line, following in pairs
    )
    # Lines of Chinese that are all alike and have no punctuation at all are verse.
    is_punctuated = sum(bool(re.search("[,.，。]", line.text)) for line, _ in pairs) > len(pairs) / 3
    return width if 0 < width <= _LONGEST_WRAPPED and is_punctuated and running_on > 0.4 * len(pairs) else None


def _has_spaces_for_wraps(text: str) -> bool:
    """Whether spaces part Chinese text into runs that are all about one line long."""
    lengths = Counter(map(len, _LINE_BETWEEN_SPACES.findall(text)))
    usual = max((sum(lengths[length + step] for step in range(-2, 3)) for length in lengths), default=0)
    return usual > 5 and usual > len(_SPACE_FOR_A_WRAP.findall(text)) / 8 and usual > lengths.total() * 0.7


class Joiner:
    """Joins lines by the habits of the whole book that they are from."""

    def __init__(self, lines: Sequence[Line], repairs: Repairs) -> None:
        self._lines, self._repairs = lines, repairs
        self._width = _wrap_width(lines)
        self._block_width = _width_of_blocks(lines[max(0, len(lines) // 2 - 1000) :][:2000])
        opened = sum(line.joint is Joint.BLOCK or line.indent > 0 for line in lines)
        unfinished = sum(line.text[-1].isalpha() for line in lines[:2000])
        # Where neither a blank line nor an indent marks paragraphs, a line that ends a sentence is all there is.
        self._marks_paragraphs = opened > 1 + len(lines) / 50 or not unfinished
        sample = "\n".join(line.text for line in lines[:: 1 + len(lines) // 500])
        self._has_spaces_for_wraps = _has_spaces_for_wraps(sample)

    @cached_property
    def _words(self) -> set[str]:
        return {word for line in self._lines for word in re.findall(r"[^\W\d]+", line.text.lower())}

    def _was_wrapped(self, line: Line, following: Line, wide: bool) -> bool:
        finished = bool(_FINISHED.search(line.text[-6:]))
        if following.joint is Joint.BLOCK:
            is_text = line.is_prose and following.is_prose and not (line.heading or following.heading)
            return is_text and not finished and not following.indent and line.columns >= 0.8 * (self._block_width or 0)
        if self._width and (wide or following.joint is Joint.NEWLINE or following.text[0].islower()):
            # A Latin line is full when the next word would not have fitted on it.
            spare = 4 if wide else len(following.text.partition(" ")[0]) + self._width // 8
            if self._width - spare <= line.columns <= self._width * 1.25:
                if not finished:
                    return following.indent <= line.indent or not wide or line.text[-1].isalpha()
                return self._marks_paragraphs and not following.indent and line.columns >= self._width - spare // 2 - 1
        if not wide:
            is_long = bool(self._width) or (line.columns >= 50 and not finished)
            return is_long and following.joint is Joint.NEWLINE and following.text[0].islower()
        if following.joint is Joint.NEWLINE and not self._width:
            return False
        return not finished and not following.indent and _SHORTEST_WRAPPED <= line.columns <= _LONGEST_WRAPPED

    def _between(self, line: Line, following: Line) -> str | None:
        """What joins two lines; None where the second starts a paragraph."""
        joint = following.joint
        if joint is Joint.BLOCK and not self._block_width:
            return None
        wide = bool(_WIDE.search(line.text[-2:] + following.text[:2]))
        if joint is Joint.WRAP and not following.indent:
            return " " * any(edge.isascii() and edge.isalnum() for edge in (line.text[-1], following.text[0]))
        if self._was_wrapped(line, following, wide):
            if wide or joint is Joint.BLOCK:
                self._repairs.note("Lines that were broken in mid-sentence were joined")
            spaced = not wide or (line.text[-1] + following.text[0]).isascii()
            return " " * (spaced and not re.search(r"\w[-—]$", line.text[-2:]))
        if joint is Joint.BLOCK:
            return None
        finished = bool(_FINISHED.search(line.text[-6:]))
        if joint is Joint.NEWLINE:
            in_verse = self._width and self._marks_paragraphs and not wide and following.indent <= line.indent
            return "\n" if in_verse or (self._width and not wide and not finished) else None
        if wide:
            return None if finished or following.indent or joint is Joint.LOOSE_BREAK else "\n"
        return None if finished and (joint is Joint.LOOSE_BREAK or len(line.text) > _LONGEST_VERSE) else "\n"

    def _unhyphenated(self, text: str, following: str) -> str:
        """Without the hyphen that ends it, where the book elsewhere writes the two halves as one word."""
        head, tail = re.search(r"([^\W\d]+)-$", text[-40:]), re.match(r"[^\W\d]+", following)
        return text[:-1] if head and tail and (head[1] + tail[0]).lower() in self._words else text

    def paragraphs(self, lines: Sequence[Line]) -> Iterator[str]:
        pieces: list[str] = []
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            between = self._between(line, following) if following else None
            if between is not None and following:
                pieces += [self._unhyphenated(line.text, following.text) if between == "" else line.text, between]
                continue
            text = "".join([*pieces, line.text]) if pieces else line.text
            pieces = []
            if self._has_spaces_for_wraps and line.is_prose:
                self._repairs.note("Spaces that line breaks had left inside sentences were taken out")
                text = _SPACE_FOR_A_WRAP.sub("", text)
            yield from cut_to(text, MAX_PARAGRAPH_CHARS) if len(text) > MAX_PARAGRAPH_CHARS else [text]
