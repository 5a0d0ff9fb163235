"""Deciding whose an English name is."""

import re
from collections import Counter
from collections.abc import Iterator

from booksapi.search.people.cast.english import words
from booksapi.search.people.cast.english.forms import Forms
from booksapi.search.people.cast.english.persons import EnglishPersons, parts_of
from booksapi.search.people.cast.joined_text import Places, Story, share_near
from booksapi.search.people.cast.memoize import once_per_name
from booksapi.search.people.cast.names import Owner
from booksapi.text.characters import fold

# Of the people whom a short form could mean, one must have this share of the mentions.
_CLEAR_SHARE = 0.75
# A short form must be used within about a chapter of the long one, somewhere.
_COMPANY_REACH = 15_000


def _is_within(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """Tell whether the short name's words stand in the long one in order, as its start or with its last word."""
    rest = iter(long)
    return all(word in rest for word in short) and (short[0] == long[0] or short[-1] == long[-1])


class EnglishRules:
    """The `NameRules` of English, which serve any language that gives names capitals as far as they can."""

    joiners = words.JOINERS
    description = re.compile(words.DESCRIPTION)
    sentence_chars = 300

    def __init__(self, story: Story, forms_by_stretch: list[Forms]) -> None:
        self.story = story
        self._persons = EnglishPersons(story, forms_by_stretch)
        self._renamings = [
            renaming._replace(position=origin + renaming.position)
            for stretch, origin, forms in zip(story.scope.stretches, story.origins, forms_by_stretch, strict=False)
            for renaming in forms.renamings
            if stretch.start <= renaming.position < stretch.end
        ]

    def is_person(self, name: str) -> bool:
        return self._persons.is_person(name)

    def mentions(self, name: str) -> Places:
        return self._persons.mentions(name)

    def candidates(self) -> Iterator[str]:
        return filter(self.is_person, self._persons.most_mentioned())

    def meant_by(self, asked: str) -> list[str]:
        title, name_words = parts_of(fold(asked))
        forms = [
            form for form in self._persons.forms_with(name_words[0]) if _is_within(name_words, parts_of(form).words)
        ]
        exact = [form for form in forms if parts_of(form) == (title, name_words)]
        if title or len(name_words) > 1:
            return exact or [form for form in forms if parts_of(form).title in (title, "") or not title]
        return exact + [form for form in forms if self.is_person(form)] or forms

    def surnamed_forms(self, name: str) -> list[str]:
        return []  # a first name that two people bear is nobody's alias

    def presentations(self, name: str) -> list[int]:
        return []

    def _could_stand_for(self, short: str, long: str) -> bool:
        """Tell whether the long form says all that the short one does, and more."""
        persons = self._persons
        (title, short_words), (long_title, long_words) = parts_of(short), parts_of(long)
        if not _is_within(short_words, long_words):
            return False
        if short_words == long_words:
            return not title and bool(long_title) and (len(short_words) == 1 or long_title not in words.OF_WIVES)
        if title and title != long_title and (long_title or title in words.OF_WIVES):
            return False
        if title and not long_title and title not in words.EVERYDAY_TITLES and short_words[0] == long_words[0]:
            return False
        if long_title in words.OF_WIVES and short_words[0] == long_words[0] and not title:
            return False
        if title in words.SEX_OF_TITLE:
            is_given_name = short_words[0] == long_words[0] and title not in words.OF_WIVES
            return persons.sex(long) == words.SEX_OF_TITLE[title] or (is_given_name and not persons.sex(long))
        return True

    def _is_titled_otherwise(self, short: str, long: str) -> bool:
        """Tell whether the bearer of the long name goes by another title, or by title and given name.

        Where a son is "Mr. Godfrey", it is because "Mr. Ablewhite" is his father. Only a younger sister is
        "Miss Elizabeth Bennet" and "Miss Elizabeth", since the eldest is "Miss Bennet".
        """
        persons = self._persons
        (title, short_words), long_words = parts_of(short), parts_of(long).words
        if not title or short_words[0] == long_words[0]:
            return False
        titled = [(parts_of(form), persons.count(form)) for form in persons.forms_with(long_words[0])]
        by_given_name = sum(count for parts, count in titled if parts.title and parts.words == long_words[:1])
        titles = {parts.title for parts, _ in titled if parts.title and parts.words == long_words}
        if title == "miss":
            return bool(titles and by_given_name)
        return by_given_name > persons.count(short) or bool(titles and title not in titles)

    def _final_owner(self, name: str) -> str:
        while owner := self._owner_by_form(name):
            name = owner
        return name

    @once_per_name
    def _owner_by_form(self, name: str) -> str | None:
        """Find the longer form that this one shortens, where nearly all the longer forms are of one person."""
        persons = self._persons
        title, name_words = parts_of(name)
        longer = [form for form in persons.forms_with(name_words[-1]) if self._could_stand_for(name, form)]
        if not title and len(name_words) == 1:
            longer = self._likely_for_one_word(name, longer)
        mentions_by_person: Counter[str] = Counter()
        for form in longer:
            mentions_by_person[self._final_owner(form)] += persons.count(form)
        for person, mentions in mentions_by_person.most_common(1):
            if mentions >= _CLEAR_SHARE * mentions_by_person.total():
                best = max((form for form in longer if self._final_owner(form) == person), key=persons.count)
                keeps_company = share_near(self.mentions(best), self.mentions(name), _COMPANY_REACH) > 0
                return best if keeps_company and not self._is_titled_otherwise(name, best) else None
        return None

    def _likely_for_one_word(self, name: str, longer: list[str]) -> list[str]:
        """Leave out the forms of the other sex: "Darcy" is followed by "he", so it is not Miss Darcy."""
        sex = self._persons.sex(name)
        return [form for form in longer if not sex or self._persons.sex(form) in (sex, None)]

    @once_per_name
    def owner(self, name: str) -> Owner | None:
        if not self._persons.could_be_a_name(name):
            return None
        if longer := self._owner_by_form(name):
            return Owner(longer, int(self.mentions(longer)[0]))
        for position, fuller, alias in self._renamings:
            if self._final_owner(alias) == name != self._final_owner(fuller) and self._persons.could_be_a_name(fuller):
                return Owner(fuller, position)
        return None

    def possible_aliases(self, name: str) -> list[str]:
        shorter = [form for word in parts_of(name).words for form in self._persons.forms_with(word)]
        return shorter + [self._final_owner(alias) for _, fuller, alias in self._renamings if fuller == name]
