"""A subject's arc: every mention if they fit, and else those that tell the most."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from booksapi.model import Ref
from booksapi.search.match.block import Block
from booksapi.search.match.matcher import Found, nearest, neighbourhoods
from booksapi.search.match.spans import Spans, outermost, united
from booksapi.search.people.arc.choice import all_if_they_fit, most_telling, with_sequels
from booksapi.search.people.arc.excerpts import Excerpt, excerpts_round
from booksapi.search.people.arc.subject import Subject
from booksapi.search.people.arc.worth import Appraiser
from booksapi.search.rank.windows import offset_if_long
from booksapi.text.characters import PARAGRAPH_BREAK


class StoryPassage(NamedTuple):
    """Verbatim text from one paragraph."""

    ref: Ref
    offset: int | None  # where it starts, if the paragraph is long
    text: str


class Arc(NamedTuple):
    """What is shown of a subject, and where the rest is."""

    passages: list[StoryPassage]
    hits: int  # paragraphs that mention the subject
    mentions: int
    unshown: Counter[int]  # how many mentions were left out, by chapter


def _holds_one(occurrences: Spans, excerpt: Excerpt) -> bool:
    following = int(occurrences.starts.searchsorted(np.int32(excerpt.start)))
    return following < occurrences.size and occurrences.starts[following] < excerpt.end


def _excerpts_in(subject: Subject, found: Found, unit: int) -> list[Excerpt]:
    """Cut out the subject's mentions in one stretch. For a relation, the other names near them are mentions too."""
    companions = found.by_term[1 : len(subject.query.wanted)]
    areas = neighbourhoods(found.block, found.matches, subject.within) if companions else None
    by_term = [found.matches, *(nearest(found.matches, areas, others) for others in companions if areas)]
    excerpts = list(excerpts_round(found.block, outermost(united(by_term)), unit))
    if companions:
        for excerpt in excerpts:
            excerpt.has_every_term = all(_holds_one(spans, excerpt) for spans in (found.matches, *companions))
    return excerpts


def _joined(excerpts: Sequence[Excerpt]) -> list[tuple[Block, int, int]]:
    """Make one span of excerpts that overlap or nearly touch."""
    spans: list[tuple[Block, int, int]] = []
    for earlier, excerpt in zip([None, *excerpts], excerpts, strict=False):
        if earlier and earlier.gap_to(excerpt) is not None:
            block, start, end = spans.pop()
            spans.append((block, start, max(end, excerpt.end)))
        else:
            spans.append((excerpt.block, excerpt.start, excerpt.end))
    return spans


def _passages(block: Block, start: int, end: int) -> Iterator[StoryPassage]:
    for text in block.text(start, end).split(PARAGRAPH_BREAK):
        if shown := text.strip():
            first = start + len(text) - len(text.lstrip())
            yield StoryPassage(block.ref_at(first), offset_if_long(block, first), shown)
        start += len(text) + 1


def _unshown(found: Found, spans: Sequence[tuple[Block, int, int]]) -> list[int]:
    """List the chapter of each mention that none of the spans holds."""
    starts = found.matches.starts
    is_shown = np.zeros(len(starts), dtype=bool)
    for block, start, end in spans:
        if block is found.block:
            is_shown |= (starts >= start) & (starts < end)
    return list(found.block.chapter_numbers[found.block.chapters_at(starts[~is_shown])].tolist())


def arc_of(subject: Subject, max_chars: int, unit: int) -> Arc:
    """Tell the subject's story in at most so many characters. A unit is how many say as much as one of Chinese."""
    with_mentions = [found for found in subject.found if found.matches.size]
    excerpts = [excerpt for found in with_mentions for excerpt in _excerpts_in(subject, found, unit)]
    chosen = all_if_they_fit(excerpts, max_chars)
    if chosen is None:
        subject.scope.deadline.check()
        appraiser = Appraiser(subject.scope, excerpts, unit)
        worths = [appraiser.worth_of(at) for at in range(len(appraiser.excerpts))]
        chosen = most_telling(appraiser.excerpts, worths, max_chars, unit)
    spans = _joined(with_sequels(chosen, max_chars, unit))
    return Arc(
        passages=[passage for span in spans for passage in _passages(*span)],
        hits=sum(len(found.hits) for found in with_mentions),
        mentions=sum(found.matches.size for found in with_mentions),
        unshown=Counter(chapter for found in with_mentions for chapter in _unshown(found, spans)),
    )
