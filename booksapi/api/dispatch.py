"""Running an operation. Every door comes through here, so the permission that each one needs is checked once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

from booksapi.access import OWNER, Grant
from booksapi.api.arguments import bind, find_operation
from booksapi.api.redaction import without_paths
from booksapi.api.registry import Door, Operation, Reply, api_version
from booksapi.errors import BooksApiError
from booksapi.library.library import OpenLibrary
from booksapi.library.view import View


class Caller:
    """Someone who calls operations on a library, under a grant and through a door."""

    def __init__(self, library: OpenLibrary, grant: Grant = OWNER, door: Door | None = None) -> None:
        self.grant = grant
        self._library = library
        self._door = door or Door()

    def with_grant(self, grant: Grant) -> "Caller":
        return Caller(self._library, grant, self._door)

    def with_upload(self, upload: BinaryIO | None) -> "Caller":
        return Caller(self._library, self.grant, replace(self._door, upload=upload))

    @contextmanager
    def view(self) -> Iterator[View]:
        try:
            with self._library.view(self.grant) as view:
                yield view
        except BooksApiError as error:
            if self._door.is_remote:
                raise without_paths(error, self._library.folder) from None
            raise

    def run(self, operation: Operation, pairs: Iterable[tuple[str, Any]]) -> Reply:
        """Run an operation on arguments as they were sent, in a view of its own."""
        self.grant.require(operation.needs, operation.name)
        asked = bind(operation, pairs)
        with self.view() as view:
            if operation.takes_door:
                return operation.handler(view, asked, self._door)
            return operation.handler(view, asked)

    def ask(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        """Run an operation by its name, and return its reply as plain values."""
        return self.run(find_operation(operation), arguments.items()).plain()

    def ask_all(self, operation: str, field: str, /, **arguments: Any) -> dict[str, Any]:
        """Like `ask`, but follow `next` to the end, and gather this field from every page."""
        reply = self.ask(operation, **arguments)
        while reply["next"]:
            page = self.ask(operation, **reply["next"]["arguments"])
            reply |= {field: reply[field] + page[field], "next": page["next"]}
        return reply


def envelope(sent_version: object = None) -> dict[str, Any]:
    """Give the fields that every reply over HTTP starts with."""
    if sent_version in (None, "", api_version()):
        return {"api_version": api_version()}
    notice = "The API has changed since your api_version. Fetch /api again, and overwrite your saved copy."
    return {"api_version": api_version(), "notice": notice}
