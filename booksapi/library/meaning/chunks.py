"""A book cut into the pieces that are embedded: a paragraph, a part of a long one, or some short ones together."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from booksapi.model import Chapter
from booksapi.text.languages import unit_of
from booksapi.text.sentences import cut_to

# In units. With its title, the longest is within what the endpoint is sent.
_SHORTEST, _LONGEST, _LONGEST_TITLE = 40, 300, 30
_KEY_BYTES = 8


class Chunk(NamedTuple):
    chapter: int
    first: int  # of its paragraphs
    last: int
    main: int  # the longest of them
    middle: int  # the offset of its middle in that one
    text: str  # after its chapter's title

    @property
    def key(self) -> int:
        """A hash of the text, by which its vector is found again in another edition."""
        return int.from_bytes(hashlib.sha256(self.text.encode()).digest()[:_KEY_BYTES])


def _groups(chapter: Chapter, unit: int) -> Iterator[list[int]]:
    """Group the numbers of paragraphs that are too short to mean much alone, within one message of a chat."""
    message_ends, count = set(), 0
    for message in chapter.messages:
        message_ends.add(count := count + message.paragraphs)
    group: list[int] = []
    chars = 0
    for number, paragraph in enumerate(chapter.paragraphs, 1):
        if group and chars + len(paragraph) > _LONGEST * unit:
            yield group
            group, chars = [], 0
        group.append(number)
        chars += len(paragraph)
        if chars >= _SHORTEST * unit or number in message_ends or number == len(chapter.paragraphs):
            yield group
            group, chars = [], 0


def chunks_of(chapters: Sequence[Chapter], language: str) -> Iterator[Chunk]:
    unit = unit_of(language)
    for number, chapter in enumerate(chapters, 1):
        title = chapter.title[: _LONGEST_TITLE * unit]
        for group in _groups(chapter, unit):
            lengths = {each: len(chapter.paragraphs[each - 1]) for each in group}
            text, start = "\n".join(chapter.paragraphs[each - 1] for each in group), 0
            for piece in cut_to(text, _LONGEST * unit + len(group)):
                middle = start + len(piece) // 2 if len(group) == 1 else 0
                yield Chunk(
                    number, group[0], group[-1], max(group, key=lengths.__getitem__), middle, f"{title}\n{piece}"
                )
                start += len(piece)
