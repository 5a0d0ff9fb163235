"""What each excerpt tells of a subject, and how much that is worth."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from booksapi.search.match.scope import Scope
from booksapi.search.people.arc.excerpts import Excerpt
from booksapi.search.people.arc.life_words import KINDS, LifeWord, eventfulness, is_unreal, life_words_in
from booksapi.search.people.arc.topics import terms_in, topic_weights

# What a point keeps of its worth each time that it has been shown.
_FADING_OF_A_SCENE, _FADING_OF_A_WORD, _FADING_OF_A_TOPIC = 0.4, 0.5, 0.35
# Lengths are in an excerpt's units. Mentions further apart than this are in different scenes.
_SCENE_GAP = 1500
# A scene of the usual number of excerpts is worth this much, and a longer one more.
_SCENE_WORTH, _USUAL_SCENE = 1.2, 10
_LEAST_CLOSING_SCENE = 3
_OPENING_EXCERPTS = 5
# A life word this far from the name is worth half as much as one beside it.
_HALVING_DISTANCE = 12
_IF_UNREAL, _IF_ONLY_SPEAKING, _IF_SEVERAL_CHARACTERS = 0.5, 0.5, 1.3
_IF_AT_THE_RIGHT_END = 2.0  # who someone is, at the opening; a death, at the close
_MOST_TOPICS = 3
_RETRACTION_WORTH = 2.0
_IF_A_NAME_IS_ALONE = 0.25  # in the story of a relation
_DISCOUNT_PER_LISTED_NAME = 0.5
# An arc shows about a hundred excerpts. Of thousands, only the most eventful and an even spread are weighed in full.
_MOST_EVENTFUL, _MOST_SPREAD, _MOST_AT_AN_END = 500, 300, 30

_SPEAKS = re.compile(r"""[^,。]{0,4}[道曰说问]:?"| (?:said|asked|replied|answered)\b""")
# What parts the names of a roll-call. Folding leaves only Chinese's own mark for it, so the written text is read.
_LIST_MARK = re.compile(r"、|(?<=[a-z], )(?=[A-Z][a-z]+,)")


class Point(NamedTuple):
    """Something that an excerpt tells, and that others may tell too."""

    about: Hashable
    fading: float


Worth = dict[Point, float]


def _scenes(excerpts: Sequence[Excerpt], unit: int) -> list[int]:
    """Number the runs of excerpts that stand close together in one chapter."""
    scenes = [0]
    for earlier, later in pairwise(excerpts):
        is_new = earlier.chapter_key != later.chapter_key or later.start - earlier.end > _SCENE_GAP * unit
        scenes.append(scenes[-1] + is_new)
    return scenes


def _without_mentions(excerpt: Excerpt) -> str:
    text = excerpt.folded
    for start, end in excerpt.mentions:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _credence(excerpt: Excerpt) -> float:
    """Say how likely it is that the excerpt's events happened, and to the subject. A speaker talks of others."""
    credence = _IF_UNREAL if is_unreal(excerpt.folded) else 1.0
    (_, mention_end), *later = excerpt.mentions
    return credence * _IF_ONLY_SPEAKING if not later and _SPEAKS.match(excerpt.folded, mention_end) else credence


def _distance(word: LifeWord, excerpt: Excerpt) -> int:
    """Count the characters between a word and the nearest mention."""
    return min(max(0, start - word.start - len(word.word), word.start - end) for start, end in excerpt.mentions)


def _shortlist(excerpts: Sequence[Excerpt], is_unspaced: bool) -> Sequence[int]:
    """Choose, in order, the places of the excerpts that are worth weighing."""
    places = range(len(excerpts))
    if len(places) <= _MOST_EVENTFUL + _MOST_SPREAD:
        return places
    eventful = heapq.nlargest(_MOST_EVENTFUL, places, key=lambda at: eventfulness(excerpts[at].folded, is_unspaced))
    spread = places[:: math.ceil(len(places) / _MOST_SPREAD)]
    return sorted({*eventful, *spread, *places[:_MOST_AT_AN_END], *places[-_MOST_AT_AN_END:]})


