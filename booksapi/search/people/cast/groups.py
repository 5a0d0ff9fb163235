"""Gathering the names of one person. A wrong merge is worse than a missed alias, so any doubt keeps names apart."""

from dataclasses import dataclass, field

import numpy as np

from booksapi.search.people.cast.names import NameRules
from booksapi.text.characters import fold

# Two names are two people if they stand joined this often, or for this share of the rarer one's mentions.
_OFTEN_JOINED, _SHARE_JOINED = 3, 0.05
_LONGEST_JOINER = 6


@dataclass
class NameGroup:
    """The names of one person."""

    fullest: str
    evidence: dict[str, int] = field(default_factory=dict)  # for each other name, the place that ties it in

    @property
    def names(self) -> list[str]:
        return [self.fullest, *self.evidence]


def _times_joined(rules: NameRules, first: str, second: str) -> int:
    """Count the places where a joiner and the second name follow the first."""
    ends, starts = rules.mentions(first) + len(first), rules.mentions(second)
    if not len(starts):
        return 0
    gaps = starts.take(starts.searchsorted(ends), mode="clip") - ends
    close = np.flatnonzero((gaps > 0) & (gaps <= _LONGEST_JOINER))
    return sum(fold(rules.story.text(int(ends[at]), int(gaps[at]))) in rules.joiners for at in close)


def are_two_people(rules: NameRules, one: str, other: str) -> bool:
    """Tell whether the names stand in one list, or one speaks to the other."""
    joined = _times_joined(rules, one, other) + _times_joined(rules, other, one)
    rarer = min(len(rules.mentions(one)), len(rules.mentions(other)))
    return joined >= _OFTEN_JOINED or joined > _SHARE_JOINED * rarer


def _fullest_name(rules: NameRules, name: str) -> str:
    """Follow owners as far as they lead. Where they lead in a circle, every name of it gives the same answer."""
    path = [name]
    while owner := rules.owner(path[-1]):
        if owner.name in path:
            return min(path[path.index(owner.name) :])
        path.append(owner.name)
    return path[-1]


def groups_with(rules: NameRules, name: str) -> dict[str, NameGroup]:
    """Give the group of this name, and of each name that owners tie to it. They may turn out to be several people."""
    fullest = _fullest_name(rules, name)
    groups = {fullest: NameGroup(fullest)}
    waiting = [fullest]
    while waiting:
        fuller = waiting.pop(0)
        group = groups[fuller]
        aliases = set(rules.possible_aliases(fuller)) - set(groups)
        for alias in sorted(aliases, key=lambda alias: (-len(rules.mentions(alias)), alias)):
            owner = rules.owner(alias)
            if owner is None or owner.name != fuller:
                continue
            waiting.append(alias)
            if any(are_two_people(rules, alias, known) for known in group.names):
                groups[alias] = NameGroup(alias)
            else:
                group.evidence[alias] = owner.place
                groups[alias] = group
    return {name: NameGroup(name)} | groups
