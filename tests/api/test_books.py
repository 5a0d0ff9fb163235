"""Listing books and chapters, and reading them."""


def test_reading_pages_and_crosses_chapters(api):
    book = api.add()
    first = api.get(f"/api/books/{book}/chapters/blossom", max_chars=1)
    assert [each["ref"] for each in first["paragraphs"]] == ["1:1"] and api.get(first["next"])["next"] is None
    assert api.get(first["links"]["next"])["chapter_title"] == "Windfall" and "previous" not in first["links"]
    around = api.get(f"/api/books/{book}/context", ref="2:1", before=1, after=0)
    assert [each["ref"] for each in around["paragraphs"]] == ["1:2", "2:1"]
    assert [each["title"] for each in around["chapters"]] == ["Blossom", "Windfall"]
    assert [[each["ref"] for each in api.get(around["links"][way])["paragraphs"]] for way in ("before", "after")] == [
        ["1:1"],
        ["3:1"],
    ]
    cut = api.every("paragraphs", f"/api/books/{book}/context", ref="1:1", after=2, max_chars=1)
    assert [each["ref"] for each in cut] == ["1:1", "1:2", "2:1"]


def test_a_chapter_that_is_a_mere_number_is_named_with_its_part(api):
    api.import_file("a.md", "# Spring\n## I\nRain.\n# Autumn\n## I\nFrost.")
    assert "2 (Spring, I), 4 (Autumn, I)" in api.problem(400, "GET", "/api/books/a/chapters/chapter 1")["detail"]
    assert api.search("a", "frost")["hits"][0]["part"] == "Autumn"


def test_lists_filter_and_page(api):
    api.add(
        [("第一回 梨", ["一"]), ("第二回 桃", ["二"]), ("第十二回 梨园", ["三"])],
        title="果園記",
        metadata="<dc:creator>Ida</dc:creator>",
    )
    api.add()
    assert [[book["id"] for book in api.get("/api/books", q=q)["books"]] for q in ("果园", "IDA")] == [
        ["guo-yuan-ji"]
    ] * 2
    assert len(api.every("books", "/api/books", limit=1)) == 2
    assert [
        [each["chapter"] for each in api.every("chapters", "/api/books/果园/toc", q=q, limit=1)]
        for q in ("梨", "第2回", "桃|园")
    ] == [[1, 3], [2], [2, 3]]


def test_a_part_stands_for_its_chapters_in_searching_and_reading(api):
    api.import_file("a.md", "".join(f"# Book {n}\n## I\nRain.\n## II\nRain.\n" for n in ("One", "Two", "Three")))
    assert api.refs("a", "rain", chapter="book 2") == ["5:1", "6:1"]
    assert api.refs("a", "rain", from_chapter="Book Two", to_chapter="Book Two") == ["5:1", "6:1"]
    assert api.refs("a", "rain", chapter="book 2", to_chapter="book 2 chapter 1") == ["5:1"]
    assert api.get("/api/books/a/chapters/book 3")["chapter"] == 8
