"""The reasons that a Chinese book gives for taking one name as short for another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from booksapi.search.people.cast.chinese import words
from booksapi.search.people.cast.chinese.name_evidence import SHORTEST_NAME, neighbours
from booksapi.search.people.cast.chinese.persons import ChinesePersons
from booksapi.search.people.cast.chinese.statements import Statement
from booksapi.search.people.cast.memoize import once_per_name
from booksapi.search.people.cast.names import Owner
from booksapi.text.characters import fold

_LONGEST_SUBJECT = 4
# How far back the family of 长子名策 is looked for, and how many are tried.
_FAMILY_REACH, _MOST_FAMILIES = 300, 4
# An epithet stands right before the name this often, and in this share of its own occurrences.
_EPITHET_LENGTH, _LEAST_BESIDE, _LEAST_SHARE_BESIDE = 3, 3, 0.3


class StatedNames:
    """The statements of a story, looked up by name. Their positions are places."""

    def __init__(self, persons: ChinesePersons, statements: Iterable[Statement]) -> None:
        self._persons = persons
        self._by_ending: defaultdict[str, list[Statement]] = defaultdict(list)
        self._by_alias: defaultdict[str, list[Statement]] = defaultdict(list)
        self._by_surname: defaultdict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            self._by_surname[statement.surname].append(statement)
            self._by_ending[(statement.given or statement.subject)[-1:]].append(statement)
            for alias in _aliases_in(statement):
                self._by_alias[alias].append(statement)

    @once_per_name
    def _names_ending_in(self, given: str) -> list[str]:
        """List the likeliest full names for a given name."""
        before = neighbours(self._persons.story, self._persons.places(given), range(-1, 0))
        return [surname + given for surname, _ in before.most_common(_MOST_FAMILIES)]

    def _bearer(self, statement: Statement) -> str | None:
        """Work out whose names a statement gives."""
        persons = self._persons
        if statement.surname:
            return statement.surname + statement.given
        if statement.given:
            nearby, offset = persons.story.paragraph_around(statement.position, _FAMILY_REACH)
            earlier = fold(nearby[:offset])
            names = [name for name in self._names_ending_in(statement.given) if name[0] in earlier]
        else:
            names = [statement.subject[-length:] for length in range(_LONGEST_SUBJECT, SHORTEST_NAME - 1, -1)]
        return next((name for name in names if name and persons.is_person(name)), None)

    @once_per_name
    def about(self, name: str) -> list[Statement]:
        """List the statements that give the names of this name's bearer."""
        return [
            statement
            for statement in self._by_ending.get(name[-1], [])
            if (statement.subject.endswith(name) or statement.given in (name[1:], name[2:]))
            and self._bearer(statement) == name
        ]

    def with_surname(self, surname: str) -> list[Statement]:
        return self._by_surname.get(surname, [])

    def giving(self, alias: str) -> list[Statement]:
        return self._by_alias.get(alias, [])

    def aliases_of(self, name: str) -> list[str]:
        aliases = [alias for statement in self.about(name) for alias in _aliases_in(statement)]
        return [alias for alias in aliases if not alias.endswith(name)]

    def owners_of(self, alias: str) -> Iterator[Owner]:
        for statement in self.giving(alias):
            if (bearer := self._bearer(statement)) and not alias.endswith(bearer):
                yield Owner(bearer, statement.position)


def _aliases_in(statement: Statement) -> list[str]:
    """List the names that a statement gives besides the full one. A given name of one character is too common."""
    names = [statement.given, *statement.other_names]
    return [name for name in names if len(name) >= SHORTEST_NAME and name not in words.TITLES]


def _is_epithet(persons: ChinesePersons, epithet: str, name: str) -> bool:
    beside = len(persons.places(epithet + name))
    if beside < max(_LEAST_BESIDE, _LEAST_SHARE_BESIDE * len(persons.places(epithet))):
        return False
    if epithet[-1] + name in persons.surnamed_forms(name):
        return False
    holds_other_words = any(
        part in words.TITLES or persons.is_person(part) for part in (epithet[:-1], epithet[1:])
    ) or words.NOT_IN_AN_EPITHET.intersection(epithet)
    return not holds_other_words and persons.signs(epithet + name).opens > 0 and not persons.is_a_common_word(epithet)


def epithets_of(persons: ChinesePersons, name: str) -> list[str]:
    """List the nicknames that are mostly found right before a name, as 豹子头 is before 林冲."""
    before = neighbours(persons.story, persons.places(name), range(-_EPITHET_LENGTH, 0), _LEAST_BESIDE)
    return [text for text in before if _is_epithet(persons, text, name)]


def owners_of_epithet(persons: ChinesePersons, epithet: str) -> Iterator[Owner]:
    if len(epithet) != _EPITHET_LENGTH:
        return
    for length in (SHORTEST_NAME + 1, SHORTEST_NAME):
        after = neighbours(persons.story, persons.places(epithet), range(len(epithet), len(epithet) + length))
        for name, times in after.most_common(1):
            if times >= _LEAST_BESIDE and persons.is_person(name) and _is_epithet(persons, epithet, name):
                yield Owner(name, int(persons.places(epithet + name)[0]))
                return
