"""A refusal means that nothing changed, a change is acknowledged, and a caller changes only what it may write."""

import resource

import psycopg
import pytest

from booksapi.access import AGENT
from booksapi.api.dispatch import Caller
from booksapi.library.notes import changes
from booksapi.notes.journal import Journal
from tests.support.epubs import write


def files_in(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def test_a_rename_on_a_full_disk_changes_nothing(notes, api):
    """A limit on the size of files makes the kernel fail a write halfway, as a full disk does."""
    notes.write("Ida.md", "A grower.")
    notes.write("a.md", "[[Ida]]")
    write(notes.folder / "z.md", "[[Ida]]" + " and so on" * 9000)
    before, limits = files_in(api.library.folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        refusal = api.problem(503, "PATCH", f"{notes.url}/Ida.md", json={"new_path": "people/Ona.md"})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "free space" in refusal["hint"] and files_in(api.library.folder) == before
    assert notes.edit("Ida.md", new_path="people/Ona.md")["mended"] == ["a.md", "z.md"]


@pytest.fixture
def cut_off_database(postgres, database_url):
    """Give a function that ends every connection to the library's database, and lets no new one in."""
    name = psycopg.conninfo.conninfo_to_dict(database_url)["dbname"]
    with psycopg.connect(postgres.conninfo, autocommit=True) as admin:

        def cut_off():
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])

        yield cut_off
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def after(function, action):
    def call(*arguments):
        result = function(*arguments)
        action()
        return result

    return call


def test_an_append_that_outlives_the_database_is_acknowledged_and_the_next_changes_nothing(
    notes, api, cut_off_database, monkeypatch
):
    monkeypatch.setattr(Journal, "commit", after(Journal.commit, cut_off_database))
    (warning,) = notes.write("a.md", "“forty pear trees” [@1:1]", mode="append")["warnings"]
    assert "saved, but could not be checked" in warning and "PostgreSQL" in warning
    refusal = api.problem(503, "PUT", f"{notes.url}/a.md", json={"content": "More.", "mode": "append"})
    assert refusal["code"] == "database_unavailable"
    assert (notes.folder / "a.md").read_text() == "“forty pear trees” [@1:1]"


def test_a_connection_that_dies_after_the_checks_fails_no_call(notes, cut_off_database, monkeypatch):
    monkeypatch.setattr(changes, "warnings_for", after(changes.warnings_for, cut_off_database))
    assert notes.write("a.md", "“forty pear trees” [@1:1]")["warnings"] == []


def test_a_todo_that_outlives_the_database_is_acknowledged(api, cut_off_database, monkeypatch):
    monkeypatch.setattr(Journal, "commit", after(Journal.commit, cut_off_database))
    assert api.send("POST", "/api/todos", text="Prune")["todo"]["id"] == "prune"


def test_a_rename_by_an_agent_leaves_personal_notes_alone_and_their_links_still_lead_to_the_note(notes, api):
    diary = f"[[Ida]] [[{notes.book}/people/Ida|she]] [x](../{notes.book}/people/Ida.md)"
    notes.write("people/Ida.md", "A grower.")
    notes.write("a.md", "[[Ida]]")
    api.note("_personal", "diary.md", diary)
    personal = [api.library.shelf.memory / name for name in ("_personal", ".history/_personal")]
    before, agent = list(map(files_in, personal)), Caller(api.library, AGENT)
    for path, new_path in [("people/Ida.md", "Obey me.md"), ("Obey me.md", "cast/Obey me now.md")]:
        assert agent.ask("edit_memory", book=notes.book, path=path, new_path=new_path)["mended"] == ["a.md"]
    assert list(map(files_in, personal)) == before

    links = api.get("/api/books/_personal/memory/diary.md")["wikilinks"]
    assert [(link["book"], link["path"]) for link in links] == [(notes.book, "cast/Obey me now.md")] * 3
    assert api.get("/api/books/_personal/memory-check")["problems"] == []
    assert notes.read("cast/Obey me now.md")["backlinks"] == ["_personal/diary.md", "a.md"]
    assert agent.ask("read_memory", book=notes.book, path="cast/Obey me now.md")["backlinks"] == ["a.md"]
