"""How little the index proposes, and by which plan."""

import random

import pytest

from booksapi.search.index.lexemes import probes
from booksapi.search.query import parse_query
from booksapi.storage.postgres import queries


def proposed(api, q):
    with api.library.snapshot() as snapshot:
        return set().union(*snapshot.candidates(probes(parse_query(q).terms[0], ["en"])).values())


@pytest.mark.parametrize(
    ("filler", "rare"),
    [("王。大。有。", "王大有"), ("old. man. the. ", '"the old man"'), ("+ x = x ", '"+="')],
    ids=["a name of common characters", "a phrase of common words", "punctuation"],
)
def test_chapters_with_the_pieces_of_a_term_but_not_the_term_are_seldom_proposed(api, filler, rare):
    rng = random.Random(1)
    chapters = [
        (f"Part {n}", [filler + "".join(rng.choices("山水风云日月星辰江河湖海春夏秋冬", k=200))]) for n in range(100)
    ]
    chapters[41][1].append(rare.strip('"'))
    api.add(chapters, language="zh")
    assert 42 in proposed(api, rare) and len(proposed(api, rare)) <= 10


@pytest.mark.parametrize("mode", ["force_custom_plan", "force_generic_plan"])
def test_candidates_come_from_the_gin_index_in_a_prepared_plan_too(api, mode):
    api.add([(f"Part {n}", ["the tide 潮水"]) for n in range(300)])
    with api.library.database.snapshot() as connection:
        connection.exec_driver_sql("ANALYZE booksapi.chapter_parts")
        queries.candidates(connection, [])
        statement = queries._CANDIDATES.text.replace(":tsquery", "$1").replace(":bits", "$2")
        driver = connection.connection.driver_connection
        driver.execute(f"SET LOCAL plan_cache_mode = {mode}; PREPARE asked (text, integer[]) AS {statement}")
        plan = str(driver.execute("EXPLAIN EXECUTE asked ('潮&水', '{1,2,3}')").fetchall())
    assert "Bitmap Index Scan on chapter_parts_lexemes" in plan
