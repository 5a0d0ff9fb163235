"""Whether an imported file is a new book, the same book or an update."""

import pytest

from booksapi.model import Details
from tests.support.epubs import ORCHARD, story

LONGER = [*ORCHARD, ("Winter", ["The barrels were full."])]


def test_the_same_bytes_are_unchanged_unless_new_or_replace(api):
    assert api.import_file("a.epub", story()).status == "imported"
    assert api.import_file("b.epub", story()).status == "unchanged"
    assert "--replace the-orchard" in api.import_file("b.epub", story(), encoding="big5").warnings[0]
    assert api.import_file("b.epub", story(), replace="the-orchard").status == "updated"
    assert api.import_file("b.epub", story(), new=True).book.id == "the-orchard-2"


@pytest.mark.parametrize("identifier", ["orchard", "another"])
def test_a_serial_that_grows_keeps_its_id_refs_and_notes(api, identifier):
    book = api.add()
    api.note(book, "a.md", "“forty pear trees” [@1:1]")
    outcome = api.import_file("more.epub", story(LONGER, identifier=identifier))
    assert (outcome.status, outcome.book.id, outcome.warnings) == ("updated", book, ())
    assert api.chapters(book) == LONGER and api.get(f"/api/books/{book}")["notes"][0]["path"] == "a.md"


def test_a_namesake_with_other_text_is_another_book(api):
    api.add()
    assert api.add([("One", ["Quite another story."])], identifier="other") == "the-orchard-2"


def test_an_update_that_would_shrink_the_book_needs_replace(api):
    book = api.add(LONGER)
    refused = api.import_file("less.epub", story())
    assert refused.status == "refused" and f"--replace {book}" in str(refused.error) and api.chapters(book) == LONGER
    assert api.import_file("less.epub", story(), replace=book).status == "updated" and api.chapters(book) == ORCHARD


def test_an_update_that_moves_cited_text_names_the_notes(api):
    book = api.add()
    api.note(book, "moved.md", "“The frost came” [@1:2]")
    api.note(book, "stays.md", "“Wasps had” [@2:1]")
    outcome = api.import_file("new.epub", story([("Blossom", ["A new opening.", *ORCHARD[0][1]]), *ORCHARD[1:]]))
    assert "moved.md" in outcome.warnings[-1] and "stays.md" not in outcome.warnings[-1]
    problems = api.get(f"/api/books/{book}/memory-check")["problems"]
    assert [(each["path"], each["ref"]) for each in problems if each["kind"] == "misquote"] == [("moved.md", "1:3")]


def test_chosen_details_outlast_an_update(api):
    api.import_file("a.epub", story(), chosen=Details("Pears", ("Ida",), "fr"))
    details = api.import_file("b.epub", story(LONGER)).book.details
    assert (details.title, details.authors, details.language, api.book_ids()) == ("Pears", ("Ida",), "fr", ["pears"])


def test_a_removed_book_returns_with_its_id_and_notes(api):
    book = api.add()
    api.note(book, "a.md", "Pears.")
    api.problem(404, "DELETE", "/api/books/The Orchard")
    assert api.send("DELETE", f"/api/books/{book}")["notes_kept"] == 1 and api.book_ids() == []
    assert api.add([("One", ["Other."])], title="The Orchard!") == "the-orchard-2"
    assert api.add() == book and api.get(f"/api/books/{book}/memory/a.md")["content"] == "Pears."


def test_an_update_goes_to_its_own_edition(api):
    api.add()
    second = api.import_file("b.epub", story(identifier="second"), new=True).book.id
    assert api.add(LONGER, identifier="second") == second


def test_another_volume_with_the_same_identifier_leaves_the_first_one_s_file(api):
    api.add()
    outcome = api.import_file(
        "b.epub", story([(f"Part {n}", [f"Quite other words, in part {n} of them."]) for n in range(5)])
    )
    (kept,) = api.library.shelf.root.glob("books/*/earlier-*")
    assert kept.read_bytes() == story() and kept.name in outcome.warnings[0]


def test_a_namesake_does_not_take_a_removed_book_s_notes(api):
    api.send("DELETE", f"/api/books/{api.import_file('notes.txt', 'Pears.').book.id}")
    assert [api.import_file("notes.txt", text).book.id for text in ("Plums.", "Pears.\nAnd more.")] == [
        "notes-2",
        "notes",
    ]
