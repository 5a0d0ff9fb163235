"""The orders in which entries come, in one book and across the library."""

from booksapi.library import rounds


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


def test_a_large_library_is_searched_in_rounds_that_reach_every_hit(api, monkeypatch):
    books = [api.add([("One", [f"Lamp {n}.", "Dark."]), ("Two", ["A lamp."])], title=f"Book {n}") for n in range(5)]
    whole = api.get("/api/search", q="lamp")
    assert whole["complete"] and {entry["id"]: entry["total"] for entry in whole["books"]} == dict.fromkeys(books, 2)
    assert {entry["first"] for entry in whole["books"]} == {"1:1"}
    monkeypatch.setattr(rounds, "ROUND_CHARS", 130_000)
    assert api.get("/api/search", q="lamp")["complete"] is False
    hits = api.every("hits", "/api/search", q="lamp", limit=3)
    assert sorted((hit["book"], hit["ref"]) for hit in hits) == [
        (book, ref) for book in books for ref in ("1:1", "2:1")
    ]


def test_a_search_of_the_library_does_not_depend_on_what_is_cached(api, monkeypatch):
    filler = [(f"Day {n}", ["It rained on the robe. " * 400]) for n in range(8)]
    long = api.add([*filler, ("Feast", ["A belt, a belt and a robe.", "Rain. " * 400, "A robe, a robe, a belt."])])
    short = api.add(
        [("Ball", ["A robe, a robe, a robe and a belt."]), ("Hunt", ["A belt, a belt, a robe."])], title="B"
    )

    def replies():
        whole = [api.get("/api/search", q=q, context=10) for q in ("belt robe", "belt|feast", "belt rob", "belt")]
        with monkeypatch.context() as patched:
            patched.setattr(rounds, "ROUND_CHARS", 200_000)  # so only the chapters with both terms are read
            return [*whole, api.get("/api/search", q="belt robe", context=10)]

    cold = replies()
    assert cold[0]["total"] == 4 and cold[-1]["terms"][1]["at_least"]
    for book in (long, short):
        api.search(book, "robe")
        assert replies() == cold


def test_a_term_weighs_the_same_in_every_book(api):
    api.add([("One", ["Rain. " * 300, "Rain and a comet."])], title="Wet")
    api.add([("One", ["Rain."])], title="Dry")
    api.add([("One", ["A comet."])], title="Sky")
    books = [hit["book"] for hit in api.get("/api/search", q="comet|rain", context=10, limit=100)["hits"]]
    assert books.index("sky") < books.index("dry")
