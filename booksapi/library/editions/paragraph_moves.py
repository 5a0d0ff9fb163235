"""Where each paragraph of one edition of a book stands in another."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from booksapi.model import Chapter, Ref
from booksapi.text.characters import fold

# What another printing may set differently. Before a digit, a mark is a decimal point or a sign, and so is kept.
_TYPOGRAPHY = re.compile(r"""[\s'"]+|[-—….,;:、。]+(?!\d)""")
_FINGERPRINT_BYTES = 8
_LEAST_LIKENESS = 60  # percent; unrelated paragraphs of English reach about 45


def fingerprint(text: str) -> str:
    """Hash a text so that another printing of the same words has the same hash."""
    words = _TYPOGRAPHY.sub("", fold(text))
    return hashlib.blake2b(words.encode(), digest_size=_FINGERPRINT_BYTES).hexdigest()


def fingerprints_of(chapters: Sequence[Chapter]) -> list[list[str]]:
    """List for each chapter the fingerprint of its title, and then that of each paragraph."""
    return [[fingerprint(text) for text in (chapter.title, *chapter.paragraphs)] for chapter in chapters]


class _ChapterKey(NamedTuple):
    """Fingerprints by which a chapter is known. None stands for any."""

    title: str | None
    paragraphs: tuple[str, ...] | None


class EditionText:
    """One edition, as it is compared with another. Of a removed book, only the fingerprints are left."""

    def __init__(self, fingerprints: list[list[str]], chapters: Sequence[Chapter] = ()) -> None:
        self._fingerprints = fingerprints
        self._chapters = chapters

    @classmethod
    def of(cls, chapters: Sequence[Chapter]) -> "EditionText":
        return cls(fingerprints_of(chapters), chapters)

    def refs(self, chapter: int) -> list[Ref]:
        """List a chapter's paragraphs. A chapter that the edition lacks has none."""
        if not 1 <= chapter <= len(self._fingerprints):
            return []
        return [Ref(chapter, paragraph) for paragraph in range(1, len(self._fingerprints[chapter - 1]))]

    def has(self, ref: Ref) -> bool:
        chapters = self._fingerprints
        return 1 <= ref.chapter <= len(chapters) and 1 <= ref.paragraph < len(chapters[ref.chapter - 1])

    def fingerprint_at(self, ref: Ref) -> str:
        return self._fingerprints[ref.chapter - 1][ref.paragraph]

    def text_at(self, ref: Ref) -> str:
        return fold(self._chapters[ref.chapter - 1].paragraphs[ref.paragraph - 1]) if self._chapters else ""

    def chapter_keys(self, chapter: int) -> list[_ChapterKey]:
        """List what a chapter may be known by, the surest first: the whole of it, its title, its paragraphs."""
        title, *paragraphs = self._fingerprints[chapter - 1]
        return [_ChapterKey(title, tuple(paragraphs)), _ChapterKey(title, None), _ChapterKey(None, tuple(paragraphs))]

    @cached_property
    def chapters_by_key(self) -> dict[_ChapterKey, list[int]]:
        chapters = defaultdict(list)
        for chapter in range(1, len(self._fingerprints) + 1):
            for key in self.chapter_keys(chapter):
                chapters[key].append(chapter)
        return dict(chapters)

    @cached_property
    def unique(self) -> dict[str, Ref]:
        """The paragraphs that occur once, by their fingerprints."""
        refs = [ref for chapter in range(1, len(self._fingerprints) + 1) for ref in self.refs(chapter)]
        counts = Counter(map(self.fingerprint_at, refs))
        return {self.fingerprint_at(ref): ref for ref in refs if counts[self.fingerprint_at(ref)] == 1}


class Destination(NamedTuple):
    """Where a paragraph went."""

    ref: Ref
    is_rewritten: bool


class _ChapterMoves(NamedTuple):
    same: dict[Ref, Ref]  # from each old paragraph that is still there
    unmatched: list[Ref]  # the new paragraphs, in the chapter's place, that no old one became


class ParagraphMoves:
    """Follows paragraphs from an old edition to a new one.

    A paragraph that each edition has once is an anchor, wherever it went. A repeated one, such as "Appeal dismissed.",
    is looked for only in the chapters that its own chapter became, so that it cannot land in another case.
    """

    def __init__(self, old: EditionText, new: EditionText) -> None:
        self.old = old
        self._new = new
        self._anchors = {old.unique[key]: new.unique[key] for key in old.unique.keys() & new.unique.keys()}
        self._anchored = set(self._anchors.values())
        self._by_chapter: dict[int, _ChapterMoves] = {}

    def _successors(self, chapter: int) -> list[int]:
        """Find the new chapters that an old one became: those of its anchors, or else the one that is like it."""
        if with_anchors := {self._anchors[ref].chapter for ref in self.old.refs(chapter) if ref in self._anchors}:
            return sorted(with_anchors)
        for key in self.old.chapter_keys(chapter):
            old_alike, new_alike = self.old.chapters_by_key[key], self._new.chapters_by_key.get(key, [])
            # Where some of several alike have gone, nothing says which, unless they are the same to the letter.
            if new_alike and (len(new_alike) == len(old_alike) or None not in key):
                return [new_alike[min(old_alike.index(chapter), len(new_alike) - 1)]]
        return []

    def _align(self, chapter: int) -> _ChapterMoves:
        old_refs = self.old.refs(chapter)
        same = {ref: self._anchors[ref] for ref in old_refs if ref in self._anchors}
        of_this_chapter = set(same.values())
        new_refs = [
            ref
            for successor in self._successors(chapter)
            for ref in self._new.refs(successor)
            if ref in of_this_chapter or ref not in self._anchored
        ]
        old_keys, new_keys = map(self.old.fingerprint_at, old_refs), map(self._new.fingerprint_at, new_refs)
        for old_start, new_start, length in Levenshtein.opcodes(list(old_keys), list(new_keys)).as_matching_blocks():
            same.update((old_refs[old_start + step], new_refs[new_start + step]) for step in range(length))
        matched = set(same.values())
        return _ChapterMoves(same, [ref for ref in new_refs if ref not in matched])

    def _most_like(self, ref: Ref, candidates: list[Ref]) -> Ref | None:
        """Find what a paragraph was rewritten as, or else joined to or split into."""
        text, texts = self.old.text_at(ref), {each: self._new.text_at(each) for each in candidates}
        if not text:
            return None
        if best := process.extractOne(text, texts, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS):
            return best[2]
        return next((each for each, other in texts.items() if text in other or text.startswith(other)), None)

    def last_before(self, ref: Ref) -> Ref | None:
        """Say where this paragraph went, or else the nearest before it that is still there."""
        for chapter in range(ref.chapter, 0, -1):
            for earlier in reversed(self.old.refs(chapter)):
                if earlier <= ref and (destination := self.destination(earlier)):
                    return destination.ref
        return None

    def destination(self, ref: Ref) -> Destination | None:
        """Say where a paragraph of the old edition went, or return None if it is gone."""
        if ref.chapter not in self._by_chapter:
            self._by_chapter[ref.chapter] = self._align(ref.chapter)
        moves = self._by_chapter[ref.chapter]
        if ref in moves.same:
            return Destination(moves.same[ref], is_rewritten=False)
        fingerprint = self.old.fingerprint_at(ref)
        if reordered := next((each for each in moves.unmatched if self._new.fingerprint_at(each) == fingerprint), None):
            return Destination(reordered, is_rewritten=False)
        rewritten = self._most_like(ref, moves.unmatched)
        return Destination(rewritten, is_rewritten=True) if rewritten else None
