"""Folders that the user follows: whatever changes in one is imported again, for as long as a server runs."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from booksapi.errors import NotFound, shown
from booksapi.library.ingest.importer import Options, Outcome
from booksapi.library.ingest.sources import Source, books_in, file_hash, stamps_of
from booksapi.model import Details
from booksapi.storage.folder.followed import FollowedFolder, FollowedFolders
from booksapi.storage.folder.shelf import Shelf

_KEPT_EDITIONS = 10
# Looking at a large folder takes no more than one part in this many of the time.
_PARTS_OF_THE_TIME = 50

ImportSources = Callable[[Sequence[Source], Options], Iterable[Outcome]]


class Follower:
    """Keeps the books of the followed folders in step. Whoever changes anything here holds the inbox's lock."""

    def __init__(self, shelf: Shelf, import_sources: ImportSources, thin_editions: Callable[[str, int], None]) -> None:
        self._shelf = shelf
        self._import_sources = import_sources
        self._thin_editions = thin_editions
        self._followed = FollowedFolders(shelf.root)
        self._last_seen: dict[str, dict[str, str]] = {}  # the stamps at the last look, by folder
        self._next_look = 0.0

    def folders(self) -> list[FollowedFolder]:
        return self._followed.read()

    def follow(self, folder: Path, stamps: dict[str, str], options: Options, book_id: str | None) -> None:
        """Follow a folder that has been imported, as these stamps saw it: as the book of this id, or as many books."""
        chosen = Details() if book_id else replace(options.chosen, title="")
        self._followed.write(
            FollowedFolder(
                path=str(folder.absolute()),
                book=book_id,
                encoding=options.encoding,
                series=options.series,
                chosen=chosen,
                stamps=stamps,
            )
        )

    def unfollow(self, name: str) -> FollowedFolder:
        """Stop following the folder with this path, or the one of the book with this id."""
        for followed in self.folders():
            if name == followed.book or Path(name).expanduser().resolve() == Path(followed.path).resolve():
                self._followed.delete(followed)
                return followed
        raise NotFound("not_followed", f"{shown(name)} is not followed.", "`booksapi following` lists what is.")

    def take_changes(self) -> list[Outcome]:
        """Import what has changed, and has then stayed the same from one look to the next."""
        if time.monotonic() < self._next_look:
            return []
        started = time.monotonic()
        changes = [(followed, *self._look_at(followed)) for followed in self.folders()]
        self._next_look = started + _PARTS_OF_THE_TIME * (time.monotonic() - started)
        return [outcome for change in changes for outcome in self._take(*change)]

    def _look_at(self, followed: FollowedFolder) -> tuple[list[Source], dict[str, str]]:
        """List the sources that are to be imported, and give the stamps of all."""
        folder = Path(followed.path)
        sources = []
        if folder.is_dir():  # a disk that is away has lost no book
            with suppress(OSError):
                sources = [Source.at(folder, is_documents=True)] if followed.book else books_in(folder)
        stamps, earlier = stamps_of(sources), self._last_seen.get(followed.path, {})
        self._last_seen[followed.path] = stamps
        still = {name for name, stamp in stamps.items() if earlier.get(name) == stamp != followed.stamps.get(name)}
        return [source for source in sources if source.name in still], stamps

    def _was_removed(self, source: Source) -> bool:
        """Tell whether the user has removed this very file's book, which a change of its tags must not bring back."""
        removed = {record.source_hash for record in self._shelf.records(removed=True).values()}
        return bool(removed) and source.path.is_file() and file_hash(source.path) in removed

    def _take(self, followed: FollowedFolder, changed: list[Source], stamps: dict[str, str]) -> list[Outcome]:
        options = Options(encoding=followed.encoding, chosen=followed.chosen, series=followed.series)
        if followed.book:
            if not (record := self._shelf.record(followed.book)):
                self._followed.delete(followed)  # the book was removed, and is to stay so
                return []
            options = replace(options, chosen=Details(record.details.title), updates=followed.book)
        if not changed:
            return []
        wanted = [source for source in changed if not self._was_removed(source)]
        outcomes = list(self._import_sources(wanted, options)) if wanted else []
        settled = {source.name for source in changed} - {each.source for each in outcomes if not each.is_settled}
        kept = {name: stamp for name, stamp in followed.stamps.items() if name in stamps}
        self._followed.write(followed.model_copy(update={"stamps": kept | {name: stamps[name] for name in settled}}))
        if followed.book:  # each save of a document makes an edition
            self._thin_editions(followed.book, _KEPT_EDITIONS)
        return outcomes
