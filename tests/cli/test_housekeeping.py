"""The commands that correct and remove books."""

import json


def test_several_books_are_edited_at_once(api, cli):
    for title in ("Zenith", "Ashes"):
        api.add(title=title, metadata="<dc:subject>Old</dc:subject><dc:subject>Kept, too</dc:subject>")
    cli.run("edit", "zenith", "nothing", "--private", status=2)
    cli.run("edit", "zenith", "ashes", "--title", "One", status=2)
    assert "--untag" in cli.run("edit", "zenith", "--tag", "", status=2).stderr
    options = ["--series", "Mill", "--series-index", 1, "--tag", "new", "--untag", "old", "--json"]
    books = json.loads(cli.run("edit", "zenith", "ashes", *options).stdout)["books"]
    assert [(book["series_index"], book["tags"]) for book in books] == [(n, ["Kept, too", "new"]) for n in (1, 2)]
    cli.run("edit", "series:mill", "--language", "en-GB")
    assert api.get("/api/books", language="en-GB")["total"] == 2
    assert "position\t2:1\n" in cli.run("edit", "ash", "--private", "--position", "2:1", "--author", "Ida").stdout
    assert cli.run("books", "--series", "mill").stdout == (
        "zenith\tZenith\t\t3 ch.\tMill 1\nashes\tAshes\tIda\t3 ch.\tMill 2; private; read to 2:1\n"
    )


def test_several_books_are_removed_unless_one_id_is_wrong(api, cli):
    for title in "ABC":
        api.add(title=title)
    cli.run("remove", "a", "nothing", status=2)
    assert cli.run("remove", "a", "c", "a").stdout == "Removed a.\nRemoved c.\n" and api.book_ids() == ["b"]
