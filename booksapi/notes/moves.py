"""Moving a note, and mending the links that the move would break."""

from collections.abc import Container

from booksapi.notes.links import NoteLink
from booksapi.notes.note import Note, NoteAddress, stem_of
from booksapi.notes.vault import Graph, Vault


def _links_at_risk(graph: Graph, note: Note, visible: Container[str]) -> dict[NoteAddress, dict[NoteLink, Note]]:
    """For each note with links that the move may break, find what those links mean now."""
    meanings: dict[NoteAddress, dict[NoteLink, Note]] = {}
    # The moved note's own links may be relative to its folder.
    for source, links in [*graph.links_to(note), (note, note.links)]:
        meanings[source.address] = {}
        for link in links:
            target = graph.resolve(link.target, source.book, source.path)
            # Mending must not write a hidden note's path where the caller can read it.
            if target and (target.book in visible or source.book not in visible):
                meanings[source.address][link] = target
    return meanings


def move_note(vault: Vault, note: Note, new_path: str, visible: Container[str]) -> tuple[Note, list[Note]]:
    """Move a note, and return it with the notes whose links were mended.

    Every book's links are mended, but the caller learns only of the `visible` books' notes.
    """
    meanings = _links_at_risk(Graph(vault, vault.books()), note, visible)
    moved = vault.notebook(note.book).move(note.path, new_path)
    graph = Graph(vault, vault.books())
    mended = []
    for address, targets in meanings.items():
        book, path = moved.address if address == note.address else address
        source = vault.notebook(book).read(path)
        content = source.content
        for link in reversed(source.links):  # from the end, so that the earlier links keep their positions
            if link not in targets:
                continue
            target = moved if targets[link].address == note.address else targets[link]
            # Obsidian does not know a note by its title, so a link that only the old file name fitted must change too.
            is_by_old_name = target is moved and link.target == stem_of(note.path) and link.target not in note.aliases
            if is_by_old_name or not graph.leads_to(link.target, source, target):
                content = content[: link.start] + graph.target_for(target, source, link) + content[link.end :]
        if content != source.content:
            written, _ = vault.notebook(book).write(path, content, "replace", source.revision, "mend_links")
            mended.append(written)
    return vault.notebook(note.book).read(moved.path), [each for each in mended if each.book in visible]
