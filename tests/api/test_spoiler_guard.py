"""One rule decides which notes a reader who has not finished may see, and a reply says when it has withheld one."""

import pytest

CHAPTERS = [
    ("A Pedlar Calls", ["A pedlar knocked at the mill."]),
    ("Supper", ["The pedlar ate with Wren, the miller."]),
    ("The Pedlar Is Lady Corvane", ["She took off the pedlar's hat."]),
]
NOTES = {
    "wren.md": "---\ntitle: Wren\naliases: [miller]\n---\nFeeds the [[Pedlar]] [@2:1]",
    "Lady Corvane.md": "---\naliases: [Pedlar]\n---\nOwes [[Wren]] a supper.",  # cites nothing
    "late.md": "---\ntitle: Corvane's man\naliases: [miller]\n---\nIn her pay [@3:1]",
}
BOOK = "/api/books/the-mill"


@pytest.fixture(scope="module")
def mill(shared_api):
    book = shared_api.add(CHAPTERS, title="The Mill")
    for path, content in NOTES.items():
        shared_api.note(book, path, content)
    return shared_api


@pytest.mark.parametrize(
    ("url", "parameters"),
    [
        *((f"{BOOK}/{route}", {"q": q}) for route in ("search", "trace") for q in ("pedlar", "@pedlar", "@miller")),
        ("/api/recall", {"book": "the-mill", "q": "@pedlar"}),
        ("/api/recall", {"book": "the-mill"}),
        (BOOK, {}),
        (f"{BOOK}/memory", {}),
        (f"{BOOK}/memory/wren.md", {}),
    ],
)
def test_a_note_that_may_know_more_is_withheld_and_the_reply_says_so(mill, url, parameters):
    whole, guarded = mill.get(url, **parameters), mill.get(url, **parameters, to_chapter=2)
    assert "Corvane" in str(whole) and "withheld" not in whole
    assert "Corvane" not in str(guarded) and "to_chapter" in guarded["withheld"]


def test_an_early_note_still_serves_beside_a_withheld_one_of_the_same_name(mill):
    reply = mill.search("the-mill", "@miller", to_chapter=2)
    assert reply["terms"][0]["term"] == "Wren|miller" and [note["path"] for note in reply["notes"]] == ["wren.md"]
    assert "withheld" not in mill.search("the-mill", "Wren", to_chapter=2)


def test_recall_does_not_take_aliases_from_a_withheld_note(mill):
    mill_only = {"book": "the-mill", "to_chapter": 2}
    assert mill.get("/api/recall", q="@Pedlar", **mill_only)["total"] == 1
    assert mill.get("/api/recall", q='@"Lady Corvane"', **mill_only)["total"] == 0


def test_recall_answers_alike_whether_or_not_a_withheld_note_has_the_words(mill):
    true, false = (mill.get("/api/recall", q=q, book="the-mill", to_chapter=2) for q in ("owes", "hates"))
    assert true == false


def test_a_withheld_note_cannot_be_read_by_its_alias(mill):
    problem = mill.problem(404, "GET", f"{BOOK}/memory/Pedlar?to_chapter=2")
    assert problem["code"] == "note_withheld" and "Corvane" not in str(problem)


def test_an_ambiguous_guard_lists_no_later_title(mill):
    problem = mill.problem(400, "GET", f"{BOOK}/search?q=hat&to_chapter=pedlar")
    assert "1 (A Pedlar Calls), 3." in problem["detail"] and "withheld" in problem["hint"]
    assert "Corvane" not in str(problem)
