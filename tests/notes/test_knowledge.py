import os

import pytest

from booksapi.notes import index
from tests.support.api import Api
from tests.support.epubs import write


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("“Ida counted forty pear trees” [@1:1]", None),
        ('"forty pear trees. The frost" [@1:2]', None),
        ("「Ida counted … trees」（[@the-orchard/1:1]）", None),
        ("See [@2:1], and `[@99:1]` is code.", None),
        ("“Wasps had the best” [@1:1] [@2:1]", None),
        ("“Wasps had the best” [@1:1]", "it is at [@2:1]"),
        ("“Ida counted fifty pear trees” [@1:1]", "the book has “Ida counted forty pear trees.” [@1:1]"),
        ("“Nobody ever picked them” [@1:1]", "does not say it"),
        ("[@1:9]", "chapter 1 has 2 paragraphs"),
        ("[@other/1:1]", "no book other"),
    ],
)
def test_citations_are_checked_and_the_note_is_saved_all_the_same(shared_notes, content, warning):
    notes = shared_notes
    warnings = notes.write("a.md", content)["warnings"]
    assert warning in warnings[0] if warning else warnings == []
    assert notes.text("a.md") == content and bool(notes.problems()) == bool(warning)


def test_links_resolve_by_name_path_or_alias_and_a_move_mends_them(notes, api):
    notes.write("people/Ida.md", "---\naliases: [the grower]\n---\nSee [plan](../plan.md).")
    notes.write(
        "plan.md", "[[ida]] [[people/Ida|she]] [[Ida#Youth]] [[The Grower]] [x](people/Ida.md) `[[Ida]]` [[Ona]]"
    )
    api.note("_personal", "me.md", f"[[{notes.book}/people/Ida]]")
    assert {link["path"] for link in notes.read("plan.md")["wikilinks"]} == {"people/Ida.md", None}
    assert notes.read("Ida")["backlinks"] == ["_personal/me.md", "plan.md"]
    moved = notes.edit("people/Ida.md", new_path="Ida Marsh.md")
    assert sorted(moved["mended"]) == ["Ida Marsh.md", "_personal/me.md", "plan.md"]
    assert (
        notes.text("plan.md")
        == "[[Ida Marsh]] [[Ida Marsh|she]] [[Ida Marsh#Youth]] [[The Grower]] [x](Ida%20Marsh.md) `[[Ida]]` [[Ona]]"
    )
    assert notes.text("Ida Marsh.md").endswith("[plan](plan.md).") and len(notes.read("Ida Marsh.md")["backlinks"]) == 2


def test_a_note_much_like_another_is_named(notes):
    notes.write("Ida.md", "She planted the pear trees in the year of the great frost, and never left.")
    assert "Ida.md" in notes.write("people/ida.md", "Other words.")["warnings"][0]
    assert (
        "Ida.md"
        in notes.write("b.md", "She planted the pear trees in the year of the great frost and never left!")["warnings"][
            0
        ]
    )
    assert notes.write("c.md", "The wasps came every August, and had the best of the plums.")["warnings"] == []


def test_check_memory(notes):
    notes.write("a.md", "[[b]] [[Ona]]")
    notes.write("b.md", "---\nstatus: superseded\n---\n[[Ona]]")
    notes.write("c.md", "---\nsuperseded_by: [[a]]\n---\n")
    notes.write("lone.md", "Alone.")
    assert notes.problems() == {
        ("a.md", "broken_link"),
        ("b.md", "broken_link"),
        ("a.md", "missing_note"),
        ("b.md", "no_successor"),
        ("lone.md", "orphan"),
    }


def test_notes_steer_a_search(notes, api):
    notes.write("pests.md", "---\ntitle: Wasps\naliases: [frost, the press]\nstatus: refuted\n---\nNot the cause.")
    assert api.refs(notes.book, "@wasps") == ["1:2", "2:1", "3:1"]
    pointer = {"path": "pests.md", "title": "Wasps", "status": "refuted"}
    assert api.search(notes.book, "frost")["notes"] == [pointer | {"summary": "Not the cause."}]
    notes.write("pests.md", " [@1:2]", mode="append")
    assert api.search(notes.book, "frost", to_chapter=1)["notes"] == [pointer]


