"""The locks that keep the writers of one folder apart."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from booksapi.storage.locks import LibraryLock, holding
from tests.support.api import Api


def test_one_folder_served_through_two_databases_keeps_every_append(api, open_library, postgres, tmp_path):
    with postgres.migrated() as other_database:
        doors = [api, Api(open_library(database_url=other_database), tmp_path)]

        def append_many(door):
            for number in range(door, 40, 2):
                doors[door].note("_personal", "log.md", str(number), mode="append")

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(append_many, range(2)))
    assert sorted(map(int, api.get("/api/books/_personal/memory/log.md")["content"].split())) == list(range(40))


def test_locks_taken_in_the_wrong_order_fail_at_once_and_never_deadlock(library):
    shelf, database = library.shelf, library.database
    with holding(LibraryLock.NOTES, shelf, database), pytest.raises(RuntimeError, match="deadlock"):
        holding(LibraryLock.SHELF, shelf, database).__enter__()
