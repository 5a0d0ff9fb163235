"""Telling a person's name from other Chinese strings, by what stands on either side of it."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from booksapi.search.people.cast.chinese import words
from booksapi.search.people.cast.joined_text import Places, Story
from booksapi.text.characters import UNSPACED, kind_table, text_of

SHORTEST_NAME, LONGEST_NAME = 2, 6
_CODE_BITS = 21
_MENTIONS_SAMPLED, _ACTS_SAMPLED = 1000, 60_000
# The shares of its mentions in which a name acts, is met and opens a clause, at least; and is counted, at most.
_LEAST_ACTING, _LEAST_MET, _LEAST_OPENING, _MOST_COUNTED = 0.005, 0.035, 0.25, 0.04
# A name with fewer mentions than this may not have been met yet, so it is enough that it owns something.
_FEW_MENTIONS = 40
# Something that acts this often is a person, even though others go to them as they would to a place.
_PLAINLY_ACTING = 0.1


class Signs(NamedTuple):
    """How often a string stands in each kind of company, out of `total` times."""

    total: int
    acts: int  # it opens a clause and then speaks, hears or thinks: 宝玉笑道
    is_met: int  # 见宝玉
    is_counted: int  # 一个和尚
    is_gone_to: int  # 到荆州
    opens: int  # a clause
    owns: int  # 宝玉的

    @property
    def rule_out_a_person(self) -> bool:
        """Tell whether the string is used as a common noun or a place is."""
        is_a_place = self.is_gone_to > 2 * self.is_met and self.acts < _PLAINLY_ACTING * self.total
        return is_a_place or self.is_counted > max(2, _MOST_COUNTED * self.total)

    @property
    def allow_a_person(self) -> bool:
        """Apply the looser test, for a string that is shaped like a name: it often acts or is met."""
        return self.acts + self.is_met >= max(1, _PLAINLY_ACTING * self.total) and not self.rule_out_a_person

    @property
    def show_a_person(self) -> bool:
        """Tell whether the string both acts and is met. An adverb such as 连忙 does only the first."""
        # The person whom a story follows is seldom met, since it is they who meet the others.
        is_followed = self.is_met > 0 and self.acts >= _PLAINLY_ACTING * self.total
        is_enough_to_own = is_followed or self.total < _FEW_MENTIONS
        is_a_noun = self.is_met >= max(1, _LEAST_MET * self.total) or (is_enough_to_own and self.owns > 0)
        return (
            self.acts >= max(1, _LEAST_ACTING * self.total)
            and is_a_noun
            and self.opens >= _LEAST_OPENING * self.total
            and not self.rule_out_a_person
        )


def signs_of(story: Story, places: Places, length: int) -> Signs:
    """Count the signs round an even sample of a string's places."""
    sample = places[:: 1 + len(places) // _MENTIONS_SAMPLED]
    before, after = story.characters(sample, [-1, length]).T
    opens = kind_table().take(before) != UNSPACED
    kinds = (
        opens & words.IS_ACT.take(after),
        words.TAKES_A_PERSON.take(before),
        words.COUNTS_A_NOUN.take(before),
        words.TAKES_A_PLACE.take(before),
        opens,
        after == ord("的"),
    )
    return Signs(len(sample), *(int(np.count_nonzero(kind)) for kind in kinds))


def neighbours(story: Story, places: Places, offsets: range, least: int = 1) -> Counter[str]:
    """Count the runs of letters that fill these offsets, at most three, from at least so many of the places."""
    rows = story.characters(places, offsets)
    rows = rows[(kind_table().take(rows) == UNSPACED).all(axis=1)]
    # Numbers are counted far sooner than strings, and three codes fit in one.
    shifts = _CODE_BITS * np.arange(len(offsets))
    packed, counts = np.unique(rows @ (1 << shifts), return_counts=True)
    codes = (packed[counts >= least, None] >> shifts) % (1 << _CODE_BITS)
    texts = codes.astype(np.uint32).view(f"U{len(offsets)}").ravel().tolist()
    return Counter(dict(zip(texts, counts[counts >= least].tolist(), strict=True)))


def subjects_of_acts(story: Story) -> Counter[str]:
    """Count the strings that stand between the start of a clause and an act, at an even sample of the acts."""
    places = np.sort(np.concatenate([story.find(act) for act in words.ACTS]))
    rows = story.characters(places[:: 1 + len(places) // _ACTS_SAMPLED], range(-LONGEST_NAME - 1, 0))
    is_letter = kind_table().take(rows) == UNSPACED
    runs_up_to_act = np.logical_and.accumulate(is_letter[:, ::-1], axis=1)[:, ::-1]
    fits = runs_up_to_act[:, -SHORTEST_NAME] & ~runs_up_to_act[:, 0]
    return Counter(text_of(np.where(runs_up_to_act[fits], rows[fits], np.uint32(ord(" ")))).split())
