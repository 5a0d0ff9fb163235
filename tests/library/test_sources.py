"""Where books come from: folders, uploads and the inbox."""

import os

from booksapi.library.ingest import inbox
from booksapi.library.ingest.importer import Options
from booksapi.library.ingest.sources import sources_at
from tests.support.epubs import ORCHARD, story, story_files, write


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
