"""The inbox: books dropped there are imported once, when they have stopped growing. The files are left as they are."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from pydantic import BaseModel, TypeAdapter, ValidationError

from booksapi.errors import Refused
from booksapi.files import write_whole
from booksapi.library.ingest.importer import Outcome
from booksapi.library.ingest.sources import Source, books_in, file_hash
from booksapi.storage.folder.shelf import Shelf

_STILL_SECONDS = 2


class _Seen(BaseModel):
    stamp: str
    hash: str


_LEDGER = TypeAdapter(dict[str, _Seen])


def _stamp(source: Source) -> str:
    found = [path.stat() for path in source.files()]
    return f"{sum(each.st_size for each in found)} {max((each.st_mtime_ns for each in found), default=0)}"


def _hash(source: Source) -> str:
    return hashlib.sha256("".join(map(file_hash, source.files())).encode()).hexdigest()


class Inbox:
    """Its ledger keeps a removed book, or an older edition that still lies there, from being imported again."""

    def __init__(self, shelf: Shelf, import_sources: Callable[[Sequence[Source]], Iterable[Outcome]]) -> None:
        self._folder, self._ledger_path = shelf.inbox, shelf.root / "inbox.json"
        self._import = import_sources

    def _ledger(self) -> dict[str, _Seen]:
        try:
            return _LEDGER.validate_json(self._ledger_path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return {}

    def _stamps(self) -> dict[str, tuple[Source, str]]:
        stamps = {}
        for source in books_in(self._folder) if self._folder.is_dir() else []:
            with suppress(OSError):  # taken away while we look
                stamps[source.name.removeprefix(f"{self._folder}/")] = source, _stamp(source)
        return stamps

    def _still(self, changed: dict[str, tuple[Source, str]]) -> dict[str, tuple[Source, str]]:
        """A copy may set its file's date to the original's at once, so the time of the last change is what counts."""
        with suppress(OSError):
            newest = max(
                path.stat().st_ctime for source, _ in changed.values() for path in [source.path, *source.files()]
            )
            if time.time() - newest > _STILL_SECONDS:
                return changed
        time.sleep(_STILL_SECONDS)
        return {name: found for name, found in self._stamps().items() if changed.get(name) == found}

    def take(self) -> list[Outcome]:
        before, stamps = self._ledger(), self._stamps()
        ledger = {name: seen for name, seen in before.items() if name in stamps}
        changed = {
            name: found for name, found in stamps.items() if name not in ledger or ledger[name].stamp != found[1]
        }
        fresh: dict[str, tuple[Source, _Seen]] = {}
        for name, (source, stamp) in (self._still(changed) if changed else {}).items():
            with suppress(OSError):
                seen = _Seen(stamp=stamp, hash=_hash(source))
                if any(seen.hash == known.hash for known in before.values()):  # touched, or renamed
                    ledger[name] = seen
                else:
                    fresh[name] = source, seen
        outcomes = list(self._import([source for source, _ in fresh.values()])) if fresh else []
        for (name, (_, seen)), outcome in zip(fresh.items(), outcomes, strict=True):
            if outcome.error is None or isinstance(outcome.error, Refused):  # a full disk is worth another try
                ledger[name] = seen
        if ledger != before:
            write_whole(self._ledger_path, _LEDGER.dump_json(ledger, indent=1))
        return outcomes
