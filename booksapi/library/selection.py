"""The books and chapters that one call is about, and reading in them. The spoiler guard on text is applied here."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple

from booksapi.errors import BadRequest, NotFound, counted
from booksapi.library.book import OpenBook
from booksapi.library.paragraph_runs import CutText, ParagraphRun, reach_within
from booksapi.library.printed_pages import PrintedPage, find_page
from booksapi.library.ref_offsets import Place
from booksapi.model import BookInfo, ChapterInfo, Landmark, Paragraph, Ref, landmark_at
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.match.speakers import SpeakerFilter
from booksapi.search.query import Query, parse_query

ChapterName = int | str
# The last chapter that the user has read of each book, by its id: 0 for one not begun. It is empty without a guard.
SpoilerGuard = Mapping[str, int]
# A sequence is a series or a list, which is read in its order. A group is the books of a tag or of an author.
SelectionKind = Literal["book", "sequence", "group", "library"]
POSITION = "position"  # as a chapter's name: the chapter of the stored reading position

# However short they are, since each costs its ref too.
MOST_PARAGRAPHS = 1000
# A page is read as this many times the paragraphs that would fill it on average, and a few more.
_READ_AHEAD_FACTOR, _READ_AHEAD_PARAGRAPHS = 2, 10


class Surroundings(NamedTuple):
    """The paragraphs round a ref that fit a page, and where reading goes on either way."""

    paragraphs: list[Paragraph]
    previous: Ref | None
    following: Ref | None
    cut_after: int  # how many of the paragraphs asked for after the ref did not fit


def no_position(named: str) -> BadRequest:
    return BadRequest(
        "no_position",
        f"No reading position is stored for {named}.",
        "Ask the user how far they have read, and send that chapter. update_book stores a position.",
    )


def _plain_name(book: BookInfo, name: ChapterName) -> str:
    """Give a chapter's name as the book's outline takes it: without the book's id, and the position as a number."""
    plain = str(name).removeprefix(f"{book.id}/")
    if plain != POSITION:
        return plain
    if not book.position:
        raise no_position(book.id)
    return str(book.position.chapter)


def last_chapter_read(book: OpenBook, to_chapter: ChapterName, latest: int | None = None) -> int:
    """Find the last chapter that `to_chapter` leaves of a book, which is never after `latest`."""
    return book.outline.names.guard(_plain_name(book.info, to_chapter), latest)


def _fitting(paragraphs: Iterable[Paragraph], max_chars: int) -> list[Paragraph]:
    """Keep the first paragraphs that fit: always one, so that paging moves."""
    kept: list[Paragraph] = []
    for paragraph in paragraphs:
        max_chars -= len(paragraph.text)
        if max_chars < 0 and kept:
            break
        kept.append(paragraph)
    return kept


def _paragraphs_to_fill(chars: int, chapter: ChapterInfo) -> int:
    """Say how many paragraphs to read so as to have this many characters, in all likelihood."""
    likely = _READ_AHEAD_PARAGRAPHS + _READ_AHEAD_FACTOR * chars * chapter.paragraphs // max(chapter.chars, 1)
    return min(likely, MOST_PARAGRAPHS)


