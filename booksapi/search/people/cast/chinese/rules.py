"""Deciding whose a Chinese name is."""

import re
from collections.abc import Iterator

import numpy as np

from booksapi.search.people.cast.chinese import words
from booksapi.search.people.cast.chinese.claims import StatedNames, epithets_of, owners_of_epithet
from booksapi.search.people.cast.chinese.name_evidence import SHORTEST_NAME, signs_of, subjects_of_acts
from booksapi.search.people.cast.chinese.persons import ChinesePersons, is_titled
from booksapi.search.people.cast.chinese.statements import Statement, subjects_of
from booksapi.search.people.cast.chinese.titles import TitledNames
from booksapi.search.people.cast.joined_text import Places, Story, share_near
from booksapi.search.people.cast.memoize import once_per_name
from booksapi.search.people.cast.names import Owner
from booksapi.text.characters import fold

# Two names keep company if they stand within about a chapter of each other.
_COMPANY_REACH = 3000
# An alias that gives no signs of being a name is a common word, unless this share of it keeps its owner company.
_LEAST_COMPANY = 0.3
# Of several who claim an alias, one must keep it company this many times as often as any other.
_CLEAR_LEAD = 2
# A string that occurs more often than this would have given signs, if it were a person's name.
_MOST_MENTIONS_WITHOUT_SIGNS = 30
_LEAST_ACTS, _COUNTED_AT_ONCE, _MOST_BEARERS = 2, 400, 40
_LONGEST_SURNAME = 2


class ChineseRules:
    """The `NameRules` of Chinese."""

    joiners = words.JOINERS
    description = re.compile(words.DESCRIPTION)
    sentence_chars = 100

    def __init__(self, story: Story, statements: list[Statement]) -> None:
        self.story = story
        self._statements = statements
        self._persons = ChinesePersons(story, statements)
        self._stated = StatedNames(self._persons, statements)
        self._titled = TitledNames(self._persons, self._stated)

    def is_person(self, name: str) -> bool:
        return self._persons.is_person(name)

    def mentions(self, name: str) -> Places:
        return self._persons.mentions(name)

    def surnamed_forms(self, name: str) -> list[str]:
        return self._persons.surnamed_forms(name)

    def candidates(self) -> Iterator[str]:
        acts = subjects_of_acts(self.story)
        acts.update([name for statement in self._statements for name in subjects_of(statement)] * _LEAST_ACTS)
        by_acts = [name for name, times in acts.most_common() if times >= _LEAST_ACTS or is_titled(name)]
        # Counting every string would be slow, so those that act most are counted first.
        for start in range(0, len(by_acts), _COUNTED_AT_ONCE):
            batch = [
                name for name in by_acts[start : start + _COUNTED_AT_ONCE] if not self._persons.is_a_common_word(name)
            ]
            yield from filter(self.is_person, sorted(batch, key=lambda name: -self.story.count(name)))

    def meant_by(self, asked: str) -> list[str]:
        name = fold("".join(asked.split()))
        if self.is_person(name):
            return [name]
        if len(name) <= _LONGEST_SURNAME and self._persons.is_surname(name):
            return self._bearers_of(name)
        signs = self._persons.signs(name)
        is_minor = 0 < signs.total <= _MOST_MENTIONS_WITHOUT_SIGNS and not signs.rule_out_a_person
        is_named = bool(self.presentations(name) or self.owner(name))
        return [name] if is_named or (is_minor and not self._persons.is_a_common_word(name)) else []

    def _bearers_of(self, surname: str) -> list[str]:
        """List the most mentioned people whose names open with a surname."""
        names = self._persons.strings_opening(surname, self._persons.places(surname), _MOST_BEARERS)
        return list(filter(self._persons.is_person_or_full_name, names))

    def presentations(self, name: str) -> list[int]:
        return [statement.position for statement in self._stated.about(name) + self._stated.giving(name)]

    def _stated_owner(self, surname: str, alias: str) -> Owner | None:
        """Find the bearer of this surname who is said to have this other name: 关羽, for 关 and 云长."""
        return next((owner for owner in self._stated.owners_of(alias) if owner.name.startswith(surname)), None)

    def _claims(self, name: str) -> list[Owner]:
        """List the fuller names that there is a reason to think this one stands for."""
        persons = self._persons
        claims = list(self._stated.owners_of(name))
        if name.endswith(words.PET_ENDING) and self.is_person(name[:-1]) and self.is_person(name):
            return [Owner(name[:-1], int(persons.places(name)[0]))]
        surname, ending = name[:-SHORTEST_NAME], name[-SHORTEST_NAME:]
        if surname and name in persons.surnamed_forms(ending) and (owner := self._stated_owner(surname, ending)):
            claims.append(owner)
        if not persons.is_a_common_word(name) and signs_of(self.story, self.mentions(name), len(name)).allow_a_person:
            claims += [
                Owner(full, int(persons.places(full)[0]))
                for full in persons.surnamed_forms(name)
                if not self._stated_owner(full.removesuffix(name), name)
            ]
        claims = [claim for claim in claims if claim.name != name] or list(owners_of_epithet(persons, name))
        return list({claim.name: claim for claim in reversed(claims)}.values())

    def _company(self, alias: str, claim: Owner) -> float:
        """Say what share of an alias's mentions are near the name that claims it."""
        places = np.sort(np.append(self.mentions(claim.name), claim.place))
        return share_near(self.mentions(alias), places, _COMPANY_REACH)

    @once_per_name
    def owner(self, name: str) -> Owner | None:
        if not len(self.mentions(name)):
            return None
        ranked = sorted(((self._company(name, claim), claim) for claim in self._claims(name)), reverse=True)
        if not ranked:
            return self._titled.owner(name, self._fuller_name)
        (company, best), *rivals = ranked
        if rivals and company <= _CLEAR_LEAD * rivals[0][0]:
            return None
        return best if company >= _LEAST_COMPANY or self.is_person(name) else None

    def _fuller_name(self, name: str) -> str:
        owner = self.owner(name)
        return owner.name if owner else name

    def possible_aliases(self, name: str) -> list[str]:
        stated = self._stated.aliases_of(name)
        surnamed = [full for alias in stated for full in self._persons.surnamed_forms(alias)]
        by_form = [name[-SHORTEST_NAME:], name + words.PET_ENDING]
        return [*stated, *surnamed, *by_form, *epithets_of(self._persons, name), *self._titled.possible_forms(name)]
