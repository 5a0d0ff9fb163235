"""A folder of notes that Obsidian, editors and sync tools also work in."""

from urllib.parse import unquote

import pytest

from booksapi.notes.file_kinds import is_conflict_copy, is_debris
from booksapi.notes.links import links_in
from tests.support.epubs import write

STALE = "---\ntitle: Ida\naliases: [frost]\n---\nAn old draft."
DEBRIS = ["Ida.md~", "Ida.md.part", "~syncthing~Ida.md.tmp", "#Ida.md#", "Ida.md.bak", "desktop.ini", "@eaDir/Ida.md"]
DEBRIS += [".syncthing.Ida.md.tmp", ".stversions/Ida~20260102-030405.md", "Ida.md.old", "Ida.md.1", "Ida.md.!qB"]
CONFLICT_COPIES = [
    "Ida.sync-conflict-20260102-030405-ABCDEFG.md",
    "Ida (Ona's conflicted copy 2026-01-02).md",
    "Ida (Conflicted copy phone 202601020304).md",
    "Ida (小吴 的冲突副本 2026-01-02).md",
    "Ida.md.conflict1",
    "Ida_conflict-20260102-030405.md",
]


@pytest.mark.parametrize(
    "path",
    ["Ida (conflict with Ona).md", "conflict.md", "冲突.md", "part.md", "backup/Ida.md", "1~2.md", "tmp", "a.md.txt"],
)
def test_an_ordinary_name_is_not_taken_for_a_tool_s(path):
    assert not is_debris(path) and not is_conflict_copy(path)


def test_debris_is_ignored_and_conflict_copies_are_reported(notes, api, cli):
    notes.write("Ida.md", "A grower.")
    for name in DEBRIS + CONFLICT_COPIES:
        write(notes.folder / name, STALE)
    assert [note["path"] for note in api.get(notes.url)["notes"]] == ["Ida.md"]
    assert [term["term"] for term in api.search(notes.book, "@Ida")["terms"]] == ["Ida"]
    api.problem(404, "GET", f"{notes.url}/Ida.md~")
    assert notes.problems() == {(name, "conflict_copy") for name in CONFLICT_COPIES}
    diagnosis = cli.run("doctor", status=1).stdout
    assert [name for name in DEBRIS + CONFLICT_COPIES if name in diagnosis] == CONFLICT_COPIES
    for name in CONFLICT_COPIES:  # an agent can read each, to merge it, and then delete it
        assert notes.text(name) == STALE and api.send("DELETE", f"{notes.url}/{name}")["deleted"]
    assert notes.problems() == set()


def test_what_a_caller_writes_is_a_note_whatever_it_is_called(notes, api):
    names = ["Ida [conflict].md", "draft.tmp", "plan.base"]
    for name in names:
        notes.write(name, f"Kept as {name}")
    assert [note["path"] for note in api.get(notes.url)["notes"]] == names
    assert notes.text("draft.tmp") == "Kept as draft.tmp"


def test_importing_a_vault_names_the_debris_and_conflict_copies_that_it_skips(cli, tmp_path):
    for name in ["Ida.md", "~$Ida.md", CONFLICT_COPIES[0]]:
        write(tmp_path / "vault" / name, STALE)
    result = cli.run("memory", "import", tmp_path / "vault")
    assert result.stdout == "1 imported, 2 skipped\n" and "conflict copy" in result.stderr


