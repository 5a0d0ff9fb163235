"""Hits gathered into entries, and the text that an entry shows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Ref
from booksapi.search.match.block import Block
from booksapi.search.match.matcher import Findings, Found, nearest, neighbourhoods
from booksapi.search.match.spans import Positions, Spans, changes
from booksapi.text.characters import PARAGRAPH_BREAK
from booksapi.text.sentences import cut_near

# Enough to see an abbreviation or a closing quotation mark next to where a window might end.
_MARGIN = 6


class Window(NamedTuple):
    refs: tuple[Ref, ...]
    text: str
    lines: list[str] | None  # the ref of each line, where the text spans paragraphs
    voice: tuple[str, str] | None  # in a chat archive, its first hit's speaker and time
    unshown: int  # matches in these paragraphs that lie beyond the text


def _best_cut(block: Block, floor: int, first: int, last: int, ideal: int) -> int:
    base = max(first - _MARGIN, floor)
    return base + cut_near(block.text(base, last + _MARGIN), first - base, last - base, ideal - base)


def _farthest(context: int) -> int:
    """How far a window may reach for the end of a sentence."""
    return context + context // 3


def widened(block: Block, start: int, end: int, context: int, room: int) -> tuple[int, int]:
    """The span with about `context` characters on either side: inside its chapter, and `room` long if it can be."""
    floor, ceiling = block.chapter_round(start)
    most = max(0, min(_farthest(context), (room - end + start) // 2))
    ideal = min(context, most)
    least = ideal - ideal // 3
    return (
        floor if start - most <= floor else _best_cut(block, floor, start - most, start - least, start - ideal),
        ceiling - 1 if end + most >= ceiling - 1 else _best_cut(block, floor, end + least, end + most, end + ideal),
    )


def text_and_lines(block: Block, start: int, end: int) -> tuple[str, list[str] | None]:
    text = block.text(start, end).rstrip()
    shown = text.lstrip()
    if PARAGRAPH_BREAK not in shown:
        return shown, None
    chapter, first = block.ref_at(start + len(text) - len(shown))
    paragraphs = shown.split(PARAGRAPH_BREAK)
    lines = [f"{chapter}:{number}" for number in range(first, first + len(paragraphs))]
    if "\n" in shown:
        lines = [ref for ref, each in zip(lines, paragraphs, strict=True) for _ in each.split("\n")]
    return "\n".join(paragraphs), lines


class Entries:
    """The hits of one stretch, with those whose windows overlap gathered together.

    The gathering does not depend on the page asked for, so that paging in any order yields each hit once.
    """

    def __init__(self, findings: Findings, found: Found, context: int, max_chars: int) -> None:
        self.found = found
        self._context, self._max_chars = context, max_chars
        # With the context on either side, an entry is then three windows long at most.
        self._longest = max(1, min(4 * context, max_chars - 2 * context))
        self.anchors = found.matches.only(found.hits)
        self._findings = findings
        # What each hit must show.
        self.cores = self.anchors if findings.within == "chapter" else self._with_company
        self.chapters = found.block.chapters_at(self.anchors.starts)
        self.firsts = self._opens_entry().nonzero()[0]

    @property
    def spreads(self) -> Positions:
        """How far apart each hit's terms stand."""
        return self._with_company.ends - self._with_company.starts

    @cached_property
    def _with_company(self) -> Spans:
        """Each hit's first match, widened to the nearest occurrence of each other term."""
        starts, ends = self.anchors
        if companions := self.found.by_term[1 : len(self._findings.query.wanted)]:
            areas = neighbourhoods(self.found.block, self.anchors, self._findings.within)
            for occurrences in companions:
                closest = nearest(self.anchors, areas, occurrences)
                starts, ends = np.minimum(starts, closest.starts), np.maximum(ends, closest.ends)
        return Spans(starts, ends)

    def _opens_entry(self) -> NDArray[np.bool_]:
        opens = changes(self.chapters)
        if voices := self.found.block.voices:  # an entry has one speaker
            speakers = voices.speakers[self.found.block.paragraphs_at(self.anchors.starts)]
            opens[1:] |= speakers[1:] != speakers[:-1]
        opens[1:] |= self.cores.starts[1:] - self.cores.ends[:-1] > 2 * _farthest(self._context)
        run_starts = np.maximum.accumulate(self.anchors.starts * opens)
        return opens | changes((self.anchors.starts - run_starts) // self._longest)

    def __len__(self) -> int:
        return len(self.firsts)

    def window(self, entry: int) -> Window:
        found, hits, firsts = self.found, self.found.hits.data, self.firsts.data
        first = firsts[entry]
        beyond = firsts[entry + 1] if entry + 1 < len(firsts) else len(hits)
        start, end = min(self.cores.starts.data[first:beyond]), max(self.cores.ends.data[first:beyond])
        # The last paragraph may go on, with more matches in it.
        later = found.matches.ends.data[hits[beyond - 1] : hits[beyond] if beyond < len(hits) else None]
        for match_end in later:
            if match_end - end <= 2 * self._context and match_end - start <= self._longest:
                end = max(end, match_end)
        start, end = widened(found.block, start, end, self._context, self._max_chars)
        voices = found.block.voices
        text, lines = text_and_lines(found.block, start, end)
        return Window(
            tuple(map(found.block.ref_at, self.anchors.starts.data[first:beyond])),
            text,
            lines,
            voices.of(int(found.block.paragraphs_at(self.anchors.starts[first:beyond])[0])) if voices else None,
            sum(match_end > end for match_end in later),
        )
