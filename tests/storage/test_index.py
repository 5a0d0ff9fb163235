"""How little the index proposes, and by which plan."""

import random

import pytest

from booksapi.search.index.lexemes import probes
from booksapi.search.query import parse_query
from booksapi.storage.postgres import queries


def proposed(api, q):
    with api.library.database.snapshot() as connection:
        return set().union(*queries.candidates(connection, probes(parse_query(q).terms[0], ["en"])).values())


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


def scans(connection, relation):
    """How often this connection has scanned a table or an index, of the scans that it has not yet reported."""
    return connection.exec_driver_sql(f"SELECT pg_stat_get_xact_numscans('booksapi.{relation}'::regclass)").scalar()


def test_a_term_in_every_chapter_is_looked_up_in_the_gin_index_and_nothing_is_prepared(api):
    """The planner would read the whole table for such a term, and a prepared statement would break PgBouncer."""
    api.add([(f"Part {n}", ["the tide 潮水"]) for n in range(300)])
    asked = probes(parse_query("潮水").terms[0], ["en"])
    repeats = 10  # psycopg's default is to prepare a statement after five runs
    with api.library.database.snapshot() as connection:
        connection.exec_driver_sql("ANALYZE booksapi.chapter_parts")
        of_table, of_index = scans(connection, "chapter_parts"), scans(connection, "chapter_parts_lexemes")
        for _ in range(repeats):
            assert list(queries.candidates(connection, asked).values()) == [set(range(1, 301))]
        assert scans(connection, "chapter_parts") == of_table
        assert scans(connection, "chapter_parts_lexemes") == of_index + repeats
        assert connection.exec_driver_sql("SELECT count(*) FROM pg_prepared_statements").scalar() == 0
