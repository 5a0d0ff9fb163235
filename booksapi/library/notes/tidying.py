"""What `booksapi tidy` puts to a model about one book's notes, and the only changes that an answer can make."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from booksapi.errors import BadRequest
from booksapi.files import file_errors
from booksapi.library.notes.recall import NoteGroup, closest_to
from booksapi.notes.citations import Citation, citations_in
from booksapi.notes.claims import UNSUPPORTED
from booksapi.notes.conflicts import ConflictWriter, Side, marked_pairs
from booksapi.notes.edits import with_section_extended
from booksapi.notes.graph import Graph
from booksapi.notes.jottings import JOURNAL_SECTION, Jotting, is_journal, jottings_in
from booksapi.notes.moves import as_copied_to
from booksapi.notes.note import Note, path_to_link
from booksapi.notes.transaction import NoteTransaction
from booksapi.text.labels import name_key

if TYPE_CHECKING:
    from booksapi.library.library import OpenLibrary

_MOST_SUBJECTS, _MOST_RELATED = 12, 4
_HASH_DIGITS = 16
_ACTION = "tidy"


class Filing(NamedTuple):
    """A journal's entry, and the notes that it may belong under."""

    jotting: Jotting
    subjects: list[Note]
    whole: Jotting  # with any first lines that an earlier run has dealt with

    @property
    def identity(self) -> str:
        return f"filing {self.whole.date} {self.whole.text}"


class CitedClaim(NamedTuple):
    side: Side
    citations: list[Citation]

    @property
    def identity(self) -> str:
        return f"claim {self.side.note.title} {self.side.text}"


class Comparison(NamedTuple):
    """A note's claims, to be held against each other and against those of the notes most like it."""

    own: list[Side]
    related: list[Side]

    @property
    def identity(self) -> str:
        return "\n".join(["comparison", *(side.text for side in self.own)])


Chore = Filing | CitedClaim | Comparison


def _hash_of(chore: Chore) -> str:
    return hashlib.sha256(chore.identity.encode(errors="replace")).hexdigest()[:_HASH_DIGITS]


def _standing_claims(note: Note) -> list[Side]:
    return [side for claim in note.claims if (side := Side(note, claim)).stands]


