"""The inbox: books dropped there are imported once, when they have stopped growing. The files are left as they are."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from booksapi.files import path_as_text, write_whole
from booksapi.library.ingest.importer import Outcome
from booksapi.library.ingest.sources import Source, books_in, file_hash, stamps_of
from booksapi.storage.folder.shelf import FORMAT, Shelf

_STILL_SECONDS = 2
_NEWLY_READ = (".pdf", ".docx", ".mobi", ".azw", ".azw3", ".prc")  # format 1 refused these, so they get another try


class _Taken(BaseModel):
    """What the ledger remembers of a source, to know it again."""

    stamp: str
    hash: str
    format: int = 1  # of the library when it was taken


class _Arrival(NamedTuple):
    """A source in the inbox, as it was at one look."""

    source: Source
    stamp: str


_LEDGER = TypeAdapter(dict[str, _Taken])


def _hash(source: Source) -> str:
    return hashlib.sha256("".join(map(file_hash, source.files())).encode()).hexdigest()


def _has_long_been_still(source: Source) -> bool:
    """Tell whether a source last changed a while ago. A copy may give a file an old date, so that is not asked."""
    try:
        last_change = max(path.stat().st_ctime for path in [source.path, *source.files()])
    except OSError:
        return False
    return time.time() - last_change > _STILL_SECONDS


class Inbox:
    """Imports what is new in the inbox.

    A ledger of what was taken keeps a removed book, or an older edition that still lies there, from coming back.
    """

    def __init__(self, shelf: Shelf, import_sources: Callable[[Sequence[Source]], Iterable[Outcome]]) -> None:
        self._folder = shelf.inbox
        self._ledger_path = shelf.root / "inbox.json"
        self._import_sources = import_sources

    def take(self) -> list[Outcome]:
        """Import the sources that are new or changed, and give the outcome of each."""
        old_ledger = self._read_ledger()
        arrivals = self._arrivals()
        ledger = {name: taken for name, taken in old_ledger.items() if name in arrivals}
        changed = {
            name: arrival
            for name, arrival in arrivals.items()
            if name not in ledger or ledger[name].stamp != arrival.stamp
        }
        known_hashes = {taken.hash for taken in old_ledger.values()}
        to_import: dict[str, _Taken] = {}
        for name, arrival in self._still_ones(changed).items():
            with suppress(OSError):  # taken away while we look
                taken = _Taken(stamp=arrival.stamp, hash=_hash(arrival.source), format=FORMAT)
                if taken.hash in known_hashes:  # it was only touched or renamed
                    ledger[name] = taken
                else:
                    to_import[name] = taken
        sources = [arrivals[name].source for name in to_import]
        outcomes = list(self._import_sources(sources)) if sources else []
        for name, outcome in zip(to_import, outcomes, strict=True):
            if arrivals[name].source.is_withheld:  # under another name it may be a book, so its content is forgotten
                ledger[name] = _Taken(stamp=arrivals[name].stamp, hash="", format=FORMAT)
            elif outcome.is_settled:
                ledger[name] = to_import[name]
        if ledger != old_ledger:
            write_whole(self._ledger_path, _LEDGER.dump_json(ledger, indent=1))
        return outcomes

    def _read_ledger(self) -> dict[str, _Taken]:
        try:
            ledger = _LEDGER.validate_json(self._ledger_path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return {}
        return {
            name: taken for name, taken in ledger.items() if taken.format > 1 or not name.lower().endswith(_NEWLY_READ)
        }

    def _arrivals(self) -> dict[str, _Arrival]:
        """Look at the inbox, and give its sources by their paths inside it."""
        if not self._folder.is_dir():
            return {}
        sources = {source.name: source for source in books_in(self._folder, may_be_unfinished=True)}
        stamps, top = stamps_of(sources.values()), f"{path_as_text(self._folder)}/"
        return {name.removeprefix(top): _Arrival(sources[name], stamp) for name, stamp in stamps.items()}

    def _top_entry(self, source: Source) -> Source:
        """Give the file or folder that was dropped into the inbox, and that this source is or is inside."""
        return Source.at(self._folder / source.path.relative_to(self._folder).parts[0])

    def _still_ones(self, changed: dict[str, _Arrival]) -> dict[str, _Arrival]:
        """Keep the arrivals that have stopped growing. If any is recent, that takes a wait and a second look.

        A file waits for the whole folder that it came in, since a later file may show that to be a chat export.
        """
        tops = {name: self._top_entry(arrival.source) for name, arrival in changed.items()}
        dropped = set(tops.values())
        if all(map(_has_long_been_still, dropped)):
            return changed
        stamps = stamps_of(dropped)
        time.sleep(_STILL_SECONDS)
        still = {name for name, stamp in stamps_of(dropped).items() if stamp == stamps.get(name)}
        unchanged = {name: arrival for name, arrival in self._arrivals().items() if changed.get(name) == arrival}
        return {name: arrival for name, arrival in unchanged.items() if tops[name].name in still}
