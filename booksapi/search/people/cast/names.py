"""What the rules of a language must say about names, so that people can be made of them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from booksapi.search.people.cast.joined_text import Places, Story


class Owner(NamedTuple):
    """The fuller name that another stands for, and the place that shows it."""

    name: str
    place: int


class NameRules(Protocol):
    """The names of one story. A name is folded text, and has at most one owner: so no alias can join two people."""

    story: Story
    joiners: frozenset[str]  # what stands between two names in a list, or when one speaks to the other
    description: re.Pattern[str]  # finds, in a sentence with NAME_MARK for the name, that it says who this is
    sentence_chars: int  # the longest introduction

    def candidates(self) -> Iterator[str]:
        """Yield names of people, roughly the most mentioned first."""

    def meant_by(self, asked: str) -> list[str]:
        """List the names that a user may mean, however minor their bearers."""

    def is_person(self, name: str) -> bool:
        """Tell whether the text gives signs that this is a person's name."""

    def mentions(self, name: str) -> Places:
        """List where the name stands, other than inside a longer name."""

    def surnamed_forms(self, name: str) -> list[str]:
        """List the full names that a search for this given name also finds, whoever bears them."""

    def owner(self, name: str) -> Owner | None:
        """Find the one fuller name that this stands for, if the text leaves no doubt."""

    def possible_aliases(self, name: str) -> Iterable[str]:
        """List at least every name whose owner is this one."""

    def presentations(self, name: str) -> list[int]:
        """List the places where the book gives this name formally, as in 姓…名…."""


NAME_MARK = "\ufffc"
