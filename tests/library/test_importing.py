import os
import shutil

import pytest

from booksapi.errors import Conflict
from booksapi.library.ingest import inbox
from booksapi.library.ingest.importer import Options
from booksapi.library.ingest.sources import sources_at
from booksapi.model import Details
from booksapi.search.index import lexemes
from booksapi.storage.postgres import book_rows
from tests.support.api import Api
from tests.support.epubs import ORCHARD, story, story_files, write

LONGER = [*ORCHARD, ("Winter", ["The barrels were full."])]


def ids(api):
    return [book["id"] for book in api.get("/api/books")["books"]]


def test_the_same_bytes_are_unchanged_unless_new_or_replace(api):
    assert api.import_file("a.epub", story()).status == "imported"
    assert api.import_file("b.epub", story()).status == "unchanged"
    assert "--replace the-orchard" in api.import_file("b.epub", story(), encoding="big5").warnings[0]
    assert api.import_file("b.epub", story(), replace="the-orchard").status == "updated"
    assert api.import_file("b.epub", story(), new=True).book.id == "the-orchard-2"


@pytest.mark.parametrize("identifier", ["orchard", "another"])
def test_a_serial_that_grows_keeps_its_id_refs_and_notes(api, identifier):
    book = api.add()
    api.note(book, "a.md", "“forty pear trees” [@1:1]")
    outcome = api.import_file("more.epub", story(LONGER, identifier=identifier))
    assert (outcome.status, outcome.book.id, outcome.warnings) == ("updated", book, ())
    assert api.chapters(book) == LONGER and api.get(f"/api/books/{book}")["notes"][0]["path"] == "a.md"


def test_a_namesake_with_other_text_is_another_book(api):
    api.add()
    assert api.add([("One", ["Quite another story."])], identifier="other") == "the-orchard-2"


def test_an_update_that_would_shrink_the_book_needs_replace(api):
    book = api.add(LONGER)
    refused = api.import_file("less.epub", story())
    assert refused.status == "refused" and f"--replace {book}" in str(refused.error) and api.chapters(book) == LONGER
    assert api.import_file("less.epub", story(), replace=book).status == "updated" and api.chapters(book) == ORCHARD


def test_an_update_that_moves_cited_text_names_the_notes(api):
    book = api.add()
    api.note(book, "moved.md", "“The frost came” [@1:2]")
    api.note(book, "stays.md", "“Wasps had” [@2:1]")
    outcome = api.import_file("new.epub", story([("Blossom", ["A new opening.", *ORCHARD[0][1]]), *ORCHARD[1:]]))
    assert "moved.md" in outcome.warnings[-1] and "stays.md" not in outcome.warnings[-1]
    problems = api.get(f"/api/books/{book}/memory-check")["problems"]
    assert [(each["path"], each["ref"]) for each in problems if each["kind"] == "misquote"] == [("moved.md", "1:3")]


def test_chosen_details_outlast_an_update(api):
    api.import_file("a.epub", story(), chosen=Details("Pears", ("Ida",), "fr"))
    details = api.import_file("b.epub", story(LONGER)).book.details
    assert (details.title, details.authors, details.language, ids(api)) == ("Pears", ("Ida",), "fr", ["pears"])


def test_a_removed_book_returns_with_its_id_and_notes(api):
    book = api.add()
    api.note(book, "a.md", "Pears.")
    api.problem(404, "DELETE", "/api/books/The Orchard")
    assert api.send("DELETE", f"/api/books/{book}")["notes_kept"] == 1 and ids(api) == []
    assert api.add([("One", ["Other."])], title="The Orchard!") == "the-orchard-2"
    assert api.add() == book and api.get(f"/api/books/{book}/memory/a.md")["content"] == "Pears."


def test_a_folder_of_books_a_calibre_library_and_an_apple_folder(api, tmp_path):
    shelf = tmp_path / "shelf"
    write(shelf / "Ida/Orchard (1)/Orchard.epub", story())
    write(shelf / "Ida/Orchard (1)/Orchard.pdf", "%PDF-")
    write(shelf / "Ida/Orchard (1)/metadata.opf", story_files(title="Mended Title")["book/package.opf"])
    for name, content in story_files(title="Apple").items():
        write(shelf / "Apple.epub" / name, content)
    write(shelf / "cover.jpg", "picture")
    write(shelf / "scan.pdf", "%PDF-")
    outcomes = list(api.library.import_sources(sources_at(shelf), Options()))
    assert [outcome.book.id if outcome.book else outcome.error.code for outcome in outcomes] == [
        "apple",
        "mended-title",
        "unsupported_format",
    ]
    assert api.chapters("apple") == ORCHARD
    assert [outcome.status for outcome in api.library.import_sources(sources_at(shelf), Options())][:2] == [
        "unchanged"
    ] * 2


def test_many_files_import_in_other_processes_in_their_order(api, tmp_path):
    for number in range(25):
        write(tmp_path / "many" / f"{number}.epub", story([("One", [f"Volume {number}."])], identifier=str(number)))
    outcomes = list(api.library.importer.run(sources_at(tmp_path / "many"), Options(), processes=2))
    assert [outcome.book.id for outcome in outcomes] == ["the-orchard", *(f"the-orchard-{n}" for n in range(2, 26))]
    assert api.get("/api/search", q="volume")["total"] == 25


