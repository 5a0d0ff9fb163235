"""What is wrong with a book's notes, or with one that has just been written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from booksapi.errors import listed, shown
from booksapi.library.notes.citation_check import CitationChecker, NoteProblem
from booksapi.notes.citations import newly_cited
from booksapi.notes.conflicts import Side, open_conflicts
from booksapi.notes.graph import Graph
from booksapi.notes.index import NoteIndex
from booksapi.notes.likeness import notes_like
from booksapi.notes.note import STATUSES, Note
from booksapi.text.labels import name_key

_MUCH_LINKED = 2
_LONGEST_CLAIM_SHOWN = 200
_MOST_WARNINGS, _MOST_DUPLICATES, _MOST_PATHS_SHOWN = 10, 3, 5
_GRAVEST_FIRST = [
    "unreadable",
    "paragraph_gone",
    "paragraph_rewritten",
    "conflict_copy",
    "conflict",
    "misquote",
    "bad_ref",
    "unsupported",
    "bad_front_matter",
    "duplicate",
    "no_successor",
    "missing_note",
    "broken_link",
    "orphan",
]


def _successor(note: Note) -> str:
    """Return the name in the note's `superseded_by`, which may be written as a link."""
    return note.field("superseded_by").strip("[]").partition("|")[0]


def _front_matter_problems(note: Note, graph: Graph) -> Iterator[NoteProblem]:
    if note.has_broken_front_matter:
        detail = "Its front matter is not valid YAML, so its title, aliases and status are not read."
        yield NoteProblem(note.path, "bad_front_matter", detail)
    if note.status != "superseded":
        return
    if not (successor := _successor(note)):
        yield NoteProblem(note.path, "no_successor", "It is superseded, but superseded_by does not say by which note.")
    elif not graph.resolve(successor, note.book, note.path):
        yield NoteProblem(note.path, "no_successor", f"It is superseded by {successor}, and there is no such note.")


def _duplicates(note: Note, graph: Graph) -> Iterator[NoteProblem]:
    for other, reason in notes_like(note, graph.index(note.book))[:_MOST_DUPLICATES]:
        yield NoteProblem(note.path, "duplicate", f"{other.path} {reason}: merge the two, or mark one superseded.")


def _link_problems(book: str, graph: Graph) -> Iterator[NoteProblem]:
    """Find a book's broken links, the missing notes that several link to, and the notes that stand alone."""
    connected: set[Note] = set()
    wanted: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by name: each note that links to it, and how
    for note in graph.notes():
        successor = _successor(note)
        for target in dict.fromkeys(filter(None, [*(link.target for link in note.links), successor])):
            if other := graph.resolve(target, note.book, note.path):
                if other is not note:
                    connected |= {note, other}
            elif note.book == book and target != successor:
                wanted[name_key(target)][note.path] = target
                yield NoteProblem(note.path, "broken_link", f"[[{target}]] leads to no note.")
    for sources in wanted.values():
        if len(sources) >= _MUCH_LINKED:
            paths = sorted(sources)
            detail = f"{len(paths)} notes link to [[{sources[paths[0]]}]], which has no note"
            yield NoteProblem(paths[0], "missing_note", f"{detail}: {listed(paths, _MOST_PATHS_SHOWN)}.")
    notes = graph.index(book).notes.values()
    connected_paths = {note.path for note in connected if note.book == book}
    for note in notes:
        if len(notes) > 1 and note.path not in connected_paths and not note.is_todo:
            yield NoteProblem(note.path, "orphan", "No note links to it, and it links to none.")


def _described(side: Side, book: str) -> str:
    return side.note.path_from(book) + (f" ({shown(side.claim.text, _LONGEST_CLAIM_SHOWN)})" if side.claim else "")


def _conflicts(book: str, graph: Graph) -> Iterator[NoteProblem]:
    for pair in open_conflicts(graph):
        ours, theirs = pair.sides if pair.marked.note.book == book else pair.sides[::-1]
        if ours.note.book == book:
            detail = (
                f"{_described(ours, book)} contradicts {_described(theirs, book)}. mark_conflict with keep settles it."
            )
            yield NoteProblem(ours.note.path, "conflict", detail)


def _unsupported_claims(note: Note) -> Iterator[NoteProblem]:
    for claim in note.claims if note.may_have_marks and not note.is_given_up else ():
        if claim.is_unsupported and not claim.is_superseded:
            words = shown(claim.text, _LONGEST_CLAIM_SHOWN)
            detail = f"{words} is marked as unsupported by its citation. Mend it if need be, and take out the mark."
            yield NoteProblem(note.path, "unsupported", detail)


def warnings_for(note: Note, graph: Graph, checker: CitationChecker, already_checked: str, is_new: bool) -> list[str]:
    """Say what is wrong with a note that was just saved.

    The citations in `already_checked`, and links to notes not yet written, are left to `check_notes`.
    """
    added = replace(note, content=newly_cited(already_checked, note.content)) if already_checked else note
    problems = [*islice(checker.problems(added), _MOST_WARNINGS), *_front_matter_problems(note, graph)]
    if is_new:
        problems += _duplicates(note, graph)
    warnings = [problem.detail for problem in problems]
    if note.status not in STATUSES and not note.is_todo:
        warnings.append(f"The status {note.status} has no meaning here; these do: {', '.join(STATUSES)}.")
    return warnings


def file_problems(index: NoteIndex) -> list[NoteProblem]:
    """List the files among a book's notes whose text is in no note, so that no search or recall finds it."""
    conflict = "A sync tool left this copy of a note that was changed in two places. Merge the two, and delete it."
    return [
        *(NoteProblem(path, "unreadable", f"{why} Mend or move it.") for path, why in index.unreadable.items()),
        *(NoteProblem(path, "conflict_copy", conflict) for path in index.conflict_copies),
    ]


def check_notes(book: str, graph: Graph, checker: CitationChecker) -> list[NoteProblem]:
    """List everything that needs mending in a book's notes, the gravest first."""
    index = graph.index(book)
    problems = [*file_problems(index), *_link_problems(book, graph), *_conflicts(book, graph)]
    for note in index.notes.values():
        problems += [*checker.problems(note), *_front_matter_problems(note, graph), *_duplicates(note, graph)]
        problems += _unsupported_claims(note)
    return sorted(problems, key=lambda problem: (_GRAVEST_FIRST.index(problem.kind), problem.path, problem.detail))
