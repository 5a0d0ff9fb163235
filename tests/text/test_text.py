import pytest

from booksapi.storage.folder.ids import new_id
from booksapi.text.characters import fold, fold_table, kind_table
from booksapi.text.languages import language_by_script, language_tag
from booksapi.text.normal_form import one_line
from booksapi.text.numerals import number_of
from booksapi.text.sentences import cut_near, cut_to, sentence_ends
from booksapi.text.titles import Titles


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("貂蟬", "貂蝉"), ("甚麼", "什么"), ("看著", "看着"), ("裏面", "裡面"), ("ＡＢ１", "ab1"), ("CAFÉ", "cafe"),
        ("ΟΔΌΣ", "οδος"), ("Łódź", "lodz"), ("「好」", '"好"'), ("it’s", "it's"), ("ｶﾀ", "カタ"), ("⼈", "人"),
    ],
)  # fmt: skip
def test_spellings_fold_together(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(("one", "other"), [("й", "и"), ("が", "か"), ("कि", "क"), ("己", "已")])
def test_other_letters_stay_apart(one, other):
    assert fold(one) != fold(other)


def test_folding_twice_changes_nothing_and_keeps_each_kind():
    assert (fold_table()[fold_table()] == fold_table()).all()
    assert (kind_table()[fold_table()] == kind_table()).all()


def test_cleaning_drops_what_hides_a_word_and_keeps_what_spells_one():
    assert one_line(" \x1b[1mﬁre\u00adside\u200b\0  cafe\u0301\u00a0ｶﾞ\n") == "fireside café ガ"
    assert one_line("می\u200cروم 👩\u200d🌾 a\u200db") == "می\u200cروم 👩\u200d🌾 ab"


@pytest.mark.parametrize(
    ("numeral", "value"),
    [
        ("一百二十", 120), ("一百二", 102), ("一百十", 110), ("一○○", 100), ("四四", 44), ("两千零三", 2003),
        ("廿一", 21), ("１２", 12), ("XLIV", 44), ("Twenty-One", 21), ("third", 3), ("mild", None), ("", None),
    ],
)  # fmt: skip
def test_numerals(numeral, value):
    assert number_of(numeral) == value


@pytest.mark.parametrize(
    ("asked", "places"),
    [
        ("第120回", [1]),
        ("第12回", [0]),
        ("第12章", [0]),
        ("歸一", [1]),
        ("chapter 34", [2]),
        ("tea", [3, 4]),
        ("第1", []),
    ],
)
def test_a_title_is_found_with_numerals_in_any_form(asked, places):
    assert Titles(["第十二回 初见", "第一百二十回 归一", "XXXIV", "Tea Time", "More Tea"]).closest(asked) == places


def test_an_abbreviation_ends_no_sentence():
    text = "Mr. Quill left. “Why?” she said. 他走了。”好"
    assert [text[:end].rstrip()[-5:] for end in sentence_ends(text)] == ["left.", "Why?”", "said.", "他走了。”"]


def test_long_text_is_cut_at_sentence_ends_and_none_is_lost():
    assert list(cut_to("一二三。四五六。七八", 6)) == ["一二三。", "四五六。七八"]
    assert list(cut_to("x" * 7, 3)) == ["xxx", "xxx", "x"]


@pytest.mark.parametrize(
    ("text", "language"),
    [("用 Docker 部署服务", "zh"), ("山路を登りながら", "ja"), ("비가 온다", "ko"), ("The 道 of Pooh and others", "")],
)
def test_language_by_script(text, language):
    assert language_by_script(text) == language


def test_language_tags():
    assert [language_tag(tag) for tag in ("zho", "EN_gb", "und", "not a tag")] == ["zh", "en-gb", "", ""]


@pytest.mark.parametrize(
    ("title", "book_id"),
    [
        ("三国演义", "san-guo-yan-yi"),
        ("Alice’s Café", "alices-cafe"),
        ("Taken", "taken-2"),
        ("???", "book"),
        ("Con", "con-book"),
    ],
)
def test_ids_are_readable_ascii(title, book_id):
    assert new_id(title, {"taken"}) == book_id


@pytest.mark.parametrize(
    ("first", "last", "ideal", "cut"), [(2, 12, 5, 3), (2, 12, 8, 10), (4, 9, 8, 7), (4, 12, 4, 10), (11, 13, 12, 12)]
)
def test_a_cut_prefers_a_sentence_s_end_and_then_a_pause(first, last, ideal, cut):
    assert cut_near("雨停。船来了，人走。天亮了吗", first, last, ideal) == cut
