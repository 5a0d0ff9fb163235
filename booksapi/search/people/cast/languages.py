"""Choosing the rules for a story, and reading what they need from its blocks."""

from collections.abc import Callable
from typing import NamedTuple

from booksapi.search.match.block import Block
from booksapi.search.people.cast.chinese.rules import ChineseRules
from booksapi.search.people.cast.chinese.statements import Statement, read_statements
from booksapi.search.people.cast.english.forms import NO_FORMS, Forms, read_forms
from booksapi.search.people.cast.english.rules import EnglishRules
from booksapi.search.people.cast.joined_text import Story
from booksapi.search.people.cast.names import NameRules
from booksapi.text.languages import is_cjk

_BYTES_PER_STATEMENT, _BYTES_PER_FORM, _BYTES_PER_MENTION = 400, 450, 5


class BlockNames(NamedTuple):
    """What one pass over a block finds. It holds no judgement, so it serves any range of the block's chapters."""

    statements: list[Statement]
    forms: Forms

    @classmethod
    def read(cls, block: Block) -> "BlockNames":
        return cls(read_statements(block), NO_FORMS) if is_cjk(block.language) else cls([], read_forms(block))

    @property
    def nbytes(self) -> int:
        forms = sum(_BYTES_PER_FORM + _BYTES_PER_MENTION * len(each.signs) for each in self.forms.sightings.values())
        return _BYTES_PER_STATEMENT * (1 + len(self.statements)) + forms


def rules_for(story: Story, language: str, names_in: Callable[[Block], BlockNames] = BlockNames.read) -> NameRules:
    """Make the rules of a language for a story. `names_in` may answer from a cache."""
    stretches = story.scope.stretches
    found = [names_in(stretch.block) for stretch in stretches]
    if not is_cjk(language):
        return EnglishRules(story, [names.forms for names in found])
    statements = [
        Statement(origin + statement.position, *statement[1:])
        for stretch, origin, names in zip(stretches, story.origins, found, strict=False)
        for statement in names.statements
        if stretch.start <= statement.position < stretch.end
    ]
    return ChineseRules(story, statements)
