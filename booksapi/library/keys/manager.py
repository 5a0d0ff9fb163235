"""Keys as their owner makes, lists and revokes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from booksapi.access import EVERY_FOLDER, Share
from booksapi.errors import BadRequest, shown
from booksapi.library.catalog import Catalog
from booksapi.library.keys.keyring import Keyring, NewKey
from booksapi.model import PERSONAL, TODO_FOLDER, BookInfo
from booksapi.notes.paths import checked_path
from booksapi.storage.folder.keys import Authorization, Key
from booksapi.text.labels import first_free
from booksapi.text.normal_form import one_line

LONGEST_NAME, MOST_DAYS = 60, 3650
_ROOM_FOR_A_NUMBER = 5


@dataclass(frozen=True)
class KeyRequest:
    """A key as its owner asks for it."""

    name: str
    books: Sequence[str] | None = None  # each as `book` takes it. None stands for all but the private ones
    read_only: bool = False
    personal: Sequence[str] = ()
    todos: bool = False
    chats: bool = False
    days: int | None = None


class ListedKey(NamedTuple):
    key: Key
    last_use: datetime | None


def _checked_name(asked: str) -> str:
    name = one_line(asked)
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise BadRequest(
            "bad_key_name", f"{shown(asked)} cannot name a key.", f"Use 1 to {LONGEST_NAME} printable characters."
        )
    return name


def _checked_folder(asked: str) -> str:
    """Read a folder of the personal notes. It need not exist yet."""
    folder = asked.strip().removeprefix(f"{PERSONAL}/").removeprefix("./").rstrip("/")
    if asked.strip() in (EVERY_FOLDER, "./"):
        return EVERY_FOLDER
    if folder.casefold().partition("/")[0] == TODO_FOLDER:
        raise BadRequest("bad_folder", f"{shown(asked)} holds the todos.", "Share them with --todos.")
    if folder == PERSONAL:
        raise BadRequest(
            "bad_folder", f"{PERSONAL} is no folder of the personal notes.", "For all of them, give . alone."
        )
    if folder.endswith(".md"):
        raise BadRequest("bad_folder", f"{shown(asked)} is a note.", "Move it into a folder, and share that.")
    try:
        return checked_path(folder)
    except BadRequest as error:
        hint = "Name a folder of the personal notes, such as shared, or . for all of them."
        raise BadRequest("bad_folder", error.detail, hint) from None


class KeyManager:
    def __init__(self, keyring: Keyring, catalog: Catalog) -> None:
        self._keyring = keyring
        self._catalog = catalog

    def listed(self) -> list[ListedKey]:
        return [ListedKey(key, self._keyring.last_use(key)) for key in self._keyring.all_keys()]

    def free_name(self, wanted: str) -> str:
        """Make a name that no key has, from what a client calls itself."""
        stem = "".join(filter(str.isprintable, one_line(wanted)))[: LONGEST_NAME - _ROOM_FOR_A_NUMBER].strip()
        return first_free(stem, " ", self._keyring.is_taken)

    def add(self, asked: KeyRequest, authorization: Authorization | None = None) -> NewKey:
        if asked.days is not None and not 1 <= asked.days <= MOST_DAYS:
            raise BadRequest(
                "bad_days", f"A key cannot last {asked.days} days.", f"Give 1 to {MOST_DAYS}, or none for no end."
            )
        if asked.books and not all(name.strip() for name in asked.books):
            raise BadRequest("bad_parameter", "A choice of books is blank.", "Name a book, a series or a tag.")
        books = None if asked.books is None else self._catalog.chosen(asked.books)
        personal = tuple(dict.fromkeys(map(_checked_folder, asked.personal)))
        share = Share(books, asked.read_only, personal, asked.todos, asked.chats)
        return self._keyring.add(_checked_name(asked.name), share, asked.days, authorization)

    def books_of(self, key: Key) -> list[BookInfo]:
        """List the books that a key sees now."""
        return list(filter(key.grant.sees, (book.info for book in self._catalog.books)))

    def revoke(self, name: str) -> Key:
        key = self._keyring.named(name)
        self._keyring.revoke(key)
        return key