class SelectedBook:
    """A range of one book's chapters. Nothing that it gives comes from after the spoiler guard."""

    def __init__(self, book: OpenBook, chapters: range, guard: int | None = None) -> None:
        self._book = book
        self.chapters = chapters
        self.is_whole = chapters == book.all_chapters
        self.guard = guard  # the last chapter that the user has read, if they have said
        self.info: BookInfo = book.info
        self.id = book.id
        self.language = book.language
        self.usual_reach = book.usual_reach

    @classmethod
    def of(
        cls,
        book: OpenBook,
        guard: int | None = None,
        from_chapter: ChapterName | None = None,
        chapter: ChapterName | None = None,
    ) -> "SelectedBook":
        """Select the chapters that a caller named, up to the guard."""
        last = guard or book.info.chapters
        first = 1 if from_chapter is None else book.outline.names.span(_plain_name(book.info, from_chapter), last).start
        if first > last:
            raise BadRequest("bad_range", f"from_chapter ({first}) is after to_chapter ({last}).", "Swap them.")
        if chapter is None:
            return cls(book, range(first, last + 1), guard)
        named = book.outline.names.span(_plain_name(book.info, chapter), last)
        if not (chapters := range(max(first, named.start), min(last + 1, named.stop))):
            raise BadRequest(
                "bad_range",
                f"chapter ({named.start}) is outside from_chapter and to_chapter.",
                "Leave one of them out.",
            )
        return cls(book, chapters, guard)

    @property
    def chars(self) -> int:
        """The length of the selected chapters."""
        if self.is_whole:
            return self.info.chars
        return sum(self._book.outline[number].chars for number in self.chapters)

    def _check_guard(self, number: int) -> None:
        if self.guard and number > self.guard:
            raise BadRequest(
                "past_to_chapter",
                f"Chapter {number} is after to_chapter ({self.guard}).",
                "Read an earlier one, or raise to_chapter.",
            )

    def chapter(self, number: int) -> ChapterInfo:
        self._check_guard(number)
        return self._book.outline[number]

    def chapter_named(self, name: ChapterName) -> ChapterInfo:
        """Find the chapter to read for a name. A part is opened where its text begins."""
        numbers = self._book.outline.names.span(_plain_name(self.info, name), self.guard)
        chapters = list(map(self.chapter, numbers))
        return next((chapter for chapter in chapters if chapter.paragraphs), chapters[0])

    def place_named(self, asked: str) -> Place:
        """Read a place, which may come after this book's id."""
        return Place.parse(asked.removeprefix(f"{self.id}/"))

    def part_of(self, number: int) -> str | None:
        """Return the title of the part that a chapter is in, where its own, such as "Scene II", is a mere number."""
        return self._book.outline.names.part_of(number)

    def landmark(self, ref: Ref, offset: int = 0) -> Landmark:
        """Say under which headings, on which page and in which file a paragraph's character is."""
        return landmark_at(self.chapter(ref.chapter).landmarks, ref.paragraph, offset)

    def printed_page(self, label: str) -> PrintedPage:
        return find_page(map(self.chapter, self.chapters), label)

    def chapters_fitting(self, asked: str) -> list[int]:
        """Find the chapters whose titles fit, as a title with numerals in any form or as a query."""
        numbers = {place + 1 for place in self._book.outline.names.titles.fitting(asked)}
        with suppress(BadRequest):  # a title need not be a well-formed query
            numbers.update(self.chapters_titled(parse_query(asked)))
        return sorted(number for number in numbers if number in self.chapters)

    def chapters_titled(self, query: Query) -> list[int]:
        """Find the chapters whose titles match a query."""
        return list(Findings(self.titles(), query, "chapter").hits_by_chapter())

    def _stretch_of(self, block: Block) -> Stretch:
        return Stretch.of(block, None if self.is_whole else self.chapters)

    def titles(self) -> Scope:
        """Give the chapters' titles as a text for the matcher."""
        return Scope([self._stretch_of(self._book.blocks.titles)], Deadline())

    def text(self, deadline: Deadline, speaker_filter: SpeakerFilter | None = None) -> Scope:
        """Give the text for the matcher."""
        return Scope(map(self._stretch_of, self._book.blocks.text), deadline, speaker_filter)

    def read_chapter(self, chapter: ChapterInfo, start: int, max_chars: int) -> list[Paragraph]:
        """Read as many of the chapter's paragraphs as fit, from `start` on."""
        if start > max(chapter.paragraphs, 1):
            raise NotFound(
                "ref_not_found",
                f"Chapter {chapter.number} has {counted(chapter.paragraphs, 'paragraph')}.",
                "Send a smaller start.",
            )
        count = _paragraphs_to_fill(max_chars, chapter)
        return _fitting(self._book.paragraphs_from(Ref(chapter.number, start), count, chapter.number), max_chars)

    def read_around(self, ref: Ref, before: int, after: int, max_chars: int) -> Surroundings:
        """Read outwards from a ref, across chapter ends, for as long as the paragraphs fit."""
        self._check_guard(ref.chapter)
        self._book.outline.check_ref(ref)
        # One more is read each way, to learn where reading would go on.
        centre, *later = self._book.paragraphs_from(ref, 1 + after + 1, self.chapters[-1])
        earlier = self._book.paragraphs_before(ref, before + 1)
        outwards = [one for pair in zip_longest(later[:after], earlier[:before]) for one in pair if one]
        page = sorted(_fitting([centre, *outwards], max_chars))
        return Surroundings(
            page,
            previous=next((one.ref for one in earlier if one.ref < page[0].ref), None),
            following=next((one.ref for one in later if one.ref > page[-1].ref), None),
            cut_after=sum(one.ref > page[-1].ref for one in later[:after]),
        )

    def read_characters(self, place: Place, before: int, after: int, max_chars: int) -> CutText:
        """Read about so many characters on either side of a place. A place without an offset is its whole paragraph."""
        self._check_guard(place.ref.chapter)
        self._book.outline.check_ref(place.ref)
        count = _paragraphs_to_fill(max(before, after), self.chapter(place.ref.chapter))
        centre, *later = self._book.paragraphs_from(place.ref, 1 + count + 1, self.chapters[-1])
        earlier = self._book.paragraphs_before(place.ref, count + 1)
        if (place.offset or 0) > len(centre.text):
            raise NotFound(
                "ref_not_found",
                f"There is no {place}: paragraph {place.ref} has {len(centre.text)} characters.",
                "Take at from search, or send the ref alone.",
            )
        run = ParagraphRun([*reversed(earlier), centre, *later])
        start = run.position_of(centre, place.offset or 0)
        length = len(centre.text) if place.offset is None else 0
        sides = len([reach for reach in (before, after) if reach]) or 1
        most = max(reach_within((max_chars - length) // sides), 0 if length else 1)  # something always comes
        # The outermost paragraphs show that there is more, unless the book ends there.
        outermost = [side[count] for side in (earlier, later) if len(side) > count]
        stretch = run.stretch(start, start + length, min(before, most), min(after, most), outermost)
        return stretch._replace(cut_after=max(after - most, 0))


@dataclass(frozen=True)
class Selection:
    """An ordered list of books, each with its range of chapters."""

    books: tuple[SelectedBook, ...]
    kind: SelectionKind
    guard: SpoilerGuard
    lacks_books: bool = False  # some of the library's are still being indexed

    @property
    def is_one_book(self) -> bool:
        """Whether the caller named one book. A library or a series that holds one book is still not that."""
        return self.kind == "book"

    @property
    def is_in_order(self) -> bool:
        """Whether it is read from its first book to its last, as one story."""
        return self.kind in ("book", "sequence")

    @property
    def book_id(self) -> str | None:
        """The id of a selection that is one book. Any other names a book at each place instead."""
        return self.only.id if self.is_one_book else None

    @property
    def chars(self) -> int:
        return sum(book.chars for book in self.books)

    def id_to_show(self, book_id: str) -> str | None:
        """Give the `book` of a place in a reply, which needs none if it is in the one book that was named."""
        return None if book_id == self.book_id else book_id

    def address(self, book_id: str, place: object) -> str:
        """Write a chapter or a ref, after its book's id where that is needed."""
        return f"{book_id}/{place}" if self.id_to_show(book_id) else str(place)

    @property
    def only(self) -> SelectedBook:
        """The book of a selection that is one book."""
        (book,) = self.books
        return book
