import random

import pytest

from booksapi.library import outline, search

HANDBOOK = [
    ("Bathing", ["Use warm water. A child with eczema needs a short bath.", "Dry the folds of the skin."]),
    ("Eczema", ["Eczema is dry, itchy skin.", "Treat it with a plain cream twice a day."]),
    ("Scalp", ["Cradle cap is harmless. Rub in some oil and brush the flakes away."]),
    ("Sleep", ["Put the cradle near your bed. A cap is too warm indoors, and what matters is that she lies flat."]),
]
PARENTING = [
    ("洗澡", ["婴儿洗澡的水不要太热。洗完以后把皮肤擦干。", "脐带没有脱落时，处理要格外小心。"]),
    ("皮肤", ["湿疹容易反复。婴儿得了湿疹，先保湿，发作时再用药。"]),
    ("睡眠", ["婴儿夜里反复醒来很常见。"]),
]


def suggestions(api, book, q, **parameters):
    reply = api.search(book, q, **parameters)
    assert reply["total"] == 0
    for each in reply["advice"]["suggestions"]:
        assert api.get(each["url"])["total"] == each["total"] > 0
    return [(each["q"], each.get("within")) for each in reply["advice"]["suggestions"]]


def test_relevance_puts_the_section_before_a_passing_mention(api):
    reply = api.search(api.add(HANDBOOK), "eczema", order="relevance")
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


@pytest.mark.parametrize(
    ("book", "q", "first"),
    [
        ("ting-chao-ji", "沈雁秋", "沈砚秋"),
        ("ting-chao-ji", "申研秋", "沈砚秋"),
        ("ting-chao-ji", "钥题", "钥匙"),
        ("ting-chao-ji", "闻师博", "闻师傅"),
        ("ting-chao-ji", "柳月娘的女儿在哪里", "柳月娘"),
        ("the-tide-clock", "Harow", "Harrow"),
        ("the-tide-clock", '"Tobais Finch"', '"Tobias Finch"'),
        ("the-tide-clock", "church yard", "churchyard"),
        ("the-tide-clock", '"oil of clove"', "oil clove"),
        ("the-tide-clock", "Marigold -Harrow", "Marigold"),
    ],
)
def test_a_dead_end_points_somewhere(api, book, q, first):
    api.add_samples()
    assert suggestions(api, book, q, within=2000)[0][0] == first


@pytest.mark.parametrize(
    ("q", "written"),
    [
        ("tomorrow", "to-morrow"),
        ("USA", "U.S.A"),
        ("1000", "1,000"),
        ("300mg", "300 mg"),
        ('"Mr Pike"', "Mr. Pike"),
        ('"to go or not to go"', "To go, or not to go"),
        ("约翰派克", "约翰·派克"),
    ],
)
def test_advice_gives_the_book_s_own_punctuation(api, q, written):
    text = ["To go, or not to go? Mr. Pike (约翰·派克) sails to-morrow for the U.S.A. with 1,000 doses of 300 mg."]
    assert suggestions(api, api.add([("One", text)]), q)[0][0] == f'"{written}"'


def test_advice_widens_within_and_drops_a_term(api):
    api.add_samples()
    found = suggestions(api, "the-tide-clock", "barometers clove")
    assert found[0] == ("barometers clove", 2500) and ("clove", None) in found


@pytest.mark.parametrize(
    ("chapters", "language", "question", "chapter"),
    [(HANDBOOK, "en", "what do I do about cradle cap", 3), (PARENTING, "zh", "婴儿湿疹反复发作怎么处理", 2)],
)
def test_a_whole_question_leads_to_its_passage_in_one_more_call(api, chapters, language, question, chapter):
    book = api.add(chapters, language=language)
    for scope in ({"book": book}, {}):
        best = api.get("/api/search", q=question, **scope)["advice"]["suggestions"][0]
        assert api.get(best["url"])["hits"][0]["chapter"] == chapter


def test_trace_gives_the_shape_and_whole_names(api):
    rng = random.Random(1)

    def filler():
        return "".join(chr(0x5000 + rng.randrange(1500)) for _ in range(rng.randint(60, 200))) + "。"

    def scene():
        opening = rng.choice(["只见", "", "那", "原来"])
        return f"{opening}欧阳听雪{rng.choice('道笑问走')}，周牧{rng.choice('到在去')}落霞渡{filler()}"

    chapters = [(f"第{n}章", [scene() if 20 <= n < 30 else filler() for _ in range(4)]) for n in range(1, 101)]
    shape = api.get(f"/api/books/{api.add(chapters, language='zh')}/trace", q="周牧")
    assert (shape["total"], shape["first"]["ref"], shape["last"]["ref"]) == (40, "20:1", "29:4")
    assert sum(part["total"] for part in shape["timeline"]) == 40 and shape["peaks"][0]["total"] == 4
    assert {(lead["term"], lead["near"], lead["count"]) for lead in shape["leads"][:2]} == {
        ("欧阳听雪", 40, 40),
        ("落霞渡", 40, 40),
    }


