"""Marking two notes or claims as contradicting, and settling that."""

import pytest

from tests.support.api import Api
from tests.support.callers import bearer, new_key
from tests.support.epubs import write

BOOK = "/api/books/the-orchard"
OLD = "# Frost\n\n- It came in May [@1:1].\n- Ida saw it.\n"
NEW = "---\ntags: [weather]\n---\nIt came on a Tuesday [@1:2].\n\nThe press groaned [@3:1].\n"
NOTES = {"path": "old.md", "other": "new"}
CLAIMS = NOTES | {"claim": "in May", "other_claim": "Tuesday"}


@pytest.fixture(autouse=True)
def notes(api):
    api.note(book := api.add(), "old.md", OLD)
    api.note(book, "new.md", NEW)


def mark(api, **arguments):
    return api.send("POST", f"{BOOK}/conflicts", **arguments)


def conflicts(api, book=BOOK):
    return [each["detail"] for each in api.get(f"{book}/memory-check")["problems"] if each["kind"] == "conflict"]


def content(api, path):
    return api.get(f"{BOOK}/memory/{path}")["content"]


def disputed(api, **parameters):
    return {
        note["path"]: note["disputed"] for note in api.get("/api/recall", **parameters)["notes"] if "disputed" in note
    }


@pytest.mark.parametrize("sides", [NOTES, CLAIMS, NOTES | {"claim": "in May"}, NOTES | {"other_claim": "Tuesday"}])
def test_a_conflict_is_listed_once_and_follows_moves_until_both_are_kept(api, sides):
    mark(api, **sides)
    mark(api, path="new.md", other="old.md", claim=sides.get("other_claim"), other_claim=sides.get("claim"))
    api.send("PATCH", f"{BOOK}/memory/new.md", new_path="weather/later.md")
    (detail,) = conflicts(api)
    assert ("in May" in detail, "Tuesday" in detail) == ("claim" in sides, "other_claim" in sides)
    assert disputed(api) == {"old.md": ["weather/later.md"], "weather/later.md": ["old.md"]}
    assert mark(api, **sides | {"other": "later", "keep": "both"})["settled"]
    assert conflicts(api) == [] and disputed(api) == {} and "compare" in content(api, "old.md")
    assert [note["status"] for note in api.get(f"{BOOK}/memory")["notes"]] == ["active", "active"]


@pytest.mark.parametrize(("keep", "loser", "winner"), [("other", "old", "new"), ("path", "new", "old")])
def test_the_note_that_is_not_kept_is_superseded_with_a_link(api, keep, loser, winner):
    mark(api, **NOTES)
    mark(api, **NOTES, keep=keep)
    assert f"status: superseded\nsuperseded_by: '[[{winner}]]'" in content(api, f"{loser}.md")
    assert [note["path"] for note in api.get("/api/recall")["notes"]] == [f"{winner}.md"]
    assert api.get(f"{BOOK}/memory-check")["total"] == 0 and "contradicts" not in content(api, "old.md")
    assert api.problem(400, "POST", f"{BOOK}/conflicts", json=NOTES)["code"] == "already_settled"


def test_a_claim_that_is_not_kept_is_struck_out_and_its_note_only_with_its_last_claim(api):
    mark(api, **CLAIMS)
    name = content(api, "new.md").partition("^")[2].split()[0]
    assert content(api, "old.md") == OLD.replace("1].", f"1]. (contradicts [[new#^{name}]])")
    assert content(api, "new.md") == NEW.replace("2].", f"2]. ^{name}")
    mark(api, **CLAIMS, keep="other")
    assert (
        content(api, "old.md")
        == f"# Frost\n\n- ~~It came in May [@1:1].~~ (superseded by [[new#^{name}]])\n- Ida saw it.\n"
    )
    mark(api, **NOTES, claim="Ida", keep="other")
    assert "status: superseded" in content(api, "old.md") and conflicts(api) == []


def test_two_lines_of_one_note_can_conflict_whatever_its_line_ends(api):
    api.note("the-orchard", "梨.md", "梨树四十棵。\r\n梨树四十一棵。\r\n```\r\n四十棵\r\n```\r\n")
    sides = {"path": "梨.md", "other": "梨.md", "claim": "四十棵", "other_claim": "四十一"}
    mark(api, **sides)
    assert disputed(api) == {"梨.md": ["梨.md"]}
    mark(api, **sides, keep="path")
    first, second, *rest = content(api, "梨.md").split("\r\n")
    assert first.startswith("梨树四十棵。 ^") and second.startswith("~~梨树四十一棵。~~ (superseded by [[梨#^")
    assert rest == ["```", "四十棵", "```", ""] and conflicts(api) == []


