import random
import re

import pytest

from booksapi.search.match.block import Block


def one_chapter(api, *paragraphs, language="en", title="Lines"):
    return api.add([("Only", list(paragraphs))], language=language, title=title)


TERMS_IN_TEXTS = [
    ("She was poisoned.", "poison", True),
    ("She was poisoned.", '"poison"', False),
    ("A pink ribbon.", "ink", False),
    ("The knives were stolen.", "knife steal", True),
    ("The water will rise.", "Rose", False),
    ("我用iPhone拍的。", "iphone", True),
    ("我用 iPhone 拍的。", "用iPhone拍", True),
    ("Rosanna’s box", '"rosanna\'s box"', True),
    ("paint, stain", '"paint stain"', False),
    ("Cæsar at the Straße", "caesar strasse", True),
    ("Call psycopg.connect in C++ now", "psycopg.connect C++", True),
    ("It is C# here", "C++", False),
    ("비가 오는 날에는", "날에", True),
    ("Wait… what?!", '"?!"', True),
    ("Wait… what?!", "?!", True),
    ("Two deadlocks were seen", "deadlock?", True),
    ("A deadlock was seen", '"deadlock?"', False),
    ("Is it a deadlock?", '"deadlock?"', True),
    ("貂蝉拜月", "貂蝉？", True),
    ("It is C here", "C#?", False),
    ("Cast the net", ".NET", False),
    ("Made in the U.S.A. with .NET 1.5", "U.S.A. .NET 1.5.", True),
]


@pytest.fixture(scope="module")
def book_of_texts(shared_api):
    """A chapter for each row of TERMS_IN_TEXTS."""
    return shared_api.add([(f"Row {n}", [text]) for n, (text, _, _) in enumerate(TERMS_IN_TEXTS)])


@pytest.mark.parametrize(("text", "q", "found"), TERMS_IN_TEXTS)
def test_what_a_term_finds(shared_api, book_of_texts, text, q, found):
    chapter = TERMS_IN_TEXTS.index((text, q, found)) + 1
    assert shared_api.refs(book_of_texts, q, chapter=chapter) == ([f"{chapter}:1"] if found else [])


def test_words_inflect_in_the_language_of_their_book(api):
    french = one_chapter(api, "Ils ont mangé les poires.", language="fr", title="Jardin")
    one_chapter(api, "The dog had mange.")
    assert api.search(french, "manger poire")["total"] == 1
    assert [book["id"] for book in api.get("/api/search", q="manger")["books"]] == [french]


def test_within_counts_a_paragraph_break_as_one_and_stops_at_a_chapter(api):
    book = api.add([("一", ["甲子丑", "寅乙"]), ("二", ["丙"])], language="zh")
    assert [api.search(book, "甲 乙", within=reach)["total"] for reach in (3, 4, "paragraph")] == [0, 1, 0]
    assert api.search(book, "乙 丙", within=1000)["total"] == 0


def test_forms_are_counted(api):
    book = one_chapter(api, "貂蝉与貂蟬，貂蝉。Smear, smear, smeared.", language="zh")
    assert [term["forms"] for term in api.search(book, "貂蝉 smear")["terms"]] == [
        {"貂蝉": 2, "貂蟬": 1},
        {"smear": 2, "smeared": 1},
    ]


def test_a_window_ends_at_sentence_ends_and_shows_the_other_term(api):
    filler = "Nothing happened on that day. " * 30
    book = one_chapter(api, f"{filler}The key was found. {filler}It fitted the clock. {filler}".strip())
    (hit,) = api.search(book, "key clock", within=2000, context=100)["hits"]
    assert hit["text"].startswith("Nothing") and hit["text"].endswith("day.") and "clock" in hit["text"]
    assert len(hit["text"]) < len(filler) + 350


def test_overlapping_windows_share_an_entry_of_bounded_length(api):
    book = one_chapter(api, *["灯亮着，江面上没有船。"] * 200, language="zh")
    hits = api.every("hits", "/api/search", book=book, q="灯", context=20)
    assert len(hits[0]["refs"]) > 3 and max(len(hit["text"]) for hit in hits) <= 160
    assert [ref for hit in hits for ref in hit["refs"]] == [f"1:{n}" for n in range(1, 201)]


def test_max_chars_bounds_a_page_and_one_hit_always_comes(api):
    book = one_chapter(api, *[f"灯。{'江水东流。' * 200}"] * 5, language="zh")
    reply = api.search(book, "灯", max_chars=50)
    assert len(reply["hits"]) == 1 and "灯" in reply["hits"][0]["text"] and len(reply["hits"][0]["text"]) <= 50
    assert reply["next"]


@pytest.mark.slow
def test_a_book_too_big_for_one_tsvector(api):
    paragraphs = [" ".join(f"w{n}x{m}" for m in range(300)) for n in range(500)]
    book = one_chapter(api, "first 甲乙", *paragraphs, "last 丙丁")
    with api.library.database.snapshot() as connection:
        size = connection.exec_driver_sql("SELECT sum(length(lexemes::text)) FROM booksapi.lexemes").scalar()
    assert size > 2**20
    api.add()  # the index is asked only where there are several books
    for scope in ({"book": book}, {}):
        assert api.get("/api/search", q="丙丁 first", within="chapter", **scope)["hits"][0]["ref"] == "1:502"
        assert api.get("/api/search", q='"w499x298 w499x299"', **scope)["total"] == 1


def test_a_search_stops_at_its_deadline(api):
    book = api.add()
    api.library.settings = api.library.settings.model_copy(update={"search_seconds": 1e-9})
    assert api.problem(400, "GET", f"/api/search?book={book}&q=the")["code"] == "search_too_slow"


def test_a_long_block_finds_what_a_scan_does():
    text = "".join(random.Random(1).choices("梨花开落 a，", k=700_000))
    block = Block.of([(1, text)], "zh")
    for term in ("梨", "梨花", "开落，"):
        expected = [found.start() + 1 for found in re.finditer(term, text)]
        assert block.find_characters(term, exact=False).starts.tolist() == expected
