"""Moving a note or copying from one, and mending the links that this would break."""

import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.notes.graph import Graph
from booksapi.notes.links import NoteLink, attachment_links_in, is_relative, links_in
from booksapi.notes.note import Note, stem_of
from booksapi.notes.transaction import NoteTransaction
from booksapi.text.labels import name_key


class MovedNote(NamedTuple):
    note: Note
    mended: list[Note]  # the notes whose links were changed, which may include the moved one


def _folder_of(note: Note) -> str:
    """Give the note's folder, as a path inside the vault."""
    return posixpath.dirname(str(note.address))


def _path_from(source: Note, target: str) -> str:
    """Take a link's target as a path from its note's folder, and give the path inside the vault that it names."""
    return posixpath.normpath(posixpath.join(_folder_of(source), target))


def _relative_target(source: Note, path: str, needs_dot: bool) -> str:
    """Write a path inside the vault as a path from the source's folder. `needs_dot` has it start with ./ or ../."""
    relative = posixpath.relpath(f"/{path}", f"/{_folder_of(source)}")
    return f"./{relative}" if needs_dot and not relative.startswith("../") else relative


def _keeps_dot(link: NoteLink) -> bool:
    """Tell whether a link's new path needs a dot: it had one, or it is a wikilink, which is otherwise not relative."""
    return link.target.startswith("./") or not link.is_markdown


def _is_path_to(note: Note, source: Note, link: NoteLink) -> bool:
    """Tell whether a link is the exact path from its note's folder to this note."""
    return name_key(_path_from(source, link.target)) in note.path_keys


def _with_targets(content: str, targets: dict[NoteLink, str]) -> str:
    """Give some of a note's links new targets."""
    pieces, position = [], 0
    for link in sorted(targets, key=lambda link: link.start):
        pieces += [content[position : link.start], link.spelled(targets[link])]
        position = link.end
    return "".join(pieces) + content[position:]


def _is_from_folder(link: NoteLink, folder: Path) -> bool:
    """Tell whether a link is a path from this folder on disk, which holds the link's note."""
    is_below = link.is_markdown and not link.target.startswith("/") and "../" not in link.target
    return is_relative(link.target) or (is_below and posixpath.isfile(folder / link.target))


def as_copied_to(destination: Note, text: str, source: Note, graph: Graph) -> str:
    """Rewrite the links in some of a note's text, so that they lead to the same files from another note."""
    if _folder_of(source) == _folder_of(destination):
        return text
    targets = {}
    for link in [*links_in(text), *attachment_links_in(text)]:
        linked = graph.resolve(link.target, source.book, source.path) if link.is_markdown else None
        if _is_from_folder(link, graph.folder_of(source)) or (linked and _is_path_to(linked, source, link)):
            targets[link] = _relative_target(destination, _path_from(source, link.target), _keeps_dot(link))
    return _with_targets(text, targets)


class _LinkMender:
    """Works out what each link must say after one move, so that it means what it meant before."""

    def __init__(self, graph: Graph, note: Note, moved: Note) -> None:
        self._note, self._moved = note, moved
        self._before = graph.with_note(note, in_place_of=note.address)  # it may have been edited in this transaction
        self._after = graph.with_note(moved, in_place_of=note.address)

    def _after_move(self, note: Note) -> Note:
        return self._moved if note.address == self._note.address else note

    def _candidates(self, link: NoteLink, source: Note, target: Note) -> Iterable[str]:
        """Yield the ways in which a link like this one could name the target, the likest first."""
        has_suffix = stem_of(link.target) != posixpath.basename(link.target)
        if link.is_markdown or is_relative(link.target):
            relative = _relative_target(source, str(target.address), _keeps_dot(link))
            paths = [relative, f"./{relative}"]
        elif "/" in link.target:
            paths = [target.path, str(target.address)]
        else:
            paths = [posixpath.basename(target.path), target.path, str(target.address)]
        for path in paths:
            if not has_suffix:
                yield posixpath.join(posixpath.dirname(path), stem_of(path))
            yield path

    def _still_fits(self, link: NoteLink, source: Note, target: Note) -> bool:
        """Tell whether a link may stay as it is: here, and also in Obsidian and in a plain viewer of Markdown."""
        new_source, new_target = self._after_move(source), self._after_move(target)
        if not self._after.leads_to(link.target, new_source, new_target):
            return False
        if link.is_markdown and _is_path_to(target, source, link):
            return _is_path_to(new_target, new_source, link)
        # Obsidian does not know a note by its title, which may be the same as the old file name.
        is_by_file_name = link.target == stem_of(target.path) and link.target not in target.aliases
        return not is_by_file_name or link.target == stem_of(new_target.path)

    def _new_target(self, link: NoteLink, source: Note, target: Note) -> str:
        new_source, new_target = self._after_move(source), self._after_move(target)
        for candidate in self._candidates(link, new_source, new_target):
            if self._after.leads_to(candidate, new_source, new_target):
                return candidate
        return str(new_target.address)

    def _from_new_folder(self, link: NoteLink, needs_dot: bool) -> str:
        return _relative_target(self._moved, _path_from(self._note, link.target), needs_dot)

    def _attachment_targets(self) -> dict[NoteLink, str]:
        """Keep the moved note's pictures and other files, where it names them by a path from its folder."""
        folder = self._before.folder_of(self._note)
        links = [link for link in attachment_links_in(self._note.content) if _is_from_folder(link, folder)]
        return {link: self._from_new_folder(link, _keeps_dot(link)) for link in links}

    def sources(self) -> list[Note]:
        """List the other notes that link to the one that is moved."""
        sources = [source for source, _ in self._before.links_to(self._note) if source.address != self._note.address]
        return sorted(sources, key=lambda source: source.address)

    def mended(self, source: Note) -> str:
        """Give a note's content with its links mended. The moved note is passed as it was before the move."""
        is_moved = source.address == self._note.address
        changes_folder = is_moved and _folder_of(source) != _folder_of(self._moved)
        targets = self._attachment_targets() if changes_folder else {}
        for link in source.links:
            target = self._before.resolve(link.target, source.book, source.path)
            if target is None:
                # It leads to a note that is not yet written, or that the caller cannot see.
                if changes_folder and is_relative(link.target):
                    targets[link] = self._from_new_folder(link, needs_dot=True)  # so the next move knows it too
            elif (is_moved or target.address == self._note.address) and not self._still_fits(link, source, target):
                targets[link] = self._new_target(link, source, target)
        return _with_targets(source.content, targets)


def _for_mending(transaction: NoteTransaction, source: Note) -> Note | None:
    """Read a note afresh, unless it was named by hand in a way that the API cannot write to."""
    try:
        return transaction.find(source.book, source.path)
    except BadRequest:
        return None


def move_note(
    transaction: NoteTransaction, graph: Graph, note: Note, new_path: str, may_write: Callable[[Note], bool]
) -> MovedNote:
    """Move a note, and mend the links in those of the graph's notes that the caller may write.

    Any other note stays as it is, and its links find the moved note by its former path.
    """
    moved = transaction.move(note.book, note.path, new_path)
    if moved.address == note.address:
        return MovedNote(moved, [])
    mender = _LinkMender(graph, note, moved)
    mended = []
    for listed in filter(may_write, mender.sources()):
        source = _for_mending(transaction, listed)
        if source and (content := mender.mended(source)) != source.content:
            mended.append(transaction.write(source.book, source.path, content, action="mend_links").note)
    if (content := mender.mended(note)) != note.content:
        moved = transaction.write(moved.book, moved.path, content, action="mend_links").note
        mended.append(moved)
    return MovedNote(moved, mended)
