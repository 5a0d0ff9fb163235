"""Whom a surname with a title means: 林教头, 刘皇叔, 关公."""

from collections.abc import Callable, Iterator

import numpy as np

from booksapi.search.people.cast.chinese import words
from booksapi.search.people.cast.chinese.claims import StatedNames
from booksapi.search.people.cast.chinese.name_evidence import SHORTEST_NAME, neighbours
from booksapi.search.people.cast.chinese.persons import ChinesePersons
from booksapi.search.people.cast.joined_text import Places, distances, share_near
from booksapi.search.people.cast.memoize import once_per_name
from booksapi.search.people.cast.names import Owner

_ADDRESSES = words.OFFICES | words.OF_MEN | words.OF_WOMEN
_LEAST_MENTIONS = 10
# The bearer is named within a scene of this share of the mentions, and this many times as often as any other bearer.
_SCENE_REACH, _LEAST_COMPANY, _CLEAR_LEAD = 500, 0.6, 2
# Bearers are looked for within about ten chapters of the form of address, among the commonest strings.
_STAGE_REACH, _MOST_BEARERS = 50_000, 24
# Two names that speak within this reach of each other, for this share of the title's mentions, are in conversation.
_TURN_REACH, _MOST_TURNS = 100, 0.1


def is_an_address(name: str) -> bool:
    return name[1:] in _ADDRESSES and name not in words.TITLES


class TitledNames:
    """No sentence says whose these are, so they are told by the company that they keep."""

    def __init__(self, persons: ChinesePersons, stated: StatedNames) -> None:
        self._persons = persons
        self._stated = stated

    @once_per_name
    def _forms(self, surname: str) -> list[str]:
        """List the forms of address that a surname often has. Nobody's sex is known, so only the usual sex's count."""
        if not self._persons.is_surname(surname):
            return []
        story, places = self._persons.story, self._persons.places(surname)
        pairs = neighbours(story, places, range(1, 3), _LEAST_MENTIONS // 2)
        counts = neighbours(story, places, range(1, 2), _LEAST_MENTIONS // 2) + pairs
        # 宋公 is no form of address where it is mostly the start of 宋公明.
        pieces = {pair[0] for pair, times in pairs.items() if times > counts[pair[0]] / 2 and pair[1] not in words.ACTS}
        titles = {title for title in _ADDRESSES - pieces if counts[title] >= _LEAST_MENTIONS}
        of_women, of_men = titles & words.OF_WOMEN, titles - words.OF_WOMEN
        usual = max(of_men, of_women, key=lambda titles: sum(counts[title] for title in titles))
        return [surname + title for title in sorted(usual)]

    def _names_of(self, bearer: str) -> list[str]:
        """List a bearer's names roughly: his full name, its last two characters, and those that are stated."""
        return list(dict.fromkeys([bearer, bearer[-SHORTEST_NAME:], *self._stated.aliases_of(bearer)]))

    @once_per_name
    def _named_at(self, bearer: str) -> Places:
        return np.sort(np.concatenate([self._persons.places(name) for name in self._names_of(bearer)]))

    def _company(self, titled: str, bearer: str) -> float:
        return share_near(self._persons.places(titled), self._named_at(bearer), _SCENE_REACH)

    def possible_forms(self, name: str) -> list[str]:
        """List the forms of address that are close enough to a name to be its bearer's."""
        return [titled for titled in self._forms(name[0]) if self._company(titled, name) >= _LEAST_COMPANY]

    def _bearers(self, titled: str) -> Iterator[tuple[str, float]]:
        """Yield the people of the surname who keep a form of address company, each with its share, the most first."""
        persons, surname = self._persons, titled[0]
        places = persons.places(surname)
        on_stage = places[distances(places, persons.places(titled)) <= _STAGE_REACH]
        names = persons.strings_opening(surname, on_stage, _MOST_BEARERS)
        names += [surname + statement.given for statement in self._stated.with_surname(surname)]
        company = {name: self._company(titled, name) for name in names if not is_an_address(name)}
        for name in sorted(company, key=lambda name: -company[name]):
            if company[name] < _LEAST_COMPANY / _CLEAR_LEAD:
                return
            if name[1:] not in words.AFTER_A_NAME and persons.is_person_or_full_name(name):
                yield name, company[name]

    def _speeches(self, name: str) -> Places:
        places = self._persons.places(name)
        return places[words.IS_ACT.take(self._persons.story.characters(places, [len(name)])[:, 0])]

    def _take_turns(self, titled: str, bearer: str) -> bool:
        """Tell whether the two speak in turn, as a father and his son do. A narrator keeps to one name in a scene."""
        speeches = self._speeches(titled)
        others = np.sort(np.concatenate([self._speeches(name) for name in self._names_of(bearer)]))
        turns = len(speeches) * share_near(speeches, others, _TURN_REACH)
        return turns > _MOST_TURNS * len(self._persons.places(titled))

    def owner(self, titled: str, fuller_name: Callable[[str], str]) -> Owner | None:
        """Find the one bearer of the surname who is nearly always named close to this form of address."""
        if not is_an_address(titled) or titled not in self._forms(titled[0]):
            return None
        bearers = self._bearers(titled)
        best, company = next(bearers, ("", 0))
        if company < _LEAST_COMPANY or self._take_turns(titled, best):
            return None
        for rival, rival_company in bearers:
            if company >= _CLEAR_LEAD * rival_company:
                break
            if fuller_name(rival) != fuller_name(best):
                return None
        places = self._persons.places(titled)
        return Owner(best, int(places[distances(places, self._named_at(best)).argmin()]))
