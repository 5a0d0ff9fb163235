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


def test_an_update_with_fewer_chapters_and_more_text_does_not_shrink(api):
    book = api.add()
    one_chapter = [("All", [*(text for _, texts in ORCHARD for text in texts), "The barrels were full."])]
    assert api.add(one_chapter) == book and api.chapters(book) == one_chapter


def lease(*more):
    clauses = [f"The tenant shall sweep room {number} each week." for number in range(30)]
    return "\n\n".join(["# Lease", *clauses, *more])


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("mill.md", lease("Signed for the mill."), "imported"),
        ("barn.md", lease("Signed for the barn.", "Witnessed on Friday."), "updated"),
        ("barn.md", "# Lease\n\n" + "Quite other terms. " * 100, "imported"),
        ("copy.md", lease("Signed for the barn.", "## Annex", "Two keys."), "updated"),
    ],
    ids=["the same boilerplate", "its name and opening", "its name alone", "its text and more chapters"],
)
def test_without_an_identifier_a_namesake_is_an_update_only_on_good_evidence(api, name, text, status):
    api.import_file("barn.md", lease("Signed for the barn."))
    outcome = api.import_file(name, text)
    assert outcome.status == status and api.search("lease", '"for the barn"')["total"] == 1
    assert any("--replace lease" in warning for warning in outcome.warnings) == (status == "imported")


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


def test_a_namesake_does_not_take_a_removed_book_s_notes(api):
    api.send("DELETE", f"/api/books/{api.import_file('notes.txt', 'Pears.').book.id}")
    assert [api.import_file("notes.txt", text).book.id for text in ("Plums.", "Pears.\nAnd more.")] == [
        "notes-2",
        "notes",
    ]
