"""A subject's story in one call: what is chosen, what is taken for the subject, and what is said to be left out."""

import random

import pytest

CHORES = ["挑水", "劈柴", "扫地", "喂马", "磨刀", "补网", "买米", "烧火", "赶集", "修船"]
SCENERY = "山风吹过林梢，溪水绕着石滩缓缓流去。" * 12
EVENTS = {
    1: "这人姓陆，名叫陆长庚，本是江州人氏，自幼父母双亡。",
    12: "这年秋天，陆长庚娶了周家的女儿为妻。",
    20: "探子来报，说陆长庚已经战死。",
    27: "朝廷降旨，封陆长庚为镇江总兵。",
    40: "陆长庚一病不起，当夜身亡。",
}
RETRACTION = "原来是误传，人还好好的。"
ROLL_CALL = "当下点了赵大、钱二、陆长庚、孙三、李四、吴五、郑六一同前往。"


def _life(chores_per_chapter):
    """Forty chapters of chores, among which stand five events and ten roll-calls."""
    choose, chapters = random.Random(1), []
    for number in range(1, 41):
        chores = [
            f"陆长庚又去{choose.choice(CHORES)}，回来{choose.choice(CHORES)}。" for _ in range(chores_per_chapter)
        ]
        event = [EVENTS[number] + (RETRACTION if number == 20 else "")] if number in EVENTS else []
        mentions = event + chores if number == 1 else chores + event
        if number % 4 == 2:
            mentions.append(ROLL_CALL)
        chapters.append((f"第{number}回", [text for mention in mentions for text in (mention, SCENERY)]))
    return chapters


NAMESAKES = [
    ("镖局", ["杨明道：“请坐。”", SCENERY, "杨明远道：“我是过路的。”", SCENERY, "众人见杨明远说得有理。", SCENERY]),
    ("山寨", ["杨明远问道：“谁在那里？”", SCENERY, "杨明说：“是我。”", SCENERY, "那老镖头笑了一笑。"]),
]
DEEDS = ["{}道：“走罢。”", "众人见{}来了。", "{}说：“也好。”", "{}的刀断了。", "只见{}笑道：“是我。”"]
INTRODUCTIONS = ["这道人姓卫名守真，乃是江洋大盗。", "那镖头姓韩，名松，家住玉山。", "他老爷姓瞿，号静斋。"]
STRANGERS = [
    ("来历", [text for introduction in INTRODUCTIONS for text in (introduction, SCENERY)]),
    *(
        (name, [text for deed in DEEDS * 2 for text in (deed.format(name), SCENERY)])
        for name in ("卫守真", "韩松", "瞿静斋", "刘守真")
    ),
]
RAIN = "The rain went on over the roofs and the empty fields. " * 14
GARDEN = [
    ("Spring", ["Rose Aldane, the vicar's daughter, came home.", RAIN, "A rose climbed the wall.", RAIN]),
    ("Summer", ["“Good day,” said Hugh.", RAIN, "Hugh asked Rose to marry him.", RAIN, "“No,” said Rose.", RAIN]),
    ("Winter", ["Rose died before the thaw. She was buried by the wall."]),
]


@pytest.fixture(scope="module")
def api(shared_api):
    shared_api.add(_life(4), title="Life", language="zh")
    shared_api.add(_life(25), title="Drudgery", language="zh")
    shared_api.add(NAMESAKES, title="Namesakes", language="zh")
    shared_api.add(STRANGERS, title="Strangers", language="zh")
    shared_api.add(GARDEN, title="Garden")
    return shared_api


def arc(api, book, q, **parameters):
    return api.get(f"/api/books/{book}/arc", q=q, **parameters)


def text_of(reply):
    return "\n".join(passage["text"] for passage in reply["passages"])


def test_every_mention_is_given_where_all_fit(api):
    reply = arc(api, "life", "陆长庚", to_chapter=5)
    assert text_of(reply).count("陆长庚") == reply["total"] == 22 and reply["left_out"] is None


