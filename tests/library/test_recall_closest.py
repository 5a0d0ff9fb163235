"""What recall finds beyond notes that have every term as it was typed."""

import pytest


@pytest.mark.parametrize(
    "marked",
    ["a **grave** mistake", "a _grave_ `mistake`", "a ==grave== [mistake](x.md)", "a [[Tomb|grave]] [[mistake]]"],
)
def test_a_phrase_is_found_through_markdown_s_marks(api, marked):
    api.note("_personal", "marked.md", f"It was {marked}, said snake_case.")
    api.note("_personal", "other.md", "A mistake by the grave.")
    for q in ('"a grave mistake"', "snake_case"):
        reply = api.get("/api/recall", q=q)
        assert [note["path"] for note in reply["notes"]] == ["marked.md"] and "some_terms_only" not in reply


def test_without_a_note_that_has_every_term_the_closest_come_first(api):
    notes = {
        "w": "Tea is for the morning.",
        "x": "A kettle with a steel lid.",
        "y": "宝宝的湿疹要先保湿。",
        "z": "A lid.",
    }
    for name, content in notes.items():
        api.note("_personal", f"{name}.md", content)
    for q, paths in [("which kettle lid did I buy", ["x.md", "z.md"]), ("婴儿湿疹怎么办", ["y.md"]), ("the xqzt", [])]:
        assert [note["path"] for note in api.get("/api/recall", q=q)["notes"]] == paths
