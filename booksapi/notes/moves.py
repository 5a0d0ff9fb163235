"""Moving a note, and mending the links that the move would break."""

from collections.abc import Container

from booksapi.notes.links import NoteLink
from booksapi.notes.note import Note, stem_of
from booksapi.notes.vault import Graph, Vault


def _address(note: Note | None) -> tuple[str, str] | None:
    return (note.book, note.path) if note else None


def move_note(vault: Vault, note: Note, new_path: str, visible: Container[str]) -> tuple[Note, list[Note]]:
    """The moved note, and the notes whose links were mended. Every book's are, but the caller learns only of the
    `visible`."""
    before = Graph(vault, vault.books())
    meant: dict[tuple[str, str], dict[NoteLink, tuple[str, str]]] = {}
    moved_to = (note.book, vault.notebook(note.book).check_free(note.path, new_path))

    def now_at(old: Note) -> tuple[str, str]:
        return moved_to if _address(old) == _address(note) else (old.book, old.path)

    # Its own links may be relative to its folder.
    for source, links in [*before.links_to(note), (note, note.links)]:
        targets = {link: before.resolve(link.target, source.book, source.path) for link in links}
        meant[now_at(source)] = {
            link: now_at(target)
            for link, target in targets.items()
            if target and (target.book in visible or source.book not in visible)
        }
    vault.notebook(note.book).move(note.path, new_path)

    after = Graph(vault, vault.books())
    mended = []
    for (book, path), links_meant in meant.items():
        source = vault.notebook(book).read(path)
        content = source.content
        for link in reversed(source.links):
            address = links_meant.get(link)
            found = after.resolve(link.target, book, path)
            # Obsidian does not know a note by its title, so a link that only the old file name fitted must change too.
            is_by_old_name = (
                address == moved_to and link.target == stem_of(note.path) and link.target not in note.aliases
            )
            if address and (_address(found) != address or is_by_old_name):
                target = after.target_for(vault.notebook(address[0]).read(address[1]), source, link)
                content = content[: link.start] + target + content[link.end :]
        if content != source.content:
            mended.append(vault.notebook(book).write(path, content, "replace", source.revision, "mend_links")[0])
    return vault.notebook(note.book).read(moved_to[1]), [each for each in mended if each.book in visible]