@pytest.mark.parametrize(
    "text",
    [
        "---\ncontradicts: [[new]]\n---\nNo.",
        '---\ncontradicts:\n  - "[[new|the later one]]"\n---\nNo.',
        "---\ncontradicts: new\n---\nNo.",
        "No. (contradicts [[new]])",
    ],
)
def test_a_mark_made_by_hand_counts_and_can_be_settled(api, text):
    write(api.library.folder / "memory/the-orchard/hand.md", text)
    assert len(conflicts(api)) == 1
    mark(api, path="hand.md", other="new.md", claim="No." if text.startswith("No") else None, keep="both")
    assert conflicts(api) == [] and "contradicts" not in content(api, "hand.md")


def test_a_conflict_with_a_hidden_or_withheld_note_does_not_show(api, tmp_path):
    api.note("_personal", "diary.md", "It never came.")
    api.send("POST", "/api/books/_personal/conflicts", path="diary.md", other="the-orchard/old.md")
    assert "_personal/diary.md" in conflicts(api)[0] and len(conflicts(api, "/api/books/_personal")) == 1
    holder = Api(api.library, tmp_path, bearer(new_key(api.library)))
    assert conflicts(holder) == [] and disputed(holder) == {}
    holder.problem(404, "POST", f"{BOOK}/conflicts", json={"path": "old.md", "other": "_personal/diary.md"})
    mark(api, path="new.md", other="old.md")
    assert disputed(api, book="the-orchard", to_chapter=1) == {"old.md": ["_personal/diary.md"]}


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"other": "old.md"}, "bad_parameter"),
        ({"claim": "in June"}, "text_not_found"),
        ({"claim": "Frost"}, "text_not_found"),
        ({"claim": "a"}, "text_not_unique"),
        ({"other": "none.md"}, "note_not_found"),
        ({"other": "C#.md"}, "bad_path"),
    ],
)
def test_a_mistake_changes_nothing(api, changes, code):
    write(api.library.folder / "memory/the-orchard/C#.md", "Sharp.")
    assert (
        api.call(
            "POST",
            f"{BOOK}/conflicts",
            json=NOTES | {"other_claim": "Tuesday" if "claim" in changes else None} | changes,
        ).json["code"]
        == code
    )
    assert (content(api, "old.md"), content(api, "new.md")) == (OLD, NEW)


@pytest.mark.parametrize(
    ("written", "claim", "struck"),
    [
        ("It came\nin May [@1:1].\nIt went.", "came in", "~~It came\nin May [@1:1].~~ MARK\nIt went."),
        ("> 霜降在\r\n> 五月。\r\n> 完。", "在五月", "> ~~霜降在\r\n> 五月。~~ MARK\r\n> 完。"),
        ("| a | b |\n|-|-|\n| [[x\\|Ida]] | May |\n", "May", "| a | b |\n|-|-|\n| ~~[[x\\|Ida]]~~ | ~~May~~ MARK |\n"),
        ("> [!note] In May.\n> Or so.", "In May", "> [!note] ~~In May.~~ MARK\n> Or so."),
        ("- [x] In May\n- Or so", "- In May", "- [x] ~~In May~~ MARK\n- Or so"),
        ("---\ntitle: a: b\n---\nIn May.", "In May", "---\ntitle: a: b\n---\n~~In May.~~ MARK"),
    ],
)
def test_a_claim_is_struck_out_whole_and_its_markdown_stays_sound(api, written, claim, struck):
    api.note("the-orchard", "a.md", written)
    sides = {"path": "a.md", "other": "new.md", "claim": claim}
    mark(api, **sides)
    assert len(conflicts(api)) == 1
    mark(api, **sides, keep="other")
    assert content(api, "a.md") == struck.replace("MARK", "(superseded by [[new]])")


def test_of_two_lines_that_are_alike_the_marked_one_is_settled(api):
    api.note("the-orchard", "a.md", "# Hail\n- In May.\n# Frost\n- In May.（contradicts [[new]]）\n")
    sides = {"path": "a.md", "other": "new.md", "claim": "In May."}
    assert api.problem(409, "POST", f"{BOOK}/conflicts", json=sides)["code"] == "text_not_unique"
    mark(api, **sides, keep="other")
    assert content(api, "a.md") == "# Hail\n- In May.\n# Frost\n- ~~In May.~~ (superseded by [[new]])\n"


@pytest.mark.parametrize("line", ["It came on a Tuesday\n", "> It came on a Tuesday.\n\n", "| on a Tuesday |\r\n\r\n"])
def test_a_name_on_a_line_of_its_own_is_that_of_the_line_above(api, line):
    api.note("the-orchard", "new.md", f"Pears.\n\n{line}^day\n", mode="replace")
    mark(api, **CLAIMS)
    assert "[[new#^day]]" in content(api, "old.md") and "Tuesday" in conflicts(api)[0]
    mark(api, **CLAIMS, keep="path")
    assert content(api, "new.md").count("^day") == 1 and conflicts(api) == []
