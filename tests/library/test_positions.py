"""The files of positions: they follow the library folder, and nothing is lost with them."""

import json
import shutil

import pytest

from booksapi.library.library import OpenLibrary
from booksapi.library.search import SearchRequest
from booksapi.storage import cache_folder
from tests.support.api import Api
from tests.support.epubs import ORCHARD
from tests.support.exports import claude

LONGER = [*ORCHARD, ("Winter", ["The barrels were full."])]


def folder_of(api):
    return cache_folder.make_positions_folder(api.library.folder)


def files_of(api):
    return sorted(path for path in folder_of(api).iterdir() if not path.name.startswith("."))


DAMAGES = {
    "deleted": lambda path: path.unlink(),
    "its folder deleted": lambda path: shutil.rmtree(path.parent),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_lost_or_damaged_file_is_made_again_by_the_search_that_needs_it(api, damage):
    book = api.add(LONGER)
    (path,) = files_of(api)
    whole = path.read_bytes()
    DAMAGES[damage](path)
    assert api.search(book, "barrels")["total"] == 1
    assert path.read_bytes() == whole


def test_a_chat_archive_s_file_is_made_again_with_its_speakers(api):
    api.import_file(
        "conversations.json", json.dumps([claude("Tea", [("human", "Tea?\n\nOr milk?"), ("assistant", "Tea.")])])
    )
    (path,) = files_of(api)
    whole = path.read_bytes()
    path.unlink()
    assert api.get("/api/search", q="tea", speaker="assistant")["total"] == 1
    assert path.read_bytes() == whole


def test_a_call_that_began_before_an_update_searches_the_edition_that_it_saw(api):
    book = api.add()
    with api.library.view() as view:
        selection = view.select(None)
        api.add(LONGER)
        assert view.search(selection, SearchRequest("barrels")).total == 0
    assert api.search(book, "barrels")["total"] == 1
    api.library.synchronise()
    assert len(files_of(api)) == 1


def test_a_second_machine_makes_its_own_files_without_touching_the_rows(api, tmp_path, monkeypatch):
    book = api.add(LONGER)
    key = api.rows_key(book)
    monkeypatch.setattr(cache_folder, "cache_folder", lambda: tmp_path / "other cache")
    with OpenLibrary(api.library.settings) as library:
        library.synchronise()
        other = Api(library, tmp_path)
        assert len(files_of(other)) == 1 and other.search(book, "barrels")["total"] == 1
        assert other.rows_key(book) == key


def test_an_update_and_a_removal_leave_none_of_the_old_text(api):
    book = api.add()
    (old,) = files_of(api)
    assert api.search(book, "barrels")["total"] == 0
    api.add(LONGER)
    assert len(files_of(api)) == 1 and not old.exists() and api.search(book, "barrels")["total"] == 1
    api.send("DELETE", f"/api/books/{book}")
    assert files_of(api) == []


def test_only_this_user_can_read_them_and_they_go_with_their_library(api, open_library, new_database, tmp_path):
    api.add()
    folder = folder_of(api)
    assert folder.parent.stat().st_mode & 0o077 == 0
    shutil.rmtree(api.library.folder)
    open_library(library=tmp_path / "another", database_url=new_database())
    assert not folder.exists()


def test_without_a_cache_folder_they_are_kept_in_the_library(open_library, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setattr(cache_folder, "cache_folder", lambda: tmp_path / "a file")
    api = Api(open_library(), tmp_path)
    assert api.search(api.add(LONGER), "barrels")["total"] == 1
    assert [path.parent for path in files_of(api)] == [api.library.folder / ".positions"]


def test_searches_give_the_same_when_no_memory_may_be_kept(open_library, tmp_path):
    api = Api(open_library(cache_megabytes=0), tmp_path)
    book = api.add(LONGER)
    assert [api.search(book, "barrels")["total"] for _ in range(3)] == [1, 1, 1]