@pytest.mark.parametrize("name", ["令狐冲", "哪吒", "任我行", "一丈青", "董荼那"])
def test_a_lead_keeps_a_function_character_that_is_part_of_the_name(api, name):
    rng = random.Random(2)

    def filler():
        return "".join(chr(0x6000 + rng.randrange(1500)) for _ in range(150)) + "。"

    def scene():
        return f"{rng.choice(['只见', '', '又令', '那'])}{name}{rng.choice('道笑问走')}，周牧{filler()}"

    chapters = [(f"第{n}章", [scene() if n % 10 == 0 else filler() for _ in range(4)]) for n in range(1, 101)]
    assert api.get(f"/api/books/{api.add(chapters, language='zh')}/trace", q="周牧")["leads"][0]["term"] == name


def test_english_leads_are_names_and_no_variants_of_the_query(api):
    plain = ["It was a quiet day in the town, and nobody came. " * 20]
    scene = ["He said that Tobias Finch had smeared the lantern.", "Then the lanterns showed Tobias Finch a smear."]
    book = api.add([(f"Day {n}", scene if n % 5 == 0 else plain) for n in range(1, 31)])
    terms = [lead["term"] for lead in api.get(f"/api/books/{book}/trace", q="smear")["leads"]]
    assert terms == ["Tobias Finch", "lantern"]


@pytest.mark.parametrize(
    ("book", "text", "verdict", "ref"),
    [
        ("the-tide-clock", "“He is a decent man”", "exact", "3:5"),
        ("the-tide-clock", "Nell turned the key over. Then she finished the washing", "close", "1:5"),
        ("the-tide-clock", "He is a decent man said Mr Quill", "close", "3:5"),
        ("the-tide-clock", "There was a riot at the corn market … gave him three years", "close", "6:4"),
        ("the-tide-clock", "she never told a soul.” Nell turned the key over", "exact", "1:4"),
        ("the-tide-clock", "Mr. Quill is the father of Nell Varley", "absent", None),
        ("ting-chao-ji", "先妣沈母聞氏之墓", "exact", "8:3"),
        ("ting-chao-ji", "不孝男砚秋立。她看了两遍", "exact", "8:3"),
        ("ting-chao-ji", "每个信封上都有一股丁香油的气味", "close", "4:5"),
        ("ting-chao-ji", "闻师傅就是阿绫的父亲", "absent", None),
    ],
)
def test_check_quote(api, book, text, verdict, ref):
    api.add_samples()
    reply = api.get(f"/api/books/{book}/quote", text=text)
    assert (reply["verdict"], [match["ref"] for match in reply["matches"]]) == (verdict, [ref] if ref else [])
    assert all(
        match["text"] in "\n".join(api.chapters(book)[int(ref.split(":")[0]) - 1][1]) for match in reply["matches"]
    )


@pytest.mark.parametrize("text", ["the lamp is lit", "the lamp is, lit"], ids=["exact", "close"])
def test_next_reaches_every_place_of_a_quote(api, monkeypatch, text):
    monkeypatch.setattr(outline, "BLOCK_CHARS", 300)
    book = api.add([(f"Night {n}", [f"Hush, the lamp is lit. {'Rain falls. ' * 8}"]) for n in range(13)])
    matches = api.every("matches", f"/api/books/{book}/quote", text=text, limit=4)
    assert [match["ref"] for match in matches] == [f"{n}:1" for n in range(1, 14)]


def test_a_large_library_is_searched_in_rounds_that_reach_every_hit(api, monkeypatch):
    books = [api.add([("One", [f"Lamp {n}.", "Dark."]), ("Two", ["A lamp."])], title=f"Book {n}") for n in range(5)]
    whole = api.get("/api/search", q="lamp")
    assert whole["complete"] and {entry["id"]: entry["total"] for entry in whole["books"]} == dict.fromkeys(books, 2)
    assert {entry["first"] for entry in whole["books"]} == {"1:1"}
    monkeypatch.setattr(search, "_ROUND_CHARS", 130_000)
    assert api.get("/api/search", q="lamp")["complete"] is False
    hits = api.every("hits", "/api/search", q="lamp", limit=3)
    assert sorted((hit["book"], hit["ref"]) for hit in hits) == [
        (book, ref) for book in books for ref in ("1:1", "2:1")
    ]
