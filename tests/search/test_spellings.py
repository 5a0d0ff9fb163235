"""The other spellings that a search names beside its hits."""

import pytest

SCENERY = "山风吹过林梢，溪水绕着石滩缓缓流去。"
DOINGS = ["{}道：“走罢。”", "众人见{}来了。", "{}说：“也好。”", "只见{}笑道：“是我。”", "便叫{}去了。"]


def scenes(name, times):
    return [DOINGS[turn % len(DOINGS)].format(name) + SCENERY for turn in range(times)]


BROTHERS = [
    ("一", [*scenes("沈晴川", 30), *scenes("苏永福", 30), "来的是苏永福、苏永禄弟兄二人。", *scenes("苏永禄", 4)]),
    ("二", [*scenes("沈晴川", 30), "沈睛川道：“我去了。”说罢身亡。", *scenes("沈睛川", 2)]),
    ("三", [*scenes("十七娘", 60), "众人见十七盘来了。", *scenes("裴青", 200), *scenes("裴韬", 1)]),
]
LETTERS = [
    ("One", [*["Thornbury said that the colour was grey."] * 9, "Mary and Marty went hanging the washing."] * 2),
    ("Two", ["Thombury left. The color faded.", "Mary heard a banging. Mary said so."]),
]


@pytest.fixture(scope="module")
def api(shared_api):
    shared_api.add(BROTHERS, title="Brothers", language="zh")
    shared_api.add(LETTERS, title="Letters")
    return shared_api


def also(api, book, q, **parameters):
    (term,) = api.search(book, q, **parameters)["terms"]
    return [other["term"] for other in term.get("also", [])]


def test_a_slip_is_named_with_its_count_and_place_and_is_no_hit(api):
    reply = api.search("brothers", "沈晴川")
    assert reply["terms"][0]["also"] == [{"term": "沈睛川", "count": 3, "first": "2:31"}] and reply["total"] == 60


@pytest.mark.parametrize(
    ("book", "q", "others"),
    [
        ("brothers", "沈睛川", ["沈晴川"]),
        ("letters", "Thornbury", ["Thombury"]),
        ("letters", "Thombury", ["Thornbury"]),
        ("letters", "colour", ["color"]),
        ("letters", "gray", ["grey"]),
    ],
)
def test_either_spelling_names_the_other(api, book, q, others):
    assert also(api, book, q) == others


@pytest.mark.parametrize(
    ("book", "q"),
    [*(("brothers", q) for q in ("苏永福", "苏永禄", "十七娘", "裴青")), ("letters", "Mary"), ("letters", "hanging")],
)
def test_another_person_or_word_one_character_away_is_no_spelling(api, book, q):
    assert also(api, book, q) == []


def test_a_spelling_that_the_query_has_is_not_named_again(api):
    assert also(api, "brothers", "沈晴川|沈睛川") == []


def test_spellings_are_on_the_first_page_and_within_the_guard(api):
    assert also(api, "brothers", "沈晴川", to_chapter=1) == []
    assert also(api, "brothers", "沈晴川", context=5, offset=1) == []


def test_an_arc_takes_a_sure_slip_for_the_name_and_says_so(api):
    reply = api.get("/api/books/brothers/arc", q="沈晴川", max_chars=300)
    assert reply["included"] == ["沈睛川"] and any("身亡" in passage["text"] for passage in reply["passages"])
    assert api.get("/api/books/brothers/arc", q="沈晴川", exact=True)["total"] == 60
