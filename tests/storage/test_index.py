"""How little the index proposes, and by which plan."""

import pytest

from booksapi.library.database_snapshot import Snapshot
from booksapi.search.index import proposals_for
from booksapi.search.query import parse_query
from booksapi.storage.postgres import queries


def proposed(api, q):
    """The ids of the books that may have a term in their text, and of those that may have it in a title."""
    with Snapshot(api.library.database, api.library.caches.book_lists) as snapshot:
        proposals = proposals_for(parse_query(q).terms, ["en"], set(api.book_ids()), snapshot.ids_satisfying)
    return tuple(" ".join(sorted(ids)) for (ids,) in proposals)


@pytest.fixture(scope="module")
def shelf(shared_api):
    shared_api.add([("The Tide", ["The knives rusted.", "潮水来了。"])], title="Coast")
    shared_api.add([("潮", ["A knife, and the tide.", "水。"])], title="Hills")
    shared_api.add([("One", ["x += 1"])], title="Plain")
    return shared_api


@pytest.mark.parametrize(
    ("q", "in_text", "in_titles"),
    [
        ("knife", "coast hills", ""),
        ('"knife"', "hills", ""),
        ("rust*", "coast", ""),
        ("tide", "hills", "coast"),
        ("潮水", "coast", ""),
        ("潮|knife", "coast hills", "hills"),
        ("comet", "", ""),
        ('"+="', "coast hills plain", "coast hills plain"),
    ],
)
def test_only_the_books_that_have_a_term_s_words_and_characters_are_proposed(shelf, q, in_text, in_titles):
    assert proposed(shelf, q) == (in_text, in_titles)


def test_a_book_that_another_version_indexed_is_always_proposed(api, monkeypatch):
    api.add(title="New")
    monkeypatch.setattr("booksapi.library.ingest.indexer.index_version", lambda: "older")
    api.add([("One", ["Rain."])], title="Old")
    assert proposed(api, "comet") == ("old", "old")


def scans(connection, relation):
    """How often this connection has scanned a table or an index, of the scans that it has not yet reported."""
    return connection.exec_driver_sql(f"SELECT pg_stat_get_xact_numscans('booksapi.{relation}'::regclass)").scalar()


def test_a_term_in_every_book_is_looked_up_in_the_gin_index_and_nothing_is_prepared(api):
    """The planner would read the whole table for such a term, and a prepared statement would break PgBouncer."""
    for number in range(3):
        api.add([("One", [f"the tide {number}"])], title=f"Book {number}")
    repeats = 10  # psycopg's default is to prepare a statement after five runs
    with api.library.database.snapshot() as connection:
        connection.exec_driver_sql("ANALYZE booksapi.lexemes")
        of_table, of_index = scans(connection, "lexemes"), scans(connection, "lexemes_index")
        for _ in range(repeats):
            assert len(queries.keys_satisfying(connection, ["tide"])["tide"]) == 3
        assert scans(connection, "lexemes") == of_table
        assert scans(connection, "lexemes_index") == of_index + repeats
        assert connection.exec_driver_sql("SELECT count(*) FROM pg_prepared_statements").scalar() == 0
