"""What is wrong with a book's notes, or with one that has just been written."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from booksapi.errors import listed
from booksapi.library.catalog import Snapshot
from booksapi.library.notes.citations import CitationChecker, Problem
from booksapi.notes.likeness import notes_like
from booksapi.notes.note import STATUSES, Note, name_key
from booksapi.notes.vault import Graph

_MUCH_LINKED = 2
_MOST_WARNINGS = 10
_ORDER = [
    "unreadable",
    "misquote",
    "bad_ref",
    "bad_front_matter",
    "duplicate",
    "no_successor",
    "missing_note",
    "broken_link",
    "orphan",
]


def _own_problems(note: Note, graph: Graph) -> Iterator[Problem]:
    if note.has_broken_front_matter:
        yield Problem(
            note.path,
            "bad_front_matter",
            "Its front matter is not valid YAML, so its title, aliases and status are not read.",
        )
    if note.status == "superseded":
        successor = note.field("superseded_by").strip("[]").partition("|")[0]
        if not successor:
            yield Problem(note.path, "no_successor", "It is superseded, but superseded_by does not say by which note.")
        elif not graph.resolve(successor, note.book, note.path):
            yield Problem(note.path, "no_successor", f"It is superseded by {successor}, and there is no such note.")


def _duplicates(note: Note, graph: Graph) -> Iterator[Problem]:
    for other, reason in notes_like(note, graph.index(note.book))[:3]:
        yield Problem(note.path, "duplicate", f"{other.path} {reason}: merge the two, or mark one superseded.")


def warnings_for(note: Note, is_new: bool, graph: Graph, snapshot: Snapshot) -> list[str]:
    """A link to a note not yet written is no fault while writing, so that is left to `check_notes`."""
    problems = [*islice(CitationChecker(snapshot).problems(note), _MOST_WARNINGS), *_own_problems(note, graph)]
    warnings = [problem.detail for problem in [*problems, *(_duplicates(note, graph) if is_new else ())]]
    if note.status not in STATUSES and not note.is_todo:
        warnings.append(f"The status {note.status} has no meaning here; these do: {', '.join(STATUSES)}.")
    return warnings


def check_notes(book: str, graph: Graph, snapshot: Snapshot) -> list[Problem]:
    index, checker = graph.index(book), CitationChecker(snapshot)
    notes = index.notes
    problems = [Problem(path, "unreadable", why) for path, why in index.unreadable.items()]
    connected: set[tuple[str, str]] = set()
    wanted: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by name: each note that links to it, and how
    for note in graph.notes():
        successor = [text] if (text := note.field("superseded_by").strip("[]")) else []
        for target in dict.fromkeys([link.target for link in note.links] + successor):
            if other := graph.resolve(target, note.book, note.path):
                if other is not note:
                    connected |= {(note.book, note.path), (other.book, other.path)}
            elif note.book == book and [target] != successor:
                wanted[name_key(target)][note.path] = target
                problems.append(Problem(note.path, "broken_link", f"[[{target}]] leads to no note."))
    for sources in wanted.values():
        if len(sources) >= _MUCH_LINKED:
            paths = sorted(sources)
            detail = f"{len(paths)} notes link to [[{sources[paths[0]]}]], which has no note: {listed(paths, 5)}."
            problems.append(Problem(paths[0], "missing_note", detail))
    for note in notes.values():
        problems += [*checker.problems(note), *_own_problems(note, graph), *_duplicates(note, graph)]
        if len(notes) > 1 and (book, note.path) not in connected and not note.is_todo:
            problems.append(Problem(note.path, "orphan", "No note links to it, and it links to none."))
    return sorted(problems, key=lambda problem: (_ORDER.index(problem.kind), problem.path, problem.detail))
