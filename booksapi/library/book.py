"""One book's text, from this process's cache or else from the database."""

import threading
import weakref
from collections.abc import Collection, Iterator
from functools import cached_property, partial

from booksapi.library.cache import Caches
from booksapi.library.database_snapshot import Snapshot
from booksapi.library.outline import BLOCK_CHARS, Outline
from booksapi.model import BookInfo, Paragraph, Ref
from booksapi.search.deadline import Deadline
from booksapi.search.index.lexemes import probes
from booksapi.search.match.block import Block, Stretch, block_bytes
from booksapi.search.match.speakers import Speakers
from booksapi.search.query import Query
from booksapi.storage.postgres import queries
from booksapi.text.characters import PARAGRAPH_BREAK
from booksapi.text.languages import is_cjk

# The default of `within` and `context`: about the same number of words in either script.
_CJK_REACH, _SPACED_REACH = 200, 500

_waiting_to_index = threading.Lock()


def _index_if_kept(kept: "weakref.ref[Block]") -> None:
    """Index a block in the background, unless it is evicted while it waits. It answers without its index meanwhile."""
    with _waiting_to_index:
        if block := kept():
            block.index_characters()


class OpenBook:
    """A whole book, with no spoiler guard. Operations get it as a `SelectedBook`."""

    def __init__(self, info: BookInfo, snapshot: Snapshot, caches: Caches) -> None:
        self.info = info
        self.id = info.id
        self.language = info.details.language
        self.all_chapters = range(1, info.chapters + 1)
        self.usual_reach = _CJK_REACH if is_cjk(self.language) else _SPACED_REACH
        self._snapshot = snapshot
        self._caches = caches
        self._cache_key = (info.text_hash, self.language)
        self._is_chats = info.kind == "chats"

    @property
    def key(self) -> int:
        """The key of its rows in the database."""
        return self._snapshot.key_of(self.info)

    @cached_property
    def outline(self) -> Outline:
        def read() -> Outline:
            return Outline(queries.chapters(self._snapshot.connection, self.key), self.language)

        return self._caches.outlines.load(self._cache_key, read)

    def paragraphs_from(self, ref: Ref, count: int, last_chapter: int) -> list[Paragraph]:
        return queries.paragraphs_from(self._snapshot.connection, self.key, ref, count, last_chapter)

    def paragraphs_before(self, ref: Ref, count: int) -> list[Paragraph]:
        """Return the paragraphs before the ref, the nearest first."""
        return queries.paragraphs_before(self._snapshot.connection, self.key, ref, count)

    def stretches(
        self,
        chapters: range,
        deadline: Deadline,
        query: Query | None = None,
        proposed: Collection[int] | None = None,
    ) -> Iterator[Stretch]:
        """Yield the text of these chapters; with a query, less the blocks that the index rules out.

        A search of many books gives the chapters that the index has `proposed`, and passes without filling the cache.
        It gets those chapters alone even from a cached block, so that every worker gives the same answer.
        """
        is_unknown = self._caches.outlines.get(self._cache_key) is None
        if proposed is not None and is_unknown and self.info.chars <= BLOCK_CHARS:
            # Most such books have no hit, and so need no outline.
            self._snapshot.turn.before_reading(self.info.chars * len(proposed) // self.info.chapters, deadline)
            yield Stretch.of(self._read_block(proposed), chapters)
            return
        # Only the first blocks of a very large book are cached: if each pushed out the last, none would be found again.
        room = self._caches.blocks.size if proposed is None else 0
        worth_reading = proposed
        for extent in self.outline.blocks:
            room -= block_bytes(extent.chars, extent.paragraphs, self._is_chats)
            wanted = range(max(extent.chapters.start, chapters.start), min(extent.chapters.stop, chapters.stop))
            if not wanted:
                continue
            cache_key = (*self._cache_key, extent.chapters.start)
            if (block := self._caches.blocks.get(cache_key)) is None:
                if worth_reading is None:
                    worth_reading = self._proposed_chapters(query) if query else chapters
                if not (needed := [number for number in wanted if number in worth_reading]):
                    continue
                if room >= 0:
                    self._snapshot.turn.before_reading(extent.chars, deadline)
                    block = self._caches.blocks.load(cache_key, partial(self._read_block_to_keep, extent.chapters))
                else:
                    self._snapshot.turn.before_reading(sum(self.outline[number].chars for number in needed), deadline)
                    block = self._read_block(needed)
            stretch = Stretch.of(block, None if wanted == extent.chapters else wanted)
            yield stretch if proposed is None else stretch.limited_to(proposed)

    def _proposed_chapters(self, query: Query) -> Collection[int]:
        """Ask the index which chapters may hold any term, since every term's occurrences are counted."""
        asked = [probe for term in query.terms for probe in probes(term, [self.language])]
        return queries.candidates(self._snapshot.connection, asked, self.key).get(self.key, set())

    def _read_block(self, chapters: Collection[int]) -> Block:
        connection, numbers = self._snapshot.connection, list(chapters)
        texts = queries.chapter_texts(connection, self.key, numbers, PARAGRAPH_BREAK)
        speakers = Speakers(*queries.speakers_and_times(connection, self.key, numbers)) if self._is_chats else None
        return Block(texts, self.language, speakers)

    def _read_block_to_keep(self, chapters: Collection[int]) -> Block:
        block = self._read_block(chapters)
        threading.Thread(target=_index_if_kept, args=[weakref.ref(block)], daemon=True).start()
        return block