def _named_in(text: str, among: Sequence[Note]) -> list[Note]:
    """List the notes whose title or alias stands in a text as a whole word."""
    folded = name_key(text)

    def occurs(name: str) -> bool:
        return name in folded and bool(re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", folded))

    return [note for note in among if any(map(occurs, note.names))]


def _link_back(journal: Note, subject: Note) -> str:
    try:
        return f"[[{path_to_link(journal, subject)}]]"
    except BadRequest:  # its name has a sign that only a Markdown link can hold
        return f"[journal]({quote(journal.path)})"


class Tidying:
    """Finds the chores that are not yet done. Each is recorded as done in the same change as what came of it."""

    def __init__(self, library: "OpenLibrary", book: str, is_dry_run: bool) -> None:
        self._library = library
        self._book = book
        self._is_dry_run = is_dry_run
        self._notebook = library.vault.notebook(book)
        self._marked = {pair.identity for pair in marked_pairs(Graph(library.vault, [book]))}
        with library.view() as view:
            self._audience = view.editor.audience()
            self._language = next((info.details.language for info in view.books() if info.id == book), "en")
        self._done: set[str] = set()
        with file_errors(), suppress(FileNotFoundError):
            self._done = set(self._notebook.history.tidied.read_text("ascii", "replace").split())

    def _notes(self) -> list[Note]:
        notes = (note for note in self._notebook.index.refresh().notes.values() if note.is_utf8)
        return sorted(notes, key=lambda note: note.path)

    def passed_over(self) -> list[Note]:
        """List the notes whose encoding is only guessed. Saving one unattended could garble it."""
        return [note for note in self._notebook.index.refresh().notes.values() if not note.is_utf8]

    def _subject_notes(self) -> list[Note]:
        return [note for note in self._notes() if not (note.is_todo or note.is_given_up or is_journal(note))]

    def _about(self, text: str, among: Sequence[Note]) -> list[Note]:
        """List the notes that a text names, and then those that share its words."""
        group = NoteGroup(self._language, self._notes(), is_guarded=False)
        closest = closest_to(text, group, set(among), self._library.caches.note_blocks) if among else []
        return list(dict.fromkeys([*_named_in(text, among), *closest]))

    def _is_filed(self, jotting: Jotting) -> bool:
        return _hash_of(Filing(jotting, [], jotting)) in self._done

    def _filings(self) -> Iterator[Filing]:
        for whole in chain.from_iterable(map(jottings_in, filter(is_journal, self._notes()))):
            if self._is_filed(whole):
                continue
            jotting = next((rest for opening, rest in whole.splits() if self._is_filed(opening)), whole)
            subjects = self._subject_notes()
            if any(f"{jotting.date}: {jotting.text} ([" in note.content for note in subjects):  # as by an outside agent
                continue
            safe = [note for note in subjects if not self._audience.would_learn_of(jotting.note.address, note.address)]
            ranked = dict.fromkeys([*self._about(f"{jotting.heading} {jotting.text}", safe), *safe])
            if ranked:
                yield Filing(jotting, list(ranked)[:_MOST_SUBJECTS], whole)

    def _cited_claims(self) -> Iterator[CitedClaim]:
        for side in chain.from_iterable(map(_standing_claims, self._subject_notes())):
            citations = [each for cited in citations_in(side.text) for each in cited.citations]
            if (
                citations
                and not any(each.mark for each in citations)
                and not (side.claim and side.claim.is_unsupported)
            ):
                yield CitedClaim(side, [each._replace(book=each.book or self._book) for each in citations])

    def _comparisons(self) -> Iterator[Comparison]:
        for note in (notes := self._subject_notes()):
            own = _standing_claims(note)
            if own and _hash_of(Comparison(own, [])) not in self._done:
                others = [other for other in notes if other is not note]
                related = self._about(f"{note.title} {note.body}", others)[:_MOST_RELATED]
                comparison = Comparison(own, [side for other in related for side in _standing_claims(other)])
                if len(own) + len(comparison.related) > 1:
                    yield comparison

    def chores(self) -> Iterator[Chore]:
        """Yield the chores. Filing comes first, so that what is filed is checked in the same run."""
        yield from self._filings()
        yield from (cited for cited in self._cited_claims() if _hash_of(cited) not in self._done)
        yield from self._comparisons()

    @contextmanager
    def _finishing(self, chore: Chore) -> Iterator[NoteTransaction]:
        if self._is_dry_run:
            yield NoteTransaction(self._library.vault, "")  # which is never committed
        else:
            with self._library.changing_notes() as transaction:
                yield transaction
                transaction.plan.extend(self._notebook.history.tidied, f"\n{_hash_of(chore)}")
        self._done.add(_hash_of(chore))

    def file(self, filing: Filing, subjects: Sequence[Note]) -> None:
        """Add an entry, word for word, to these notes."""
        jotting, graph = filing.jotting, Graph(self._library.vault, [self._book], may_be_stale=True)
        with self._finishing(filing) as transaction:
            for subject in filter(None, (transaction.find(self._book, each.path) for each in subjects)):
                text = as_copied_to(subject, jotting.text, jotting.note, graph)
                line = f"- {jotting.date}: {text} ({_link_back(jotting.note, subject)})"
                content, _ = with_section_extended(subject.content, JOURNAL_SECTION, line)
                transaction.write(self._book, subject.path, content, action=_ACTION)

    def judge(self, cited: CitedClaim, is_supported: bool) -> None:
        with self._finishing(cited) as transaction:
            note, claim = cited.side.as_left_by(transaction)
            if claim and not is_supported:
                content = claim.rewritten_in(note.content, claim.with_mark(UNSUPPORTED))
                transaction.write(self._book, note.path, content, action=_ACTION)

    def _is_new(self, one: Side, other: Side) -> bool:
        """Tell whether nobody has marked the two, or their notes, as in conflict or as both to be kept."""
        pairs = ({a.identity, b.identity} for a in (one, Side(one.note, None)) for b in (other, Side(other.note, None)))
        return one.text != other.text and not any(pair in self._marked for pair in pairs)

    def mark(self, comparison: Comparison, pairs: Sequence[tuple[Side, Side]]) -> list[tuple[Side, Side]]:
        """Mark these claims as contradicting, and return those that were not marked before."""
        marked = []
        with self._finishing(comparison) as transaction:
            for pair in pairs:
                # A mark names the other note, so it goes where no key learns of that.
                orders = [
                    (a, b)
                    for a, b in (pair, pair[::-1])
                    if not self._audience.would_learn_of(b.note.address, a.note.address)
                ]
                if orders and self._is_new(*pair):
                    one, other = (side.as_left_by(transaction) for side in orders[0])
                    ConflictWriter(transaction).mark(one, other)
                    self._marked.add(frozenset([one.identity, other.identity]))
                    marked.append((one, other))
        return marked
