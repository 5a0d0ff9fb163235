"""The orders in which entries come, in one book and across the library."""

from booksapi.library import book_matcher


def test_relevance_puts_the_section_before_a_passing_mention(api):
    chapters = [
        ("Bathing", ["Use warm water. A child with eczema needs a short bath.", "Dry the folds of the skin."]),
        ("Eczema", ["Eczema is dry, itchy skin.", "Treat it with a plain cream twice a day."]),
    ]
    reply = api.search(api.add(chapters), "eczema", order="relevance")
    assert [hit["chapter"] for hit in reply["hits"]] == [2, 1]
    assert reply["chapters"] == [{"chapter": 2, "title": "Eczema"}]


def test_relevance_prefers_terms_that_stand_together(api):
    book = api.add(
        [
            ("A", [f"The key. {'It rained. ' * 30}The clock."]),
            ("B", [f"The key of the clock. {'It rained. ' * 30}".strip()]),
        ]
    )
    assert api.search(book, "key clock", order="relevance")["hits"][0]["chapter"] == 2


def test_spread_samples_the_whole_span_and_reverse_starts_at_the_end(api):
    book = api.add([(f"Day {n}", ["The lamp was lit."]) for n in range(1, 102)])
    assert [hit["chapter"] for hit in api.search(book, "lamp", order="spread", limit=5)["hits"]] == [1, 26, 51, 76, 101]
    assert api.search(book, "lamp", order="reverse")["hits"][0]["ref"] == "101:1"


def test_at_the_time_limit_a_search_says_what_it_covered_and_paging_reaches_every_hit(api, monkeypatch):
    books = [api.add([("One", [f"Lamp {n}.", "Dark."]), ("Two", ["A lamp."])], title=f"Book {n}") for n in range(5)]
    whole = api.get("/api/search", q="lamp")
    assert whole["complete"] and {entry["id"]: entry["total"] for entry in whole["books"]} == dict.fromkeys(books, 2)
    assert {entry["first"] for entry in whole["books"]} == {"1:1"} and "covered" not in whole
    monkeypatch.setattr(book_matcher, "_SHARE_OF_TIME", 0)
    part = api.get("/api/search", q="lamp", skip_books=2)
    assert (part["complete"], part["total"], part["cut_by"], part["terms"][0]["at_least"]) == (False, 2, "books", True)
    assert part["covered"].startswith("1 of 5 books, from number 3 on")
    for limit in (1, 3):
        hits = api.every("hits", "/api/search", q="lamp", limit=limit)
        assert sorted((hit["book"], hit["ref"]) for hit in hits) == [
            (book, ref) for book in books for ref in ("1:1", "2:1")
        ]


def test_at_the_time_limit_no_further_book_is_opened_for_its_titles(api, monkeypatch):
    for title in ("First", "Second"):
        api.add([("Lamp", ["A lamp."])], title=title)
    monkeypatch.setattr(book_matcher, "_SHARE_OF_TIME", 0)
    assert [chapter["book"] for chapter in api.get("/api/search", q="lamp")["chapters"]] == ["first"]


def test_a_search_of_the_library_does_not_depend_on_what_was_searched_before(api):
    filler = [(f"Day {n}", ["It rained on the robe. " * 400]) for n in range(8)]
    long = api.add([*filler, ("Feast", ["A belt, a belt and a robe.", "Rain. " * 400, "A robe, a robe, a belt."])])
    short = api.add(
        [("Ball", ["A robe, a robe, a robe and a belt."]), ("Hunt", ["A belt, a belt, a robe."])], title="B"
    )

    def replies():
        return [api.get("/api/search", q=q, context=10) for q in ("belt robe", "belt|feast", "belt rob", "belt")]

    cold = replies()
    assert cold[0]["total"] == 4
    for book in (long, short):
        api.search(book, "robe")
        assert replies() == cold


def test_one_book_does_not_fill_the_first_page_of_several(api):
    api.add([(f"Night {n}", ["A comet, a comet, a comet."]) for n in range(20)], title="Sky")
    for title in ("Farm", "Port"):
        api.add([("One", ["They saw a comet."])], title=title)
    books = [hit["book"] for hit in api.get("/api/search", q="comet")["hits"]]
    assert books[0] == "sky" and set(books) == {"sky", "farm", "port"}


def test_a_chapter_s_title_counts_in_whichever_book_it_is(api):
    api.add([("Spring", ["A frost, a frost."]), ("Autumn", ["A frost."])], title="Almanac")
    api.add([("Wind", ["No frost."]), ("Bare", []), ("Frost", ["A frost kills buds."])], title="Weather")
    first = api.get("/api/search", q="frost")["hits"][0]
    assert (first["book"], first["chapter_title"]) == ("weather", "Frost")


def test_a_term_weighs_the_same_in_every_book(api):
    api.add([("One", ["Rain. " * 300, "Rain and a comet."])], title="Wet")
    api.add([("One", ["Rain."])], title="Dry")
    api.add([("One", ["A comet."])], title="Sky")
    books = [hit["book"] for hit in api.get("/api/search", q="comet|rain", context=10, limit=100)["hits"]]
    assert books.index("sky") < books.index("dry")
