"""Who is in a book, and what else each is called."""

from typing import Annotated

from pydantic import Field

from booksapi.access import Permission
from booksapi.api.parameters import BooksName, ToChapter
from booksapi.api.registry import Parameters, Reply, operation
from booksapi.errors import BadRequest
from booksapi.library.search import SearchResult
from booksapi.library.selection import Selection
from booksapi.library.view import View
from booksapi.model import Person
from booksapi.text.normal_form import one_line

_MOST_PEOPLE, _LONGEST_NAME = 500, 80
_QUOTATION_MARKS = '"“”「」『』 '
_NOBODY = "Nobody by this name was found in these chapters. search finds any text, and suggests spellings."


class Cast(Parameters):
    book: BooksName
    q: Annotated[str | None, Field(max_length=_LONGEST_NAME, description="Any one name of a person.")] = None
    to_chapter: ToChapter = None
    limit: Annotated[int, Field(ge=1, le=_MOST_PEOPLE, description="The most entries in one reply.")] = 20


class Introduction(Reply):
    book: str | None = None
    ref: str
    text: str


class PersonEntry(Reply):
    name: str = Field(description="The name that is used most.")
    names: list[str] = Field(description="The other names, the most used first.")
    count: int = Field(description="Mentions by any of the names.")
    book: str | None = Field(None, description="In several books: the one that has the first mention.")
    first: str = Field(description="The ref of the first mention.")
    intro: Introduction
    name_refs: list[str] = Field(
        [], description="For each of names in turn, the ref, or book-id/ref, that ties it to this person."
    )


class CastList(Reply):
    book: str | None = None
    people: list[PersonEntry]
    more: bool = Field(False, description="A higher limit gives more people.")
    hint: str | None = None


class OtherNames(Reply):
    term: str
    names: list[str] = Field(description="This person's names that the query lacks; join them to it with |.")


def other_names(view: View, book: str, to_chapter: int | str | None, result: SearchResult) -> list[OtherNames]:
    """Name what else the people in a query are called, by all that has been read up to `to_chapter`."""
    query, selection = result.query, result.richest_of(view.select(book, to_chapter=to_chapter))
    identities = view.people(selection).identities_in(query)
    by_term = [identity.other_names for identity in identities]
    return [OtherNames(term=str(term), names=names) for term, names in zip(query.wanted, by_term, strict=True) if names]


def _entry(selection: Selection, person: Person) -> PersonEntry:
    return PersonEntry(
        name=person.name,
        names=list(person.other_names),
        count=person.mentions,
        book=selection.id_to_show(person.first.book),
        first=str(person.first.ref),
        intro=Introduction(
            book=selection.id_to_show(person.intro_ref.book), ref=str(person.intro_ref.ref), text=person.intro
        ),
        name_refs=[selection.address(*each) for each in person.other_names.values()],
    )


@operation("GET /api/books/{book}/cast", needs=Permission.READ, example=lambda sample: {"book": sample.book})
def cast(view: View, asked: Cast) -> CastList:
    """The people, most mentioned first, with other names and the sentence that introduces each. With q: who is this?

    They are found by rules, from the chapters up to to_chapter alone. Names that the text does not plainly tie
    together stay apart, so one person may have two entries. A name that several share gives each of them.
    """
    selection = view.select(asked.book, to_chapter=asked.to_chapter)
    people, name = view.people(selection), one_line(asked.q or "").strip(_QUOTATION_MARKS)
    if "|" in name:
        raise BadRequest("bad_query", "q is one name, and this has several.", "Ask for each in a call of its own.")
    found = people.called(name, asked.limit + 1) if name else people.most_mentioned(asked.limit + 1)
    return CastList(
        book=selection.book_id,
        people=[_entry(selection, person) for person in found[: asked.limit]],
        more=len(found) > asked.limit,
        hint=_NOBODY if name and not found else None,
    )
