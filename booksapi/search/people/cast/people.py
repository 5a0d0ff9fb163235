"""The people of a story: the most mentioned, or those who bear one name."""

from collections import Counter
from typing import NamedTuple

from booksapi.search.people.cast.groups import NameGroup, groups_with
from booksapi.search.people.cast.introductions import introducing_place, sentence_at
from booksapi.search.people.cast.names import NameRules
from booksapi.text.characters import fold

# Candidates come only roughly in order, so this many more people than were asked for are counted.
_SPARE_PEOPLE = 10
_SPELLINGS_SAMPLED = 9


class PersonName(NamedTuple):
    """One of a person's names, as the book writes it."""

    text: str
    mentions: int
    evidence: int  # the place that ties it to the person's other names


class FoundPerson(NamedTuple):
    """A person, with places in the story."""

    names: list[PersonName]  # the most used first
    first: int
    intro_place: int
    intro: str
    namesakes: list[str]  # other people's full names, which end in one of these


def _mention_count(rules: NameRules, group: NameGroup) -> int:
    return sum(len(rules.mentions(name)) for name in group.names)


def _as_written(rules: NameRules, name: str) -> str:
    """Give a name in the form that an even sample of its mentions has most."""
    places = rules.mentions(name)
    sample = places[:: 1 + len(places) // _SPELLINGS_SAMPLED].tolist()
    forms = Counter(" ".join(rules.story.text(place, len(name)).split()) for place in sample)
    return forms.most_common(1)[0][0] if forms else name


def _person(rules: NameRules, group: NameGroup) -> FoundPerson:
    names = sorted(group.names, key=lambda name: -len(rules.mentions(name)))
    intro_place = introducing_place(rules, names)
    first = min([intro_place, *(int(place) for name in names for place in rules.mentions(name)[:1])])
    # The fullest name has no owner. What ties it in is what ties the first of the others to it.
    evidence = {group.fullest: next(iter(group.evidence.values()), first)} | group.evidence
    return FoundPerson(
        [PersonName(_as_written(rules, name), len(rules.mentions(name)), evidence[name]) for name in names],
        first,
        intro_place,
        sentence_at(rules, intro_place)[0],
        [full for name in names for full in rules.surnamed_forms(name) if full not in names],
    )


def _most_mentioned(rules: NameRules, groups: list[NameGroup], limit: int) -> list[FoundPerson]:
    distinct = {group.fullest: group for group in groups}.values()
    ranked = sorted(distinct, key=lambda group: (-_mention_count(rules, group), group.fullest))
    return [_person(rules, group) for group in ranked[:limit]]


def main_people(rules: NameRules, limit: int) -> list[FoundPerson]:
    """List the most mentioned people."""
    groups: dict[str, NameGroup] = {}
    people: dict[str, NameGroup] = {}
    for name in rules.candidates():
        rules.story.scope.deadline.check()
        if name not in groups:
            groups |= groups_with(rules, name)
        people[groups[name].fullest] = groups[name]
        if len(people) >= limit + _SPARE_PEOPLE:
            break
    return _most_mentioned(rules, list(people.values()), limit)


def bearer_of(rules: NameRules, asked: str) -> list[FoundPerson]:
    """List the one person who has exactly this name, or nobody."""
    name = fold(asked)
    if name and len(rules.mentions(name)):
        group = groups_with(rules, name)[name]
        if any(map(rules.is_person, group.names)):
            return [_person(rules, group)]
    return []


def people_called(rules: NameRules, asked: str, limit: int) -> list[FoundPerson]:
    """List the people whom a name may mean: one, unless it is shared, as a surname is."""
    return _most_mentioned(rules, [groups_with(rules, name)[name] for name in rules.meant_by(asked)], limit)
