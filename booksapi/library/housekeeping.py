"""Changing a stored book without its source: its details, and the conversations that an archive has."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from booksapi.errors import BadRequest, Conflict, NotFound, Unavailable, counted
from booksapi.files import file_errors
from booksapi.library.corrections import Correction
from booksapi.library.editions.updates import Updater
from booksapi.library.ingest.archives import record_without
from booksapi.library.ingest.filing import completed
from booksapi.library.ingest.indexer import Indexer
from booksapi.model import BookInfo, Chapter
from booksapi.storage.folder.records import Record, read_text
from booksapi.storage.locks import LibraryLock


class DroppedConversation(NamedTuple):
    title: str
    warnings: list[str]


def _conversation_id(chapter: Chapter) -> str:
    return chapter.conversation.id if chapter.conversation else ""


class Housekeeper:
    """Writes each change to the folder, and then has the database follow."""

    def __init__(self, indexer: Indexer, updater: Updater) -> None:
        self._indexer = indexer
        self._shelf = indexer.shelf
        self._updater = updater

    @contextmanager
    def _changing(self, book_id: str) -> Iterator[Record]:
        """Lend a book's record while no import or other change may touch it."""
        self._indexer.check_claim()
        with file_errors(), self._indexer.holding(LibraryLock.SHELF):
            if not (record := self._shelf.record(book_id)):
                raise NotFound("book_not_found", f"The book {book_id} was removed.", "list_books has the others.")
            yield record
        self._indexer.index(book_id)

    def correct(self, book_id: str, correction: Correction) -> BookInfo:
        with self._changing(book_id) as old:
            if (new := correction.applied_to(old)) != old:
                self._shelf.write_record(book_id, new)
        return new.info(book_id)

    def complete_old_records(self, book_ids: Iterable[str]) -> None:
        """Read the series and tags of those of these books that were stored before any were read."""
        for book_id in book_ids:
            # A damaged book is reported when it is indexed, and a folder that cannot be written to is still served.
            with suppress(Unavailable), file_errors():
                if (record := self._shelf.record(book_id)) and record.added is None:
                    with self._indexer.holding(LibraryLock.SHELF):
                        if self._shelf.record(book_id) == record:
                            self._shelf.write_record(book_id, completed(self._shelf, book_id, record))

    def _check_no_edition_has(self, book_id: str, conversation_id: str) -> None:
        """Refuse to drop what a kept edition could bring back. That edition may be the only copy of others."""
        for edition in self._updater.earlier(book_id):
            chapters = self._shelf.chapters(book_id, edition.record)
            if any(chapter.paragraphs and _conversation_id(chapter) == conversation_id for chapter in chapters):
                raise Conflict(
                    "kept_in_an_edition",
                    f"An earlier edition of {book_id} has that conversation too, so it would not be gone for good.",
                    f"Delete the earlier editions first: booksapi prune {book_id}",
                )

    def drop_conversation(self, book_id: str, number: int, dry_run: bool = False) -> DroppedConversation:
        """Delete a conversation's text, title and digest, and keep it out of every later merge."""
        with self._changing(book_id) as old, self._shelf.staging() as folder:
            if old.kind != "chats":
                raise BadRequest(
                    "not_an_archive",
                    f"{book_id} is no chat archive, and only a conversation can be dropped.",
                    "To change a book's text, import the changed file with --replace.",
                )
            if number > old.chapters:
                raise NotFound(
                    "chapter_not_found",
                    f"{book_id} has {counted(old.chapters, 'conversation')}.",
                    "get_toc lists their numbers.",
                )
            chapters = self._shelf.chapters(book_id, old)
            title, conversation_id = chapters[number - 1].title, _conversation_id(chapters[number - 1])
            if conversation_id in old.dropped:
                return DroppedConversation(title, ["It had been dropped already."])
            self._check_no_edition_has(book_id, conversation_id)
            new = record_without(old, chapters, (*old.dropped, conversation_id), folder)
            if not dry_run:
                self._shelf.digests(book_id).keep_only({chapter.hash for chapter in read_text(folder, new)})
            replacement = self._updater.update(book_id, new, folder, dry_run, keeps_old=False)
        return DroppedConversation(title, replacement.warnings)
