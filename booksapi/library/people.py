"""The people of a selection, with refs, kept for the next call."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from booksapi.library.cache import Caches
from booksapi.library.selected_text import SelectedText
from booksapi.library.selection import SelectedBook, Selection
from booksapi.model import BookRef, Person
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block
from booksapi.search.people.arc.subject import Identity
from booksapi.search.people.cast.joined_text import Story
from booksapi.search.people.cast.languages import BlockNames, rules_for
from booksapi.search.people.cast.names import NameRules
from booksapi.search.people.cast.people import FoundPerson, bearer_of, main_people, people_called
from booksapi.search.query import Query
from booksapi.text.characters import fold
from booksapi.text.languages import is_cjk

# Each name that is looked up takes some milliseconds, and a query may have dozens of terms.
_MOST_LOOKED_UP = 4


class _Cast:
    """The people of books that the same rules apply to, which are read as one story."""

    def __init__(self, books: Sequence[SelectedBook], caches: Caches, deadline: Deadline) -> None:
        self._books = books
        self._caches = caches
        self._deadline = deadline
        self._key = tuple((book.id, book.info.text_hash, book.language, book.chapters) for book in books)

    def most_mentioned(self, limit: int) -> list[Person]:
        return self._caches.casts.load((self._key, limit), lambda: self._with_refs(main_people(self._rules, limit)))

    def called(self, name: str, limit: int) -> list[Person]:
        key = (self._key, name, limit)
        return self._caches.namesakes.load(key, lambda: self._with_refs(people_called(self._rules, name, limit)))

    def bearers_of(self, name: str) -> list[Person]:
        """List the person who has exactly this name, or nobody."""
        return self._caches.namesakes.load((self._key, name), lambda: self._with_refs(bearer_of(self._rules, name)))

    @cached_property
    def _text(self) -> SelectedText:
        return SelectedText.of(self._books, self._deadline)

    def _names_in(self, block: Block) -> BlockNames:
        stretches = zip(self._text.scope.stretches, self._text.books, strict=True)
        text_hash = next(book.info.text_hash for stretch, book in stretches if stretch.block is block)
        key = (text_hash, block.language, block.chapter_numbers.tobytes())
        return self._caches.block_names.load(key, lambda: BlockNames.read(block))

    @cached_property
    def _rules(self) -> NameRules:
        return rules_for(Story(self._text.scope), self._books[0].language, self._names_in)

    def _ref(self, place: int) -> BookRef:
        story = self._rules.story
        stretch, position = story.locate(place)
        return BookRef(self._text.books[story.stretch_at(place)].id, stretch.block.ref_at(position))

    def _with_refs(self, people: list[FoundPerson]) -> list[Person]:
        return [
            Person(
                name=person.names[0].text,
                other_names={name.text: self._ref(name.evidence) for name in person.names[1:]},
                mentions=sum(name.mentions for name in person.names),
                first=self._ref(person.first),
                intro=person.intro,
                intro_ref=self._ref(person.intro_place),
                namesakes=person.namesakes,
            )
            for person in people
        ]


def _most_mentioned(casts: Iterable[list[Person]], limit: int) -> list[Person]:
    return sorted((person for cast in casts for person in cast), key=lambda person: -person.mentions)[:limit]


class People:
    """Finds people in the selected chapters. The books of one script are read as one story."""

    def __init__(self, selection: Selection, caches: Caches, deadline: Deadline) -> None:
        by_script: dict[bool, list[SelectedBook]] = {}
        for book in selection.books:
            by_script.setdefault(is_cjk(book.language), []).append(book)
        self._casts = [_Cast(books, caches, deadline) for books in by_script.values()]

    def most_mentioned(self, limit: int) -> list[Person]:
        return _most_mentioned((cast.most_mentioned(limit) for cast in self._casts), limit)

    def called(self, name: str, limit: int) -> list[Person]:
        """List the people whom a name may mean, however minor they are."""
        return _most_mentioned((cast.called(name, limit) for cast in self._casts), limit)

    def identities_in(self, query: Query) -> list[Identity]:
        """For each wanted term, say what is known of its person that the query lacks."""
        patterns = [(place, pattern.text) for place, term in enumerate(query.wanted) for pattern in term.patterns]
        known = {fold(text) for _, text in patterns}
        identities = [Identity() for _ in query.wanted]
        for place, asked in patterns[:_MOST_LOOKED_UP]:
            for person in (person for cast in self._casts for person in cast.bearers_of(asked)):
                names = [name for name in (person.name, *person.other_names) if fold(name) not in known]
                known.update(map(fold, names))
                identities[place].other_names += names
                identities[place].namesakes += person.namesakes
                identities[place].introductions.append(person.intro)
        return identities
