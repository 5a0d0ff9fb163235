"""One book, as a snapshot of the database has it."""

import threading
import weakref
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from sqlalchemy import Connection

from booksapi.library.cache import Cache
from booksapi.library.outline import BLOCK_CHARS, Outline
from booksapi.library.turns import Turn
from booksapi.model import Paragraph, Ref
from booksapi.search.deadline import Deadline
from booksapi.search.index.lexemes import probes
from booksapi.search.match.block import Block, Stretch, block_bytes
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter, Speakers
from booksapi.search.query import Query
from booksapi.storage.postgres import queries
from booksapi.text.characters import PARAGRAPH_BREAK
from booksapi.text.languages import is_cjk

_waiting_to_index = threading.Lock()


class Caches(NamedTuple):
    outlines: Cache[Outline]
    blocks: Cache[Block]

    @classmethod
    def of(cls, megabytes: int) -> "Caches":
        return cls(
            Cache(50_000, lambda outline: 20 + len(outline.chapters)),
            Cache(megabytes << 20, lambda block: block.nbytes),
        )


def _index_if_kept(kept: "weakref.ref[Block]") -> None:
    """In the background, since a block answers without its index meanwhile. It may be evicted while it waits."""
    with _waiting_to_index:
        if block := kept():
            block.index_characters()


class NotCached(Exception):
    """A book that was opened without a snapshot was asked for something that this process does not hold."""


class OpenBook:
    def __init__(self, connection: Connection | None, turn: Turn, stored: queries.StoredBook, caches: Caches) -> None:
        self._snapshot, self._turn, self._caches = connection, turn, caches
        self.stored, self.key, self.info = stored, stored.key, stored.info
        self.id, self.language = self.info.id, self.info.details.language
        self._identity = (self.info.text_hash, self.language)
        self._is_chats = self.info.kind == "chats"

    @property
    def _connection(self) -> Connection:
        if self._snapshot is None:
            raise NotCached
        return self._snapshot

    @property
    def everything(self) -> range:
        return range(1, self.info.chapters + 1)

    @property
    def usual_reach(self) -> int:
        """The default of `within` and `context`: about the same number of words in any script."""
        return 200 if is_cjk(self.language) else 500

    @cached_property
    def outline(self) -> Outline:
        return self._caches.outlines.load(
            self._identity, lambda: Outline(queries.chapters(self._connection, self.key), self.language)
        )

    def paragraphs_from(self, ref: Ref, count: int, last_chapter: int) -> list[Paragraph]:
        return queries.paragraphs_from(self._connection, self.key, ref, count, last_chapter)

    def paragraphs_before(self, ref: Ref, count: int) -> list[Paragraph]:
        return queries.paragraphs_before(self._connection, self.key, ref, count)

    def _read_block(self, numbers: Collection[int], to_keep: bool) -> Block:
        texts = queries.chapter_texts(self._connection, self.key, list(numbers), PARAGRAPH_BREAK)
        voices = (
            Speakers(*queries.speakers_and_times(self._connection, self.key, list(numbers))) if self._is_chats else None
        )
        block = Block(texts, self.language, voices)
        if to_keep:
            threading.Thread(target=_index_if_kept, args=[weakref.ref(block)], daemon=True).start()
        return block

    def _candidates(self, query: Query) -> Collection[int]:
        """The chapters that may hold any term, since every term's occurrences are counted."""
        asked = [probe for term in query.terms for probe in probes(term, [self.language])]
        return queries.candidates(self._connection, asked, self.key).get(self.key, set())

    def scope(
        self,
        span: range,
        deadline: Deadline,
        query: Query | None = None,
        among: Collection[int] | None = None,
        said: SpeakerFilter | None = None,
    ) -> Scope:
        """The text of these chapters; with a query, less what the index rules out.

        A search of the whole library gives the chapters to look `among`, and passes without filling the cache.
        """
        return Scope(self._stretches(span, deadline, query, among), deadline, said)

    def _stretches(
        self, span: range, deadline: Deadline, query: Query | None, among: Collection[int] | None
    ) -> Iterator[Stretch]:
        is_unknown = self._caches.outlines.get(self._identity) is None
        if among is not None and is_unknown and self.info.chars <= BLOCK_CHARS:  # most have no hit, and need no outline
            self._turn.before_reading(self.info.chars * len(among) // self.info.chapters, deadline)
            yield Stretch.of(self._read_block(among, to_keep=False), span)
            return
        # Of a book too large for the cache, the opening blocks are kept: keeping each in turn would keep none in time.
        room = self._caches.blocks.size if among is None else 0
        for numbers, chars, paragraphs in self.outline.blocks:
            room -= block_bytes(chars, paragraphs, self._is_chats)
            wanted = range(max(numbers.start, span.start), min(numbers.stop, span.stop))
            if not wanted:
                continue
            key = (*self._identity, numbers.start)
            if (block := self._caches.blocks.get(key)) is None:
                if self._snapshot is None:
                    raise NotCached
                if among is None:
                    among = self._candidates(query) if query else span
                if not (proposed := [number for number in wanted if number in among]):
                    continue
                if room >= 0:
                    self._turn.before_reading(chars, deadline)
                    block = self._caches.blocks.load(key, partial(self._read_block, numbers, to_keep=True))
                else:
                    self._turn.before_reading(sum(self.outline[number].chars for number in proposed), deadline)
                    block = self._read_block(proposed, to_keep=False)
            yield Stretch.of(block, None if wanted == numbers else wanted)
