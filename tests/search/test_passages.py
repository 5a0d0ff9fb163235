"""A question in plain words, and the passages that it gets."""

import json
import random

import pytest

from tests.support.exports import claude
from tests.support.random_text import SEEDS, random_book, random_search

FILLING = "It is kept in a dry place, out of the reach of others, and looked at now and then through the year. " * 3
MANUAL = [
    ("Bathing", ["Use warm water. A child with eczema needs a short bath.", FILLING]),
    ("Cradle cap", ["It is harmless. Rub in some oil, and brush the flakes away.", FILLING]),
    ("Sleep", ["Put the cradle near your bed. " + FILLING, "A cap is too warm indoors. " + FILLING]),
    ("Doses", [FILLING, "Medicine | Dose", "Zinc | 5 mg", "For fever", "Iron | 2 mg", "Ibuprofen | 10 mg", FILLING]),
    ("Travel", [FILLING, "Never pack any of these:", "Scissors", "Matches", "Mothballs", FILLING]),
    ("Steps", [FILLING, "Making up a bottle.", "1. Boil it. " + FILLING, "2. Count the scoops. " + FILLING]),
    ("Teeth", [FILLING * 12 + "A molar comes at thirteen months. " + FILLING * 12]),
]
PARENTING = [
    ("洗澡", ["婴儿洗澡的水不要太热。", "脐带没有脱落时，要格外小心。"]),
    ("头形", ["总朝一边躺，容易成偏头，睡觉时两边轮换就好。"]),
    ("皮肤", ["湿疹容易反复。先保湿，发作时再用 hydrocortisone。"]),
]


@pytest.fixture(scope="module")
def shelf(shared_api):
    shared_api.add(MANUAL, title="Manual")
    shared_api.add(PARENTING, title="Yuer", language="zh")
    turns = [("user", "Which kettle should I buy?"), ("assistant", "Take the Orrin.\n\nIt has a steel lid.")]
    later = [("user", "And a toaster?"), ("assistant", "Any with a kettle-sized slot.")]
    shared_api.import_file("conversations.json", json.dumps([claude("Kitchen", turns), claude("More", later, day=9)]))
    return shared_api


def find(api, q, **asked):
    return api.get("/api/passages", q=q, **asked)


@pytest.mark.parametrize(
    ("question", "book", "ref"),
    [
        ("What do I do about cradle cap?", "manual", "2:1"),
        ("how long should baths be for children with eczema", "manual", "1:1"),
        ("宝宝湿疹反复发作怎么办？", "yuer", "3:1"),
        ("濕疹能用 Hydrocortisone 嗎", "yuer", "3:1"),
        ("头睡偏了怎么办", "yuer", "2:1"),
    ],
)
def test_the_answer_comes_first_in_its_book_and_in_the_library(shelf, question, book, ref):
    alone, among_all = find(shelf, question, book=book)["passages"][0], find(shelf, question)["passages"][0]
    assert (alone["ref"], alone["match"], "book" in alone) == (ref, "words", False)
    assert (among_all["book"], among_all["ref"]) == (book, ref)


@pytest.mark.parametrize(
    ("question", "ref", "lines"),
    [
        ("how much ibuprofen", "4:6", ["4:2", "4:6"]),
        ("are mothballs allowed", "5:5", ["5:2", "5:5"]),
        ("what should I never pack", "5:2", ["5:2", "5:3", "5:4", "5:5"]),
        ("how many scoops", "6:4", ["6:2", "6:4"]),
    ],
    ids=["a row and its header", "an item and its lead-in", "a lead-in and its items", "a numbered step"],
)
def test_a_passage_is_whole_enough_to_answer(shelf, question, ref, lines):
    passage = find(shelf, question, book="manual")["passages"][0]
    shown = dict(zip(passage["lines"], passage["text"].split("\n"), strict=True))
    assert passage["ref"] == ref
    for line in lines:
        chapter, paragraph = map(int, line.split(":"))
        assert shown[line] == MANUAL[chapter - 1][1][paragraph - 1].strip()


@pytest.mark.parametrize("question", ["which kettle to buy", "steel lid"])
def test_in_a_chat_the_question_comes_with_its_answer(shelf, question):
    first, *others = find(shelf, question, book="chats-claude")["passages"]
    assert first["text"] == "Which kettle should I buy?\nTake the Orrin.\nIt has a steel lid."
    assert first["speakers"] == ["user", "assistant", "assistant"] and first["time"].startswith("2026-03-01")
    assert not any(other["ref"] in first["lines"] for other in others)
    text = shelf.call("GET", "/api/passages", query_string={"q": question, "format": "text"}).text
    assert "[1:1] user: Which kettle" in text and "[1:2] assistant: Take" in text


