"""The people of a selection, with refs, kept for the next call."""

from functools import cached_property

from booksapi.library.cache import Caches
from booksapi.library.selection import SelectedBook, Selection
from booksapi.model import BookRef, Person
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.people.arc.subject import Identity
from booksapi.search.people.cast.languages import BlockNames, rules_for
from booksapi.search.people.cast.names import NameRules
from booksapi.search.people.cast.people import FoundPerson, bearer_of, main_people, people_called
from booksapi.search.people.cast.story import Story
from booksapi.search.query import Query
from booksapi.text.characters import fold

# Each name that is looked up takes some milliseconds, and a query may have dozens of terms.
_MOST_LOOKED_UP = 4


class People:
    """Finds people in the selected chapters. Several books are read as one story, in the language of the first."""

    def __init__(self, selection: Selection, caches: Caches, deadline: Deadline) -> None:
        self._books = selection.books
        self._caches = caches
        self._deadline = deadline
        self._key = tuple((book.id, book.info.text_hash, book.language, book.chapters) for book in self._books)

    def most_mentioned(self, limit: int) -> list[Person]:
        return self._caches.casts.load((self._key, limit), lambda: self._with_refs(main_people(self._rules, limit)))

    def called(self, name: str, limit: int) -> list[Person]:
        """List the people whom a name may mean, however minor they are."""
        key = (self._key, name, limit)
        return self._caches.namesakes.load(key, lambda: self._with_refs(people_called(self._rules, name, limit)))

    def _bearers_of(self, name: str) -> list[Person]:
        """List the person who has exactly this name, or nobody."""
        return self._caches.namesakes.load((self._key, name), lambda: self._with_refs(bearer_of(self._rules, name)))

    def identities_in(self, query: Query) -> list[Identity]:
        """For each wanted term, say what is known of its person that the query lacks."""
        patterns = [(place, pattern.text) for place, term in enumerate(query.wanted) for pattern in term.patterns]
        known = {fold(text) for _, text in patterns}
        identities = [Identity() for _ in query.wanted]
        for place, asked in patterns[:_MOST_LOOKED_UP]:
            for person in self._bearers_of(asked):
                names = [name for name in (person.name, *person.other_names) if fold(name) not in known]
                known.update(map(fold, names))
                identities[place].other_names += names
                identities[place].namesakes += person.namesakes
                identities[place].introductions.append(person.intro)
        return identities

    @cached_property
    def _stretches(self) -> list[tuple[Stretch, SelectedBook]]:
        return [(stretch, book) for book in self._books for stretch in book.text(self._deadline).stretches]

    def _book_with(self, block: Block) -> SelectedBook:
        return next(book for stretch, book in self._stretches if stretch.block is block)

    def _names_in(self, block: Block) -> BlockNames:
        key = (self._book_with(block).info.text_hash, block.language, block.chapter_numbers.tobytes())
        return self._caches.block_names.load(key, lambda: BlockNames.read(block))

    @cached_property
    def _rules(self) -> NameRules:
        scope = Scope((stretch for stretch, _ in self._stretches), self._deadline)
        return rules_for(Story(scope), self._books[0].language, self._names_in)

    def _ref(self, place: int) -> BookRef:
        stretch, position = self._rules.story.locate(place)
        return BookRef(self._book_with(stretch.block).id, stretch.block.ref_at(position))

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
