"""A subject's whole story, in one reply."""

from typing import Annotated

from pydantic import Field

from booksapi.access import Permission
from booksapi.api.operations.hits import Advice, NotePointer, TermCount, advice_for, at_of, note_pointers, term_counts
from booksapi.api.operations.trace import Range, timeline
from booksapi.api.parameters import BooksName, FromChapter, QueryText, ToChapter, Withheld, withheld_notice
from booksapi.api.registry import Link, Parameters, Reply, again, operation
from booksapi.library.search import SearchRequest, SubjectStory
from booksapi.library.selection import SelectedBook, Selection
from booksapi.library.view import View
from booksapi.model import LARGEST_MAX_CHARS
from booksapi.text.languages import unit_of

_DEFAULT_UNITS = 6000
_RANGES, _MOST_RANGES_NAMED = 10, 3


class ArcOf(Parameters):
    book: BooksName
    q: QueryText
    from_chapter: FromChapter = None
    to_chapter: ToChapter = None
    exact: Annotated[bool, Field(description="Only the name as typed: no other names, spellings or folding.")] = False
    max_chars: Annotated[
        int | None,
        Field(ge=1, le=LARGEST_MAX_CHARS, description="Default: 6000 in Chinese, Japanese and Korean, else 18000."),
    ] = None


class ArcPassage(Reply):
    book: str | None = None
    ref: str
    at: str | None = Field(None, description="In a long paragraph: ref, and the text's offset.")
    text: str = Field(description="Verbatim, from one paragraph.")


class LeftOut(Reply):
    mentions: int
    most_in: list[Range] = Field(description="The chapters where most of them are, the fullest range first.")
    closer: Link | None = Field(None, description="The arc of the first of those ranges.")


class Life(Reply):
    book: str | None = None
    total: int = Field(description="How many paragraphs mention the subject.")
    terms: list[TermCount]
    included: list[str] | None = Field(None, description="Other names and sure misspellings, taken for the subject.")
    excluded: list[str] | None = Field(None, description="Longer names that hold the subject's, and are others'.")
    notes: list[NotePointer] | None = None
    withheld: Withheld = None
    passages: list[ArcPassage]
    left_out: LeftOut | None = Field(description="Null if every mention is shown.")
    advice: Advice | None = None


def _left_out(selection: Selection, story: SubjectStory, asked: ArcOf) -> LeftOut | None:
    if not (unshown := story.arc.unshown):
        return None
    by_book: dict[SelectedBook, dict[int, int]] = {}
    for (stretch, chapter), mentions in unshown.items():
        by_book.setdefault(story.books[stretch], {})[chapter] = mentions
    fullest = sorted(timeline(selection, by_book, _RANGES), key=lambda each: -each.total)[:_MOST_RANGES_NAMED]
    # It names one book, since book-id/chapter would take all the books before that for read.
    book, first, last = fullest[0].book or selection.book_id, fullest[0].from_chapter, fullest[0].to_chapter
    closer = again("arc", asked, book=book, q=str(story.subject.query), from_chapter=first, to_chapter=last)
    return LeftOut(mentions=unshown.total(), most_in=fullest, closer=closer if len(unshown) > 1 else None)


@operation(
    "GET /api/books/{book}/arc", needs=Permission.READ, example=lambda sample: {"book": sample.book, "q": sample.term}
)
def arc(view: View, asked: ArcOf) -> Life:
    """A person's or a thing's whole story, in order: who, turning points, end. Two names give their relation.

    Where every mention fits max_chars, all are given. Otherwise the most telling sentences are chosen, and left_out
    says where the rest are. The subject's other names and sure misspellings count as mentions.
    """
    selection = view.select(asked.book, asked.from_chapter, asked.to_chapter)
    result = view.search(selection, SearchRequest(asked.q, asked.exact))
    named = selection.book_id or asked.book
    identities = view.people(view.select(named, to_chapter=asked.to_chapter)).identities_in(result.query)
    story = result.arc(identities, asked.max_chars or _DEFAULT_UNITS * unit_of(result.main_book.language))
    return Life(
        book=selection.book_id,
        total=story.arc.hits,
        terms=term_counts(result, selection, is_first_page=True),
        included=story.subject.included or None,
        excluded=story.subject.excluded or None,
        notes=note_pointers(result, selection),
        withheld=withheld_notice(view.withholds_notes_on(selection, result.query)),
        passages=[
            ArcPassage(
                book=selection.id_to_show(story.books[stretch].id), ref=str(ref), at=at_of(ref, offset), text=text
            )
            for stretch, ref, offset, text in story.arc.passages
        ],
        left_out=_left_out(selection, story, asked),
        advice=None if story.arc.hits else advice_for(result, named, asked),
    )