class Appraiser:
    """Weighs the excerpts of one subject, which must be in reading order."""

    def __init__(self, scope: Scope, all_excerpts: Sequence[Excerpt], unit: int) -> None:
        self._unit, self._is_unspaced = unit, unit == 1
        all_scenes, shortlist = _scenes(all_excerpts, unit), _shortlist(all_excerpts, self._is_unspaced)
        self.excerpts = excerpts = [all_excerpts[at] for at in shortlist]
        self._scenes = [all_scenes[at] for at in shortlist]
        self._scene_sizes = Counter(all_scenes)
        long_scenes = [scene for scene, size in self._scene_sizes.items() if size >= _LEAST_CLOSING_SCENE]
        self._closing_scene = max(long_scenes, default=self._scenes[-1])
        self._terms = [terms_in(_without_mentions(excerpt), self._is_unspaced) for excerpt in excerpts]
        terms_by_chapter: dict[tuple[int, int], list[str]] = defaultdict(list)
        for excerpt, terms in zip(excerpts, self._terms, strict=True):
            terms_by_chapter[excerpt.chapter_key] += terms
        near_chars = sum(len(excerpt.folded) for excerpt in excerpts)
        self._topics = topic_weights(scope, terms_by_chapter.values(), near_chars, self._is_unspaced)

    def _fits_its_place(self, word: LifeWord, index: int) -> bool:
        scene = self._scenes[index]
        if word.kind == "death":
            return scene >= self._closing_scene
        return word.kind in ("identity", "kin") and (scene == 0 or index < _OPENING_EXCERPTS)

    def _events(self, index: int) -> Worth:
        """Weigh the life words. Each tells of its kind of event in this scene, and of itself in the whole story."""
        excerpt, worth = self.excerpts[index], Worth()
        words = list(life_words_in(excerpt.folded, self._is_unspaced))
        credence = _credence(excerpt) if words else 0
        for word in words:
            value = KINDS[word.kind].weight * credence / (1 + _distance(word, excerpt) / self._unit / _HALVING_DISTANCE)
            if self._fits_its_place(word, index):
                value *= _IF_AT_THE_RIGHT_END
            if self._is_unspaced and len(word.word) > 1:  # one character is often part of some other word
                value *= _IF_SEVERAL_CHARACTERS
            in_the_scene = Point((word.kind, self._scenes[index]), _FADING_OF_A_SCENE)
            for point in (in_the_scene, Point(word.word, _FADING_OF_A_WORD)):
                worth[point] = max(worth.get(point, 0), value / 2)
        return worth

    def _recurring_words(self, index: int) -> Worth:
        """Weigh the excerpt's few words that most belong to the subject's story."""
        topics = sorted(self._terms[index] & self._topics.keys(), key=lambda term: (-self._topics[term], term))
        return {Point(term, _FADING_OF_A_TOPIC): self._topics[term] for term in topics[:_MOST_TOPICS]}

    def worth_of(self, index: int) -> Worth:
        """Give the points that one excerpt makes, each with what it is worth if nothing else has made it."""
        excerpt, scene = self.excerpts[index], self._scenes[index]
        worth = self._events(index) | self._recurring_words(index)
        worth[Point(scene, _FADING_OF_A_SCENE)] = _SCENE_WORTH * math.sqrt(self._scene_sizes[scene] / _USUAL_SCENE)
        if excerpt.is_taken_back:
            worth[Point(("retraction", scene), _FADING_OF_A_SCENE)] = _RETRACTION_WORTH
        share = 1 / (1 + _DISCOUNT_PER_LISTED_NAME * len(_LIST_MARK.findall(excerpt.written)))
        if not excerpt.has_every_term:
            share *= _IF_A_NAME_IS_ALONE
        return worth if share == 1 else {point: value * share for point, value in worth.items()}
