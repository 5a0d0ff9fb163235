"""The Python door."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import SecretStr

from booksapi.api.dispatch import Caller
from booksapi.api.operations.imports import import_result
from booksapi.library.ingest.importer import Options
from booksapi.library.ingest.processes import Processes
from booksapi.library.ingest.sources import sources_at
from booksapi.library.library import OpenLibrary
from booksapi.settings import load_settings


class Library:
    """A library, open until `close`. Replies have the fields that they have over HTTP; faults raise BooksApiError.

    A link, such as `next`, is `{"operation": …, "arguments": {…}}`, ready for `call`.
    """

    def __init__(self, folder: str | PathLike[str] | None = None, *, database_url: str | None = None) -> None:
        """What is not given comes from BOOKSAPI_LIBRARY and BOOKSAPI_DATABASE_URL, or is their default."""
        chosen = {"library": folder and Path(folder), "database_url": database_url and SecretStr(database_url)}
        settings = load_settings().model_copy(update={name: value for name, value in chosen.items() if value})
        self._library = OpenLibrary(settings, processes=Processes.NEVER)
        try:
            self._library.synchronise()
        except BaseException:
            self.close()
            raise

    def import_books(self, *paths: str | PathLike[str]) -> list[dict[str, Any]]:
        """Import files, or folders of them. A file that is refused has that `status` and an `error`."""
        sources = [source for path in paths for source in sources_at(Path(path))]
        return [import_result(each).plain() for each in self._library.import_sources(sources, Options())]

    def call(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        """Run any operation by its name."""
        return Caller(self._library).ask(operation, **arguments)

    def search(self, q: str, book: str | None = None, **arguments: Any) -> dict[str, Any]:
        return self.call("search", q=q, book=book, **arguments)

    def close(self) -> None:
        self._library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
