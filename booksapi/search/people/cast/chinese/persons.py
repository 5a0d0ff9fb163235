"""Which Chinese strings are people's names, and where each is mentioned."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from booksapi.search.people.cast.chinese import words
from booksapi.search.people.cast.chinese.name_evidence import SHORTEST_NAME, Signs, neighbours, signs_of
from booksapi.search.people.cast.chinese.statements import Statement, subjects_of
from booksapi.search.people.cast.joined_text import Places, Story
from booksapi.search.people.cast.memoize import once_per_name
from booksapi.search.people.whole_names import is_bound
from booksapi.text.characters import UNSPACED, codes_of, kind_table, text_of
from booksapi.text.common_words import CHINESE, PARTICLES, SELDOM_FIRST, SELDOM_LAST

# A name that opens with another person's (杨明远, 杨明) must be met this often, which 宝玉笑 and 宋江便 are not.
_LEAST_MET_IF_LONGER, _LEAST_SHARE_MET_IF_LONGER = 3, 0.08
# Fewer occurrences than this cannot give signs enough for a longer name.
_LEAST_OF_A_LONGER_NAME = 4
# A character that is not known as a surname is one if this share of its occurrences is before one given name.
_LEAST_SHARE_OF_SURNAME = 0.03
# Of a known surname, this share is enough. It rules out those that are far more often words, such as 时.
_LEAST_SHARE_OF_KNOWN_SURNAME = 0.003
# A full name follows a mark or a word of grammar this often. 时宝玉 does not, since its 时 ends 此时.
_LEAST_STANDING_FREE = 0.3


def is_titled(text: str) -> bool:
    """Tell whether the string is what may be a surname and a title, as 骆掌柜 is."""
    return text[1:] in words.AFTER_A_NAME and not words.ENDS_BEFORE_A_NAME[ord(text[0])]


class ChinesePersons:
    """Judges strings by the signs round them, and by the names that the book spells out."""

    def __init__(self, story: Story, statements: Iterable[Statement]) -> None:
        self.story = story
        self._stated_names: set[str] = set()
        self._stated_subjects: set[str] = set()
        self._stated_surnames: set[str] = set()
        self._surnames_by_alias: defaultdict[str, set[str]] = defaultdict(set)
        for statement in statements:
            for alias in statement.other_names:
                self._surnames_by_alias[alias].add(statement.surname or statement.subject[-2:-1])
            self._stated_subjects.update(subjects_of(statement))
            if statement.surname:
                self._stated_surnames.add(statement.surname)
                self._stated_names.add(statement.surname + statement.given)
        self._double_surnames = sorted(surname for surname in self._stated_surnames if len(surname) > 1)

    @once_per_name
    def places(self, text: str) -> Places:
        return self.story.find(text)

    @once_per_name
    def signs(self, text: str) -> Signs:
        return signs_of(self.story, self.places(text), len(text))

    def is_a_common_word(self, text: str) -> bool:
        """Tell whether the string is a title or a word of grammar, or has one at an edge."""
        if text in words.TITLES or text in CHINESE or text[:2] in CHINESE or text[-2:] in CHINESE:
            return True
        if text[0] in words.NOT_SURNAMES and text[1:] in words.TITLES:
            return True
        if text[0] in words.NEVER_FIRST or text[-1] in words.NEVER_LAST:
            return True
        if PARTICLES.intersection(text.removesuffix(words.WIFE_OF)):
            return True
        # 令狐冲 and 哪吒 open with such a character, but the rest is hardly found without it.
        return text[0] in SELDOM_FIRST and not is_bound(self.story.scope, text, text[1:])

    def _is_a_name_and_more(self, text: str) -> bool:
        """Tell whether the string is a name or a title with the next word run on, as 宝玉又 and 太太便 are."""
        for end in range(SHORTEST_NAME, len(text)):
            if text[end:] not in words.NAME_ENDINGS and (text[:end] in words.TITLES or self.is_person(text[:end])):
                signs = self.signs(text)
                is_seldom_met = signs.is_met < max(_LEAST_MET_IF_LONGER, _LEAST_SHARE_MET_IF_LONGER * signs.total)
                return is_seldom_met or text[-1] in SELDOM_LAST or len(text) > end + 1
        return False

    @once_per_name
    def is_person(self, text: str) -> bool:
        if text in self._stated_names:
            return not self.signs(text).rule_out_a_person
        if len(text) < SHORTEST_NAME or self.is_a_common_word(text):
            return False
        signs = self.signs(text)
        if is_titled(text) or (text in self._stated_subjects and signs.opens):
            return signs.allow_a_person
        return signs.show_a_person and not self._is_a_name_and_more(text)

    @once_per_name
    def is_surname(self, text: str) -> bool:
        """Tell whether the book uses this as a surname: 姓林, or 林 with a title as a person's name."""
        if text in self._stated_surnames:
            return True
        if len(text) > 1 or text in SELDOM_FIRST or text in words.NEVER_FIRST or words.TAKES_A_PERSON[ord(text)]:
            return False
        return text in self._surnames_in_use

    @cached_property
    def _surnames_in_use(self) -> set[str]:
        """The characters that stand in 姓林的, or between a verb and a title, as in 见林先生."""
        story = self.story
        after_cue = story.characters(self.places("姓"), range(-1, 3))
        is_named = (after_cue[:, 0] != ord("百")) & np.isin(after_cue[:, 3], codes_of("的,。"))
        titles = np.sort(np.concatenate([self.places(title) for title in words.AFTER_A_SURNAME]))
        before_title = story.characters(titles, range(-2, 0))
        is_met = words.TAKES_A_PERSON.take(before_title[:, 0])
        met = Counter(text_of(before_title[is_met, 1]))
        return {
            *text_of(after_cue[is_named, 2]),
            *(
                text
                for text, times in met.items()
                if times > 1 and times >= _LEAST_SHARE_OF_KNOWN_SURNAME * story.count(text)
            ),
        } - words.NOT_SURNAMES

    def _is_full_name(self, surname: str, given: str, times: int) -> bool:
        """Tell whether what stands before a name this many times is its surname, and not the end of another word."""
        full = surname + given
        if surname in self._surnames_by_alias.get(given, ()):
            return True
        if surname in words.NEVER_FIRST or words.ENDS_BEFORE_A_NAME[ord(surname[0])]:
            return False
        if times >= max(
            _LEAST_OF_A_LONGER_NAME, _LEAST_SHARE_OF_SURNAME * self.story.count(surname)
        ) and self.is_person(full):
            return True
        if not self.is_surname(surname):
            return False
        is_by_chance = times < _LEAST_SHARE_OF_KNOWN_SURNAME * self.story.count(surname)
        if given not in self._surnames_by_alias and (is_by_chance or given[0] in self._stated_surnames):
            return False
        before = self.story.characters(self.places(full), [-1])[:, 0]
        stands_free = (kind_table().take(before) != UNSPACED) | words.ENDS_BEFORE_A_NAME.take(before)
        return bool(stands_free.mean() >= _LEAST_STANDING_FREE)

    @once_per_name
    def surnamed_forms(self, name: str) -> list[str]:
        """List the full names that end in this one: 林黛玉 for 黛玉, 诸葛孔明 for 孔明."""
        if len(name) != SHORTEST_NAME or name in self._stated_names:
            return []
        places = self.places(name)
        before = neighbours(self.story, places, range(-1, 0))
        double = [text for text in self._double_surnames if text[-1] in before and len(self.places(text + name))]
        double = [text for text in double if self._is_full_name(text, name, len(self.places(text + name)))]
        single = [
            text
            for text, times in before.items()
            if (times >= _LEAST_OF_A_LONGER_NAME or self.is_surname(text) or name in self._surnames_by_alias)
            and not any(surname.endswith(text) for surname in double)
            and self._is_full_name(text, name, times)
        ]
        return [surname + name for surname in double + single]

    def is_person_or_full_name(self, text: str) -> bool:
        """Tell whether this is a name, counting one too that is too rare for signs but ends in a name: 林黛玉."""
        given = text[-SHORTEST_NAME:]
        return self.is_person(text) or (text != given and self.is_person(given) and text in self.surnamed_forms(given))

    def strings_opening(self, surname: str, places: Places, most: int) -> list[str]:
        """List the commonest strings that are a surname, at these of its places, and one or two more letters."""
        start = len(surname)
        given = neighbours(self.story, places, range(start, start + 1), least=2)
        given += neighbours(self.story, places, range(start, start + 2), least=2)
        names = (surname + text for text, _ in given.most_common())
        return list(islice((name for name in names if not self.is_a_common_word(name)), most))

    def _lengthened_forms(self, name: str) -> list[str]:
        """List the names that open with this one: 凤姐儿, 周瑞家的, and another person's such as 杨明远."""
        places = self.places(name)
        met = places[words.TAKES_A_PERSON.take(self.story.characters(places, [-1])[:, 0])]
        following = neighbours(self.story, met, range(len(name), len(name) + 1))
        # Only a few of the characters that follow a name do so where it is met, and a longer name must be met.
        endings = [
            text for text, times in following.items() if times >= _LEAST_MET_IF_LONGER and text not in SELDOM_LAST
        ]
        if words.WIFE_OF[0] in following:
            endings.append(words.WIFE_OF)
        return [name + ending for ending in endings if self.is_person(name + ending)]

    @once_per_name
    def mentions(self, name: str) -> Places:
        """List where the name stands, other than inside a longer name."""
        places = self.places(name)
        is_alone = np.ones(len(places), dtype=bool)
        for longer in self.surnamed_forms(name) + self._lengthened_forms(name):
            is_alone[places.searchsorted(self.places(longer) + longer.index(name))] = False
        return places[is_alone]