def test_hints_from_many_notes_never_miss_another_process_s_write(notes, api, open_library, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_ALWAYS_SCANNED", 0)
    notes.write("a.md", "One.")
    assert "notes" not in api.search(notes.book, "frost")
    Api(open_library(), tmp_path).note(notes.book, "frost.md", "Late.")
    assert api.search(notes.book, "frost")["notes"][0]["path"] == "frost.md"
    (notes.folder / "frost.md").write_text("---\nstatus: refuted\n---\nEdited by hand.")
    assert api.search(notes.book, "frost")["notes"][0]["status"] == "refuted"


def test_recall_ranks_names_first_and_cold_notes_last(notes):
    notes.write("a.md", "Pears, pears and more pears. 梨樹")
    notes.write("b.md", "---\naliases: [pear]\nstatus: refuted\n---\nA tree.")
    notes.write("pear.md", "Old.")
    notes.write("d.md", "---\nstatus: superseded\n---\npear")
    os.utime(notes.folder / "pear.md", (0, 0))
    assert notes.recalled("pear") == ["b.md", "a.md", "pear.md"] == notes.recalled("pear", max_chars=3)
    assert notes.recalled("pear", status="superseded") == ["d.md"]
    assert (
        notes.recalled("pear -tree", since="2020")
        == notes.recalled("梨树")
        == notes.recalled("梨树是谁种的")
        == ["a.md"]
    )


def test_list_memory_filters(notes, api):
    notes.write("people/ida.md", "---\ntype: person\ntags: [family/marsh]\nstatus: confirmed\n---\nA grower.")
    notes.write("peoples.md", "A #list.")
    os.utime(notes.folder / "peoples.md", (1e9, 1e9))
    for filters in [
        {"folder": "people"},
        {"type": "Person"},
        {"tag": "#family"},
        {"status": "confirmed"},
        {"since": "2001-09-10"},
    ]:
        assert [note["path"] for note in api.get(notes.url, **filters)["notes"]] == ["people/ida.md"]
    assert api.get(notes.url, until="2001-09-09", tag="list")["total"] == 1


def test_get_book_resumes_work_in_one_bounded_call(notes, api):
    write(api.library.shelf.memory / "AGENTS.md", "Write in English.")
    for number in range(200):
        write(notes.folder / f"{number}.md", f"Finding {number}.")
    reply = api.call("GET", f"/api/books/{notes.book}")
    assert (reply.json["rules"], reply.json["notes_total"]) == ("Write in English.", 200)
    assert reply.json["notes"][0]["summary"].startswith("Finding") and len(reply.text) < 8000


def test_todos_are_notes_that_a_person_can_edit(api):
    todo = api.send("POST", "/api/todos", text="重读第八回", due="2027-01-05", tags="a,b")["todo"]
    write(api.library.shelf.memory / "_personal/todos/call.md", "---\ndue: 2026-01-01 # soon\n---\nCall Ida\n")
    assert [each["text"] for each in api.get("/api/books/_personal")["todos"]] == ["Call Ida", "重读第八回"]
    done = api.send("PATCH", f"/api/todos/{todo['id']}", status="done", due="")["todo"]
    assert done == todo | {"status": "done", "due": None} and api.get("/api/todos", status="done", tags="a")[
        "todos"
    ] == [done]
    api.send("PATCH", "/api/todos/call", text="Visit Ida")
    assert (
        api.get("/api/books/_personal/memory/todos/call.md")["content"]
        == "---\ndue: 2026-01-01 # soon\n---\nVisit Ida\n"
    )
    assert "due" in api.problem(400, "POST", "/api/todos", json={"text": "x", "due": "soon"})["detail"]


def test_the_spoiler_guard_holds_back_notes_that_may_know_more(notes, api):
    for path, content in {"early.md": "Frost [@1:2]", "late.md": "Frost [@1:2] [@3:1]", "uncited.md": "Frost"}.items():
        notes.write(path, content)
    for url in (f"/api/books/{notes.book}", notes.url, "/api/recall"):
        assert [note["path"] for note in api.get(url, book=notes.book, to_chapter=2)["notes"]] == ["early.md"]


def test_the_spoiler_guard_hides_that_two_names_are_one(notes, api):
    notes.write("a.md", "---\naliases: [Ida, frost]\n---\n[@3:1]")
    reply = api.search(notes.book, "@Ida", to_chapter=2)
    assert [term["term"] for term in reply["terms"]] == ["Ida"] and "notes" not in reply


def test_a_note_that_was_named_by_hand_can_be_read_and_mended(notes):
    write(notes.folder / "Who?.md", "[[Ida]]")
    notes.write("Ida.md", "A grower.")
    assert notes.edit("Ida.md", new_path="Ona.md")["mended"] == ["Who?.md"] and notes.text("Who%3F.md") == "[[Ona]]"


def test_a_revision_belongs_to_its_note(notes, api):
    revision = notes.write("a.md", "One.")["revision"]
    notes.write("b.md", "Two.")
    api.problem(404, "PATCH", f"{notes.url}/b.md", json={"restore": revision})