def test_upload_as_a_form_or_as_the_body(api, tmp_path):
    with write(tmp_path / "果园.epub", story()).open("rb") as file:
        reply = api.call("POST", "/api/books", data={"file": file, "title": "Pears"}).json
    assert (reply["status"], reply["source"], reply["book"]["id"]) == ("imported", "果园.epub", "pears")
    assert api.call("POST", "/api/books?filename=../a.txt", data="a=b&c").json["book"]["id"] == "a"
    assert api.chapters("a") == [("a", ["a=b&c"])]
    assert api.problem(422, "POST", "/api/books?filename=a.pdf", data="%PDF-")["code"] == "unsupported_format"
    assert api.problem(400, "POST", "/api/books?path=/etc/passwd")["code"] == "unknown_parameter"


def test_the_inbox_waits_for_a_copy_and_does_not_bring_a_book_back(api, monkeypatch):
    path, data = api.library.shelf.inbox / "a.epub", story()
    write(path, data[:500])
    monkeypatch.setattr(inbox.time, "sleep", lambda _: path.write_bytes(data) if path.read_bytes() != data else None)
    assert api.library.look_at_inbox() == []
    assert [outcome.status for outcome in api.library.look_at_inbox()] == ["imported"]
    api.send("DELETE", "/api/books/the-orchard")
    os.utime(path, (0, 0))
    assert api.library.look_at_inbox() == [] and path.read_bytes() == data
    path.unlink()
    api.library.look_at_inbox()
    write(path, data)
    assert [outcome.status for outcome in api.library.look_at_inbox()] == ["imported"]


def test_a_book_is_whole_or_absent_and_the_next_start_heals(api, open_library, monkeypatch):
    copy = book_rows._copy

    def fail_halfway(connection, table, rows):
        if table == "chapter_parts":
            raise KeyboardInterrupt
        copy(connection, table, rows)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(book_rows, "_copy", fail_halfway)
        api.add()
    assert ids(api) == []
    open_library()
    assert api.chapters("the-orchard") == ORCHARD


def test_the_database_follows_a_folder_restored_from_a_copy(api, tmp_path):
    book, root = api.add(), api.library.shelf.root
    shutil.copytree(root, tmp_path / "backup")
    api.add(LONGER)
    api.add(title="Later")
    assert api.search(book, "barrels")["total"] == 1
    shutil.rmtree(root)
    shutil.copytree(tmp_path / "backup", root)
    api.library.synchronise()
    assert ids(api) == [book] and api.search(book, "barrels")["total"] == 0


def test_a_new_database_or_index_version_gives_the_same_book(api, open_library, new_database, tmp_path, monkeypatch):
    book = api.add()
    next((api.library.shelf.root / "books" / book).glob("source-*")).unlink()  # the text is not split again
    assert Api(open_library(database_url=new_database()), tmp_path).chapters(book) == ORCHARD
    monkeypatch.setattr("booksapi.library.ingest.indexer.index_version", lambda: "next")
    with open_library().database.snapshot() as connection:
        assert book_rows.versions(connection)[book].index_version == "next" != lexemes.index_version()


def test_one_damaged_book_keeps_no_other_closed_and_can_be_replaced(api, open_library, new_database, tmp_path):
    book, other = api.add(), api.add(title="Other")
    next((api.library.shelf.root / "books" / book).glob("text-*")).write_bytes(b"rubbish")
    fresh = Api(open_library(database_url=new_database()), tmp_path)
    assert ids(fresh) == [other] and f"--replace {book}" in fresh.library.synchronise()[0]
    fresh.import_file("a.epub", story(), replace=book)
    assert fresh.chapters(book) == ORCHARD


def test_another_library_s_database_is_refused_untouched_until_forced(api, open_library, new_database, tmp_path):
    api.add()
    open_library(library=tmp_path / "other", database_url=new_database())
    for folder, code in [("other", "other_library"), ("unmounted", "library_missing")]:
        with pytest.raises(Conflict) as refusal:
            open_library(library=tmp_path / folder)
        assert refusal.value.code == code and "rebuild --force" in refusal.value.hint
    assert ids(api) == ["the-orchard"] and not (tmp_path / "unmounted").exists()
    assert ids(Api(open_library(take_over=True, library=tmp_path / "other"), tmp_path)) == []


def test_a_library_from_a_newer_release_is_refused_untouched(open_library, tmp_path):
    marker = write(tmp_path / "library/library.json", '{"format": 999, "id": "x"}')
    with pytest.raises(Conflict, match="Upgrade"):
        open_library(take_over=True)
    assert list(marker.parent.iterdir()) == [marker]


def test_a_database_that_is_not_utf8_is_refused(open_library, new_database):
    with pytest.raises(Conflict, match="LATIN1"):
        open_library(database_url=new_database("ENCODING 'LATIN1'"))


def test_an_update_goes_to_its_own_edition(api):
    api.add()
    second = api.import_file("b.epub", story(identifier="second"), new=True).book.id
    assert api.add(LONGER, identifier="second") == second


def test_another_volume_with_the_same_identifier_leaves_the_first_one_s_file(api):
    api.add()
    outcome = api.import_file(
        "b.epub", story([(f"Part {n}", [f"Quite other words, in part {n} of them."]) for n in range(5)])
    )
    (kept,) = api.library.shelf.root.glob("books/*/earlier-*")
    assert kept.read_bytes() == story() and kept.name in outcome.warnings[0]


def test_a_namesake_does_not_take_a_removed_book_s_notes(api):
    api.send("DELETE", f"/api/books/{api.import_file('notes.txt', 'Pears.').book.id}")
    assert [api.import_file("notes.txt", text).book.id for text in ("Plums.", "Pears.\nAnd more.")] == [
        "notes-2",
        "notes",
    ]