def test_a_note_with_the_line_ends_of_an_old_mac_keeps_its_front_matter_and_its_line_ends(shared_notes):
    notes = shared_notes
    typed = "---\rtitle: Ida\raliases: [the grower]\r---\r## Clues\r```\r[[Code]]\r```\r[[Ona]]\r\r## End\r"
    write(notes.folder / "a.md", typed)
    assert [note["title"] for note in notes.api.get(notes.url)["notes"]] == ["Ida"]
    assert [link["target"] for link in notes.read("the grower")["wikilinks"]] == ["Ona"]
    notes.edit("a.md", set={"status": "refuted"}, section="Clues", content="Frost.")
    expected = typed.replace("]\r---", "]\rstatus: refuted\r---").replace("[[Ona]]\r", "[[Ona]]\rFrost.\r")
    assert notes.text("a.md") == expected


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[a](Three%20laws)", ["Three laws"]),
        ("[a](<Three laws#First>) [b](Three%20laws.md#First)", ["Three laws", "Three laws.md"]),
        ('[a](Ida%20(old).md "a title") [b](人物/孔明)', ["Ida (old).md", "人物/孔明"]),
        ("[a](Three%20laws 'a title')", ["Three laws"]),
        ("[[Mr. Quill]] [a](Mr.%20Quill) [[v1.2]]", ["Mr. Quill", "Mr. Quill", "v1.2"]),
        ("![[Map.canvas]] ![[Cast.base#By age]] ![[map.png|200]] ![a](map.png) [b](data.csv)", []),
        ("[a](https://example.org/a.md) [b](mailto:ida@example.org) [c](#Clues) [d](www.example.org/a)", []),
        ("[@1:2](twice)", []),
    ],
)
def test_which_links_lead_to_notes(text, targets):
    assert [link.target for link in links_in(text)] == targets


def test_a_link_without_a_suffix_is_followed_and_mended(shared_notes):
    notes = shared_notes
    notes.write("ideas/Three laws.md", "Of pruning.")
    notes.write("people/a.md", "[a](Three%20laws) ![[Map.canvas]] ![[Cast.base]]")
    assert notes.read("Three laws")["backlinks"] == ["people/a.md"] and notes.problems() == set()
    page = notes.api.call("GET", f"/book/{notes.book}/notes/people/a.md").text
    assert f'href="/book/{notes.book}/notes/ideas/Three%20laws.md"' in page
    notes.edit("ideas/Three laws.md", new_path="ideas/Four laws.md")
    assert notes.text("people/a.md").startswith("[a](../ideas/Four%20laws) ")


@pytest.mark.parametrize(
    ("new_path", "links"),
    [
        ("people/b.md", "[o](Ona.md) [p](../plan.md) [[./Ona]] ![m](maps/m.png) [n](./New.md)"),
        ("a.md", "[o](people/Ona.md) [p](plan.md) [[./people/Ona]] ![m](people/maps/m.png) [n](./people/New.md)"),
        ("people/old/a.md", "[o](../Ona.md) [p](../../plan.md) [[../Ona]] ![m](../maps/m.png) [n](../New.md)"),
    ],
)
def test_a_moved_note_s_relative_links_lead_where_they_led(shared_notes, new_path, links):
    notes = shared_notes
    typed = "[o](Ona.md) [p](../plan.md) [[./Ona]] ![m](maps/m.png) [n](./New.md)"
    for name, content in {"people/Ona.md": "O", "plan.md": "P", "people/maps/m.png": "M", "people/a.md": typed}.items():
        write(notes.folder / name, content)
    notes.edit("people/a.md", new_path=new_path)
    assert notes.text(new_path) == links
    notes.edit(new_path, new_path="people/a.md")
    assert notes.text("people/a.md") == typed


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("[[Nope.md]]", "Nope.md"),
        ("[[Nope#Youth|she]]", "Nope.md"),
        ("[[./Nope]]", "people/Nope.md"),
        ("[[../ideas/Nope.md]]", "ideas/Nope.md"),
        ("[[the-orchard/ideas/Nope]]", "ideas/Nope.md"),
        ("[[/Nope]]", "Nope.md"),
    ],
)
def test_a_broken_link_offers_to_make_the_note_that_it_names(shared_notes, link, path):
    notes = shared_notes
    notes.write("people/a.md", link)
    page = unquote(notes.api.call("GET", f"/book/{notes.book}/notes/people/a.md").text)
    assert f'new-note?path={path}"' in page
    notes.write(path, "Made.")
    assert notes.problems() == set()
