"""Folders that change: as one book that may lose files, and followed while a server runs."""

import json
import shutil

import pytest

from booksapi.library.ingest import following
from tests.support.epubs import PNG, story, write
from tests.support.processes import eventually
from tests.support.word import docx, paragraph

NAMES = ["apples", "pears", "plums", "quinces", "sloes"]


def sidecar(title, tag):
    return f"<package><metadata><title>{title}</title><subject>{tag}</subject></metadata></package>"


@pytest.fixture
def wiki(tmp_path):
    for name in NAMES:
        lines = 1500 if name == "apples" else 1
        write(tmp_path / f"wiki/{name}.md", "".join(f"Fact {n} about {name}.\n\n" for n in range(lines)))
    return tmp_path / "wiki"


def test_a_folder_may_lose_files_but_not_most_of_them(api, cli, wiki):
    cli.imports(wiki, "--as-book", "Wiki")
    (wiki / "apples.md").unlink()  # its opening, and nearly all of its text
    assert cli.imports(wiki, "--as-book", "Wiki")[0]["status"] == "updated" and api.refs("wiki", "pears") == ["1:1"]
    for name in NAMES[1:4]:
        (wiki / f"{name}.md").unlink()
    (refused,) = cli.imports(wiki, "--as-book", "Wiki", status=1)
    assert "from 4 documents to 1" in refused["error"] and "--replace wiki" in refused["error"]
    assert cli.imports(wiki, "--as-book", "Wiki", "--replace", "wiki")[0]["book"]["chapters"] == 1


def test_a_folder_keeps_only_the_pictures_that_its_documents_show(api, cli, wiki):
    write(wiki / "pears.md", "Ripe now.\n\n![[leaf.png]]")
    write(wiki / "attachments/leaf.png", PNG)
    write(wiki / "attachments/private.png", PNG + b"private")
    cli.imports(wiki, "--as-book", "Wiki")
    shutil.rmtree(wiki)
    assert api.call("GET", "/api/books/wiki/image?ref=2:1").data == PNG
    assert not any(b"private" in path.read_bytes() for path in api.library.folder.glob("books/wiki/*.zip"))


def test_a_followed_folder_book_keeps_in_step(api, cli, wiki, changes):
    cli.imports("wiki", "--as-book", "Wiki", "--follow")
    api.send("PATCH", "/api/books/wiki", title="Fruit")
    api.note("wiki", "a.md", "[@2:1]")
    assert changes() == []
    (wiki / "apples.md").rename(wiki / "russets.md")
    assert changes() == ["updated"] and changes() == []
    assert api.search("wiki", '"fact 7"')["hits"][0]["file"] == "russets.md"
    assert (
        api.get("/api/books/wiki")["title"] == "Fruit" and api.get("/api/books/wiki/memory/a.md")["content"] == "[@1:1]"
    )
    away = wiki.rename(wiki.with_name("away"))
    assert changes() == []
    away.rename(wiki)
    for name in NAMES[1:]:
        (wiki / f"{name}.md").unlink()
    assert changes() == ["refused"] and api.refs("wiki", "plums")


def test_a_followed_book_keeps_only_its_latest_editions(api, cli, wiki, changes, monkeypatch):
    monkeypatch.setattr(following, "_KEPT_EDITIONS", 2)
    cli.imports(wiki, "--as-book", "Wiki", "--follow")
    for draft in range(4):
        write(wiki / "pears.md", "Draft. " * (draft + 1))
        assert changes() == ["updated"]
    assert (
        len(api.library.updater.earlier("wiki")) == 2 and len(list(api.library.folder.glob("books/wiki/source-*"))) == 3
    )


def test_following_ends_when_asked_or_when_the_book_is_removed(api, cli, wiki, changes):
    cli.imports(wiki, "--as-book", "Wiki", "--follow")
    assert json.loads(cli.run("following", "--json").stdout) == {"following": [{"path": str(wiki), "book": "wiki"}]}
    cli.run("unfollow", "wiki")
    write(wiki / "figs.md", "Figs.")
    assert changes() == [] and "not followed" in cli.run("unfollow", wiki, status=2).stderr
    cli.imports(wiki, "--as-book", "Wiki", "--follow")
    api.library.updater.remove("wiki")
    write(wiki / "figs.md", "More figs.")
    assert changes() == [] and "No folder" in cli.run("following").stderr
    assert "one folder" in cli.run("import", wiki / "figs.md", "--follow", status=2).stderr


def test_a_followed_calibre_library_brings_new_books_and_new_details(api, cli, tmp_path, changes):
    first = write(tmp_path / "calibre/Ida/Orchard (1)/Orchard.epub", story())
    write(first.with_name("metadata.opf"), sidecar("The Orchard", "fruit"))
    cli.imports(tmp_path / "calibre", "--follow")
    write(first.with_name("metadata.opf"), sidecar("Pear Trees", "trees"))
    first.parent.rename(first.parent.with_name("Pear Trees (1)"))
    second = write(tmp_path / "calibre/Tom/Mill (2)/Mill.epub", story(title="The Mill", identifier="mill"))
    assert changes() == ["updated", "imported"]
    assert [api.get("/api/books/the-orchard")[key] for key in ("title", "tags")] == ["Pear Trees", ["trees"]]
    api.library.updater.remove("the-mill")
    write(second.with_name("metadata.opf"), sidecar("The Mill", "water"))
    shutil.rmtree(tmp_path / "calibre/Ida")
    assert changes() == [] and api.book_ids() == ["the-orchard"]


@pytest.mark.slow
def test_a_running_server_follows(api, cli, product, wiki):
    cli.imports(wiki, "--as-book", "Wiki", "--follow")
    server = product.serve()
    write(wiki / "figs.md", "Figs ripen late.")
    eventually(lambda: server.search("wiki", "figs")["total"] == 1)


def test_the_inbox_tries_again_a_format_that_an_earlier_release_refused(api):
    write(api.library.inbox_folder / "a.docx", docx(paragraph("Pears.")))
    assert [outcome.status for outcome in api.library.take_changes()] == ["imported"]
    api.library.updater.remove("a")
    assert api.library.take_changes() == []
    ledger = api.library.folder / "inbox.json"
    write(ledger, ledger.read_text().replace(',\n  "format": 2', ""))
    assert [outcome.status for outcome in api.library.take_changes()] == ["imported"]


def test_a_book_that_was_removed_stays_away_where_the_ledger_has_an_earlier_releases_stamps(api):
    book = write(api.library.inbox_folder / "a.txt", "Pears ripen late.")
    api.library.take_changes()
    api.library.updater.remove("a")
    ledger = api.library.folder / "inbox.json"
    taken = json.loads(ledger.read_text())["a.txt"] | {"stamp": f"{book.stat().st_size} {book.stat().st_mtime_ns}"}
    write(ledger, json.dumps({"a.txt": taken}))
    assert api.library.take_changes() == []