def test_a_small_budget_goes_to_the_events_and_not_to_roll_calls(api):
    shown = text_of(arc(api, "life", "陆长庚", max_chars=500))
    assert all(event in shown for event in EVENTS.values())
    assert RETRACTION in shown and ROLL_CALL not in shown


@pytest.mark.parametrize("max_chars", [1, 30, 200, 1500, 40000])
def test_passages_are_verbatim_in_order_and_within_the_budget(api, max_chars):
    reply, chapters = arc(api, "life", "陆长庚", max_chars=max_chars), _life(4)
    places = [tuple(map(int, passage["ref"].split(":"))) for passage in reply["passages"]]
    assert places == sorted(places)
    for (chapter, paragraph), passage in zip(places, reply["passages"], strict=True):
        assert passage["text"] in chapters[chapter - 1][1][paragraph - 1]
    assert sum(len(passage["text"]) for passage in reply["passages"]) <= max_chars
    left_out = reply["left_out"]["mentions"] if reply["left_out"] else 0
    assert text_of(reply).count("陆长庚") + left_out == reply["total"] == 175


def test_the_link_to_what_was_left_out_shows_more_of_it(api):
    left_out = arc(api, "life", "陆长庚", max_chars=500)["left_out"]
    fullest, closer = left_out["most_in"][0], api.get(left_out["closer"])
    chapters = {int(passage["ref"].partition(":")[0]) for passage in closer["passages"]}
    assert chapters == set(range(fullest["from_chapter"], fullest["to_chapter"] + 1))


def test_nothing_after_the_guard_is_shown_or_counted(api):
    reply = arc(api, "life", "陆长庚", to_chapter=19, max_chars=300)
    assert max(int(passage["ref"].partition(":")[0]) for passage in reply["passages"]) == 19
    assert max(each["to_chapter"] for each in reply["left_out"]["most_in"]) <= 19
    assert reply["total"] == api.search("life", "陆长庚", to_chapter=19)["total"]


def test_a_name_is_not_the_longer_name_of_somebody_else(api):
    reply = arc(api, "namesakes", "杨明")
    assert (reply["total"], reply["excluded"]) == (2, ["杨明远"]) and "杨明远" not in text_of(reply)
    assert arc(api, "namesakes", "杨明远")["total"] == 3


def test_a_note_s_aliases_are_mentions(api):
    api.note("namesakes", "杨明.md", "---\naliases: [老镖头]\n---\n")
    assert "那老镖头笑了一笑。" in text_of(arc(api, "namesakes", "@杨明"))


def test_a_name_is_not_the_common_word_and_its_story_goes_on_as_she(api):
    shown = text_of(arc(api, "garden", "Rose"))
    assert "climbed" not in shown and "vicar's daughter" in shown and shown.endswith("She was buried by the wall.")


def test_two_names_give_only_what_they_share(api):
    reply = arc(api, "garden", "Rose Hugh")
    assert reply["total"] == 1 and text_of(reply).startswith("Hugh asked Rose to marry him.")


def test_no_mention_brings_advice(api):
    reply = arc(api, "garden", "Aldame")
    assert reply["passages"] == [] and reply["advice"]["suggestions"][0]["q"] == "Aldane"


def test_the_events_are_found_among_a_thousand_mentions(api):
    reply = arc(api, "drudgery", "陆长庚", max_chars=600)
    assert reply["total"] > 1000 and all(event in text_of(reply) for event in EVENTS.values())


@pytest.mark.parametrize(("name", "introduction"), list(zip(["卫守真", "韩松", "瞿静斋"], INTRODUCTIONS, strict=True)))
def test_the_sentence_that_spells_a_name_out_opens_its_arc(api, name, introduction):
    assert arc(api, "strangers", name, max_chars=200)["passages"][0]["text"].startswith(introduction)


def test_an_added_given_name_brings_in_no_other_bearer_of_it(api):
    reply = arc(api, "strangers", "卫守真")
    assert (reply["included"], reply["excluded"]) == (["守真"], ["刘守真"]) and "刘守真" not in text_of(reply)
    assert "刘守真" in text_of(arc(api, "strangers", "守真"))