def test_speaker_and_dates_choose_the_paragraph(shelf):
    for asked in ({"speaker": "assistant"}, {"since": "2026-03-05"}):
        assert [each["ref"] for each in find(shelf, "a kettle", **asked)["passages"]] == ["2:2"]
    assert shelf.problem(400, "GET", "/api/passages?book=manual&q=cap&speaker=user")["code"] == "not_a_chat_archive"


def test_a_long_paragraph_is_cut_round_what_fits_and_says_where(shelf):
    (passage,) = find(shelf, "when does a molar come", book="manual", max_chars=600, limit=1)["passages"]
    offset = int(passage["at"].removeprefix("7:1~"))
    assert "thirteen months" in passage["text"] and MANUAL[6][1][0][offset:].startswith(passage["text"])
    assert len(passage["text"]) <= 600 and passage["text"].endswith(".")


@pytest.mark.parametrize(
    ("question", "missing"),
    [("Is lanolin good for eczema?", ["lanolin", "good"]), ("湿疹能吃鸡蛋吗", ["能吃鸡蛋"]), ("cradle cap", [])],
)
def test_missing_names_the_words_that_the_books_lack(shelf, question, missing):
    reply = find(shelf, question)
    assert reply["missing"] == missing and reply["passages"]


@pytest.mark.parametrize("q", ["xqzt vbnm", "what is the blorf of it", "驴唇的锅铲太魑魅", "?!", "\0", "* | -"])
def test_nonsense_gets_no_passages(shelf, q):
    assert find(shelf, q)["passages"] == []


def test_nothing_in_a_question_is_an_operator(shelf):
    assert find(shelf, 'Is "eczema * bad, -bath | (not? @nobody', book="manual")["passages"][0]["ref"] == "1:1"


def test_a_search_with_no_hits_has_the_passages_and_says_that_they_are_no_hits(shelf):
    for book, question in [("manual", "Is SELECT * good for eczema?"), ("yuer", "湿疹怎么办"), (None, "molar lanolin")]:
        scope = {"book": book} if book else {}
        reply, found = shelf.get("/api/search", q=question, **scope), find(shelf, question, **scope)
        assert (reply["total"], reply["hits"], reply.get("missing", [])) == (0, [], found["missing"])
        assert reply["passages"][0]["ref"] == found["passages"][0]["ref"] and "not hits" in reply["hint"]
    for q in ("eczema bath", "eczemma", "湿诊"):
        assert "passages" not in shelf.get("/api/search", q=q)


def test_the_page_shows_passages_for_a_question(shelf):
    for query in ({"q": "is lanolin <b> good for eczema"}, {"q": 'lanolin <b> "eczema', "ask": 1}):
        page = shelf.call("GET", "/search", query_string=query).text
        assert "The closest passages" in page and "<mark>eczema</mark>" in page and "<b>" not in page


def test_find_ends_as_grep_does(api, cli):
    api.add(MANUAL, title="Manual")
    found = cli.run("find", "is", "lanolin", "for", "eczema")
    assert "short bath" in found.stdout and "Not in the text: lanolin." in found.stderr
    assert "No passage" in cli.run("find", "xqzt", status=1).stderr
    assert "short bath" in cli.run("search", "lanolin", "eczema", status=1).stdout


@pytest.mark.parametrize("seed", SEEDS)
def test_passages_are_verbatim_within_the_budget_and_know_nothing_past_the_guard(api, seed):
    rng = random.Random(seed)
    chapters, last = random_book(rng), rng.randint(4, 9)
    whole, cut = api.add(chapters, title="Whole", language="zh"), api.add(chapters[:last], title="Cut", language="zh")
    found = 0
    for _ in range(60):
        q, asked = (
            random_search(rng)[0],
            {"limit": rng.choice([1, 5, 30]), "max_chars": rng.choice([1, 7, 60, 400, 9000])},
        )
        guarded, plain = find(api, q, book=whole, to_chapter=last, **asked), find(api, q, book=cut, **asked)
        passages = guarded["passages"]
        assert (passages, guarded["missing"]) == (plain["passages"], plain["missing"]), q
        assert len(passages) <= asked["limit"] and sum(len(each["text"]) for each in passages) <= asked["max_chars"]
        for each in passages:
            refs = each.get("lines", [each["ref"]])
            assert each["ref"] in refs
            for ref, line in zip(refs, each["text"].split("\n"), strict=True):
                chapter, paragraph = map(int, ref.split(":"))
                assert line in chapters[chapter - 1][1][paragraph - 1]
        found += bool(passages)
    assert found > 30
