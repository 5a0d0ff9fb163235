"""The parts that the replies of search and trace share."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from pydantic import Field

from booksapi.api.registry import Call, Link, Parameters, Reply, link
from booksapi.library.book import OpenBook
from booksapi.notes.note import Note, name_key
from booksapi.notes.vault import Graph
from booksapi.search.match.matcher import Findings
from booksapi.search.query import Pattern, Query, Within, parse_query
from booksapi.search.rank.windows import Window
from booksapi.search.suggest.advice import Suggestion

_MOST_FORMS, _MOST_NOTES = 8, 8


class Hit(Reply):
    book: str | None = None
    ref: str
    refs: list[str] = Field(description="Every hit in this entry; ref is the first.")
    chapter: int
    chapter_title: str
    part: str | None = Field(None, description="What the chapter is part of, where its title is a mere number.")
    speaker: str | None = None
    time: str | None = None
    text: str = Field(description="Verbatim, with a newline between paragraphs.")
    lines: list[str] | None = Field(None, description="The ref of each line of text, where it spans paragraphs.")
    unshown: int = Field(0, description="Further matches in the last of these paragraphs, beyond the text.")


def hit_of(book: OpenBook, window: Window, name_book: bool = False) -> Hit:
    chapter = window.refs[0].chapter
    speaker, time = window.voice or (None, None)
    refs = list(map(str, window.refs))
    return Hit(
        book=book.id if name_book else None,
        ref=refs[0],
        refs=refs,
        chapter=chapter,
        chapter_title=book.outline[chapter].title,
        part=book.outline.part_of(chapter),
        speaker=speaker,
        time=time or None,
        text=window.text,
        lines=window.lines,
        unshown=window.unshown,
    )


class TermCount(Reply):
    term: str
    count: int = Field(description="Its occurrences in the chapters searched, near the others or not.")
    forms: dict[str, int] | None = Field(None, description="The commonest ways it is written, where there are several.")
    at_least: bool = Field(False, description="Across a large library: not every chapter that has it was counted.")


def term_counts(query: Query, books: Sequence[Findings], with_forms: bool, at_least: bool = False) -> list[TermCount]:
    counts = []
    for place, term in enumerate(query.terms):
        forms: Counter[str] = Counter()
        for findings in books if with_forms else ():
            findings.add_forms(place, forms)
        commonest = sorted(forms.items(), key=lambda form: (-form[1], form[0]))[:_MOST_FORMS]
        count = sum(findings.count(place) for findings in books)
        counts.append(
            TermCount(term=str(term), count=count, forms=dict(commonest) if len(forms) > 1 else None, at_least=at_least)
        )
    return counts


def patterns_of(terms: Sequence[str], exact: bool) -> list[Pattern]:
    """What to highlight, from the terms as a reply gives them: with any note's aliases filled in."""
    return [
        pattern
        for term in terms
        if not term.startswith("-")
        for own in parse_query(term, exact).wanted
        for pattern in own.patterns
    ]


class Suggested(Reply):
    q: str
    within: Within | None = None
    total: int
    why: str
    url: Link


class Advice(Reply):
    suggestions: list[Suggested] = Field(description="Searches that do have hits, the likeliest first.")


def advice_for(
    suggestions: Sequence[Suggestion], usual: int | None, asked: Parameters, book: str | None = None
) -> Advice:
    kept = asked.model_dump(
        include={"from_chapter", "to_chapter", "chapter", "context", "order", "since", "until", "speaker"}
    )
    entries = []
    for query, within, total, why, is_keywords in suggestions:
        own = None if within == usual else within
        order = {"order": "relevance"} if total > 10 and book and not kept.get("order") and is_keywords else {}
        url = link("search", book=book, q=str(query), within=own, **kept | order)
        entries.append(Suggested(q=str(query), within=own, total=total, why=why, url=url))
    return Advice(suggestions=entries)


class NotePointer(Reply):
    book: str | None = None
    path: str
    title: str
    status: str
    summary: str | None = Field(None, description="Left out under to_chapter, since a note may know the ending.")


class NoteHints:
    """What the notes of the books searched add to a search."""

    def __init__(self, call: Call, books: Sequence[str], to_chapter: int | None = None) -> None:
        self._vault, self._to_chapter, self._is_one_book = call.library.vault, to_chapter, len(books) == 1
        self._books = books if self._is_one_book else sorted(set(books) & set(self._vault.books()))

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._vault, self._books, for_hints=True)

    def _named(self, name: str, graph: Graph) -> list[Note]:
        return [note for book in self._books for note in graph.index(book).named(name_key(name), recheck=True)]

    def _is_spoiler(self, note: Note) -> bool:
        return self._to_chapter is not None and note.last_cited > self._to_chapter

    def _names_of(self, name: str) -> list[str]:
        notes = self._named(name, Graph(self._vault, self._books))
        if any(map(self._is_spoiler, notes)):  # that two names are one person may be the whole mystery
            return [name]
        notes = [note for note in notes if note.status != "superseded"] or notes
        return list(
            dict.fromkeys(
                each
                for note in notes
                for each in [
                    note.title,
                    *note.aliases,
                    *[name] * (name_key(name) not in map(name_key, [note.title, *note.aliases])),
                ]
            )
        )

    def parse(self, q: str, exact: bool) -> Query:
        return parse_query(q, exact, self._names_of)

    def notes_on(self, query: Query) -> list[NotePointer] | None:
        if not any(self._graph.index(book) for book in self._books):
            return None
        names = [pattern.text for term in query.terms for pattern in term.patterns]
        whole = [" ".join(names)] if len(names) > 1 else []
        notes = dict.fromkeys(note for name in whole + names for note in self._named(name, self._graph))
        pointers = [
            NotePointer(
                book=None if self._is_one_book else note.book,
                path=note.path,
                title=note.title,
                status=note.status,
                summary=None if self._to_chapter else note.summary or None,
            )
            for note in notes
            if not self._is_spoiler(note)
        ]
        return pointers[:_MOST_NOTES] or None
