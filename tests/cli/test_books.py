"""The commands that list, read and search books."""

import json

import pytest

from tests.support.exports import claude


@pytest.fixture(autouse=True)
def orchard(api):
    api.add()


def test_books_are_listed_and_read(cli):
    assert cli.run("books").stdout == "the-orchard\tThe Orchard\t\t3 ch.\n"
    assert cli.run("toc", "orchard", "cider").stdout == "3\tCider\t33\n"
    assert cli.run("read", "orchard", "2").stdout == "Windfall\n2:1 Wasps had the best of the plums.\n"


def test_one_of_a_thing_is_in_the_singular(cli):
    assert cli.run("search", "wasps").stderr == "1 hit.\n"
    assert "chapter 2 has 1 paragraph." in cli.run("read", "orchard", "2:5", status=2).stderr


def test_a_search_that_finds_nothing_advises_and_a_trace_counts(cli):
    assert "Try frost" in cli.run("search", "frots", status=1).stderr
    assert "the-orchard" in cli.run("search", "frost", "--book", "nothing", status=2).stderr
    assert "1–1\t1" in cli.run("trace", "frost", "-b", "orchard").stdout


def test_a_search_keeps_to_one_chapter(cli):
    assert "2:1 " in cli.run("search", "the", "-b", "orchard", "--chapter", "Windfall").stdout
    cli.run("search", "frost", "-b", "orchard", "--chapter", "Windfall", status=1)


@pytest.mark.parametrize("command", ["search", "find"])
def test_chats_are_searched_by_speaker_and_date(api, cli, command):
    days = [claude(f"Day {day}", [("user", "Quinces?"), ("assistant", f"{day} quinces.")], day) for day in (1, 2, 3)]
    api.import_file("export.json", json.dumps(days))
    options = ["--speaker", "assistant", "--since", "2026-03-02", "--until", "2026-03-02", "--json"]
    reply = json.loads(cli.run(command, "quinces", "-b", "chats-claude", *options).stdout)
    assert [place["ref"] for place in reply.get("hits") or reply["passages"]] == ["2:2"]
