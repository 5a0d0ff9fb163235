"""Embedding chosen books, and what that adds to find_passages."""

import urllib.request

import pytest

from tests.support.api import Api
from tests.support.commands import Commands
from tests.support.epubs import story
from tests.support.model import KEY

MORE = " That is how it has gone in this valley for as long as anyone who lives here can remember, and before that too."
ALMANAC = [
    ("One", ["The gate was mended." + MORE, "The pears ripened." + MORE]),
    *((f"Day {day}", [f"Nothing came of day {day}." + MORE]) for day in range(90)),
    ("Last", ["A frost took the buds." + MORE]),
]


@pytest.fixture
def api(model, open_library, tmp_path):
    library = open_library(**model.settings, embedding_model="e", token="owner", agent_token="agent")
    api = Api(library, tmp_path, {"Authorization": "Bearer owner"})
    api.add(ALMANAC, title="Almanac")
    return api


@pytest.fixture
def cli(model, tmp_path, database_url):
    return Commands(tmp_path, database_url=database_url, **model.settings, embedding_model="e")


def found(api, q, **asked):
    return [(each["ref"], each["match"]) for each in api.get("/api/passages", q=q, **asked)["passages"]]


def sent(model):
    return [text for request in model.requests for text in request["input"] if MORE in text]


def test_meaning_joins_the_words_only_in_books_that_were_embedded(api, cli, model):
    assert found(api, "cold") == [] and model.requests == []
    assert "93 of 93 passages" in cli.run("embed", "almanac").stdout
    assert found(api, "cold") == [("92:1", "meaning")]
    assert set(found(api, "fruit gate")) == {("1:1", "words"), ("1:2", "meaning")}
    assert ("92:1", "meaning") not in found(api, "cold", book="almanac", to_chapter=91) and found(api, "xqzt") == []
    model.requests.clear()
    assert "passages" not in api.search("almanac", "cold weather")
    assert found(Api(api.library, api.scratch, {"Authorization": "Bearer agent"}), "cold") == []
    assert model.requests == []
    cli.run("embed", "--remove", "almanac")
    assert found(api, "cold") == []


def test_the_nearest_in_meaning_keeps_a_place_among_passages_that_share_a_word_by_chance(api, cli):
    cli.run("embed", "almanac")
    assert found(api, "cold day")[-1] == ("92:1", "meaning")


def test_an_interrupted_run_goes_on_and_an_update_costs_only_what_changed(api, cli, model):
    model.most_requests = 6
    failed = cli.run("embed", "almanac", status=2)
    assert "Too many." in failed.stderr and "40 of 93 passages done" in failed.stderr
    model.most_requests = 1000
    partly = api.get("/api/passages", q="fruit")
    assert partly["passages"][0]["ref"] == "1:2" and "booksapi embed" in partly["notice"]
    model.requests.clear()
    assert "53 of 93" in cli.run("embed", "almanac").stdout and len(sent(model)) == 53
    api.import_file("a.epub", story([("New", ["A wasp came." + MORE]), *ALMANAC], title="Almanac"), replace="almanac")
    behind = api.get("/api/passages", q="cold")
    assert behind["passages"] == [] and "booksapi embed" in behind["notice"]
    model.requests.clear()
    cli.run("embed", "almanac")
    assert len(sent(model)) == 1 and found(api, "cold") == [("93:1", "meaning")]
    model.requests.clear()
    cli.run("embed", "almanac")
    assert model.requests == []


def test_embeddings_outlast_a_rebuild_and_go_with_their_book(api, cli):
    cli.run("embed", "almanac")
    cli.run("rebuild", "--force")
    assert found(api, "cold") == [("92:1", "meaning")]
    cli.run("remove", "almanac")
    assert not list(api.library.folder.rglob("embeddings*"))


@pytest.mark.parametrize(("step", "message"), [(401, "HTTP 401"), (500, "No: Bearer …"), ("Hello.", "HTTP 200")])
def test_without_the_endpoint_the_words_answer_and_a_notice_gives_its_message(api, cli, model, step, message):
    cli.run("embed", "almanac")
    model.script.append(step)
    reply = api.get("/api/passages", q="cold frost")
    assert [each["match"] for each in reply["passages"]] == ["words"]
    assert message in reply["notice"] and KEY not in reply["notice"]


def test_an_endpoint_that_is_not_running_is_named_as_the_cause(api, cli, model):
    cli.run("embed", "almanac")
    model.shutdown()
    model.server_close()
    assert "refused" in api.get("/api/passages", q="cold frost")["notice"]


def test_the_system_is_never_asked_for_its_proxies(api, cli, monkeypatch):
    """On macOS, asking crashes a forked worker."""
    cli.run("embed", "almanac")
    for name in ("getproxies", "proxy_bypass"):
        monkeypatch.setattr(urllib.request, name, lambda *_: pytest.fail("the system was asked"))
    assert found(api, "cold") == [("92:1", "meaning")]


def test_without_a_model_embed_says_what_to_set(api, tmp_path, database_url):
    assert (
        "BOOKSAPI_EMBEDDING_MODEL"
        in Commands(tmp_path, database_url=database_url).run("embed", "almanac", status=2).stderr
    )
