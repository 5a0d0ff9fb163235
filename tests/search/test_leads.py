"""The shape of a subject, and the names that keep it company."""

import random

import pytest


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
