"""Files whose names are not UTF-8, as unpacking a zip from Chinese Windows leaves them."""

import os

from tests.support.epubs import write

# The two names would be alike if each stray byte were shown as the replacement character.
TEXTS = {"三国": "三国来了。", "西游": "西游走了。"}


def in_gbk(name):
    return os.fsdecode(name.encode("gbk"))


def write_files(folder, suffix=".txt"):
    return [write(folder / in_gbk(name + suffix), text) for name, text in TEXTS.items()]


def test_the_inbox_imports_each_once(api):
    write_files(api.library.inbox_folder)
    assert [outcome.status for outcome in api.library.take_changes()] == ["imported", "imported"]
    assert api.library.take_changes() == []


def test_a_followed_folder_notices_a_change_to_each(api, cli, changes, tmp_path):
    books = write_files(tmp_path / "books")
    cli.imports(tmp_path / "books", "--follow")
    for number, book in enumerate(books, 1):
        write(book, f"{book.read_text()}\n天黑了。")
        assert len(changes()) == 1 and api.get("/api/search", q="天黑")["total"] == number


def test_a_folder_of_such_a_name_is_imported_but_cannot_be_followed(cli, tmp_path):
    folder = write_files(tmp_path / in_gbk("西游"))[0].parent
    assert "not UTF-8" in cli.run("import", folder, "--follow", status=2).stderr
    assert [result["status"] for result in cli.imports(folder)] == ["imported", "imported"]


def test_a_folder_as_one_book_has_each_as_a_chapter(api, cli, tmp_path):
    write_files(tmp_path / "tales")
    cli.imports(tmp_path / "tales", "--as-book", "Tales")
    assert [api.search("tales", name)["total"] for name in TEXTS] == [1, 1]


def test_each_note_is_listed_and_is_changed_in_its_own_file(api):
    files = write_files(api.library.folder / "memory/_personal", ".md")
    paths = [note["path"] for note in api.get("/api/recall", q="|".join(TEXTS))["notes"]]
    assert len(set(paths)) == 2
    for path in paths:
        api.note("_personal", path.replace("%", "%25"), "天黑了。", mode="append")
    assert [file.read_text() for file in files] == [f"{text}\n天黑了。" for text in TEXTS.values()]
    assert all("天黑了" in note["content"] for note in api.get("/api/recall")["notes"])


def test_a_note_can_be_moved_to_a_readable_name(api):
    first, second = write_files(api.library.folder / "memory/_personal", ".md")
    api.send("PATCH", "/api/books/_personal/memory/%25C8%25FD%25B9%25FA.md", new_path="三国.md")
    assert set(first.parent.iterdir()) == {first.with_name("三国.md"), second}


def test_a_vault_is_imported_whole(api, cli, tmp_path):
    write_files(tmp_path / "vault", ".md")
    cli.run("memory", "import", tmp_path / "vault")
    assert sorted(note["content"] for note in api.get("/api/recall")["notes"]) == sorted(TEXTS.values())
