"""What a search without hits suggests."""

import pytest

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


@pytest.fixture(scope="module")
def punctuated(shared_api):
    text = "To go, or not to go? Mr. Pike (约翰·派克) sails to-morrow for the U.S.A. with 1,000 doses of 300 mg."
    return shared_api.add([("One", [text])])


def suggestions(api, book, q, **parameters):
    reply = api.search(book, q, **parameters)
    assert reply["total"] == 0
    for each in reply["advice"]["suggestions"]:
        assert api.get(each["url"])["total"] == each["total"] > 0
    return [(each["q"], each.get("within")) for each in reply["advice"]["suggestions"]]


@pytest.mark.parametrize(
    ("book", "q", "first"),
    [
        ("ting-chao-ji", "沈雁秋", "沈砚秋"),
        ("ting-chao-ji", "申研秋", "沈砚秋"),
        ("ting-chao-ji", "钥题", "钥匙"),
        ("ting-chao-ji", "闻师博", "闻师傅"),
        ("ting-chao-ji", "柳月娘的女儿在哪里", "柳月娘"),
        ("the-tide-clock", "where is Harow", "Harrow"),
        ("the-tide-clock", "Harow", "Harrow"),
        ("the-tide-clock", '"Tobais Finch"', '"Tobias Finch"'),
        ("the-tide-clock", "church yard", "churchyard"),
        ("the-tide-clock", '"oil of clove"', "oil clove"),
        ("the-tide-clock", "Marigold -Harrow", "Marigold"),
    ],
)
def test_a_dead_end_points_somewhere(samples_api, book, q, first):
    assert suggestions(samples_api, book, q, within=2000)[0][0] == first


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
def test_advice_gives_the_book_s_own_punctuation(shared_api, punctuated, q, written):
    assert suggestions(shared_api, punctuated, q)[0][0] == f'"{written}"'


def test_advice_widens_within_and_drops_a_term(samples_api):
    found = suggestions(samples_api, "the-tide-clock", "barometers clove")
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


@pytest.mark.parametrize(
    ("paragraphs", "question", "first"),
    [
        (
            ["An error is what we mean.", "Errors mean trouble.", "53300 | too many"],
            "What does error 53300 mean?",
            "53300",
        ),
        (["修改时间要小心，更改时别忘了。", "改名时，时区不变。", "先修改时间，再设时区。"], "怎么改时区", "时区"),
    ],
)
def test_a_sentence_s_first_suggestion_is_its_telling_word(api, paragraphs, question, first):
    book = api.add([(f"Part {number}", [text, "Filling."]) for number, text in enumerate(paragraphs)])
    assert suggestions(api, book, question)[0][0] == first
