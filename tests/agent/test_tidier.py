"""`booksapi tidy`, against a model that judges by a few words."""

import json
import re

import pytest

from tests.support.callers import new_key
from tests.support.epubs import PNG, write

BOOK = "the-orchard"
NOTES = {
    "frost.md": "# Frost\n\nThe frost came on a Friday [@1:2].\n",
    "people/Ida.md": "---\naliases: [the grower]\n---\nNowhere [@9:9].\nShe counts [@1:1].\n",
    "journal/2026-03-14.md": "- The frost came on a Tuesday, I now think.\n- Ida is\n  left-handed.\n\nBought milk.\n",
}


def judge(asked):
    prompt = asked["messages"][-1]["content"]

    def numbers(word):
        return [int(number) for number in re.findall(rf"^(\d+)\. .*\b{word}", prompt, re.M | re.I)]

    if entry := re.search("^Entry .*", prompt, re.M):
        return json.dumps({"notes": [99, *(n for word in ("frost", "Ida") if word in entry[0] for n in numbers(word))]})
    if claim := re.search("^Claim: .*", prompt, re.M):
        assert "[1:2] The frost came on a Tuesday." in prompt
        return json.dumps({"reason": "It says Tuesday.", "borne_out": "Friday" not in claim[0]})
    pairs = [[1, 1], [1, 99], *([a, b] for a in numbers("Friday") for b in numbers("Tuesday"))]
    return f"Let me see.</think>```json\n{json.dumps({'pairs': pairs})}\n```"


@pytest.fixture(autouse=True)
def notebook(api, model, cli):
    api.add()
    for path, content in NOTES.items():
        api.note(BOOK, path, content)
    cli.settings |= model.settings
    model.script.append(judge)


def files(api):
    return {path: path.read_bytes() for path in (api.library.folder / "memory").rglob("*") if path.is_file()}


def content(api, path, book=BOOK):
    return api.get(f"/api/books/{book}/memory/{path}")["content"]


def test_it_files_and_marks_says_so_and_does_each_thing_once(api, model, cli):
    result = cli.run("tidy")
    assert [line.split("\t")[:2] for line in result.stdout.splitlines()] == [
        ["filed", f"{BOOK}/frost.md"],
        ["filed", f"{BOOK}/people/Ida.md"],
        ["unsupported", f"{BOOK}/frost.md"],
        ["conflict", f"{BOOK}/frost.md"],
    ]
    assert re.sub(r"\^\w+", "^N", content(api, "frost.md")) == (
        "# Frost\n\nThe frost came on a Friday [@1:2]. (unsupported by its citation) (contradicts [[frost#^N]])\n\n"
        "## From the journal\n- 2026-03-14: The frost came on a Tuesday, I now think. ([[journal/2026-03-14]]) ^N\n"
    )
    assert content(api, "people/Ida.md").endswith("- 2026-03-14: Ida is left-handed. ([[journal/2026-03-14]])\n")
    assert content(api, "journal/2026-03-14.md") == NOTES["journal/2026-03-14.md"]
    kinds = [each["kind"] for each in api.get(f"/api/books/{BOOK}/memory-check")["problems"]]
    assert kinds[:3] == ["conflict", "bad_ref", "unsupported"]
    before, calls = files(api), len(model.requests)
    assert "Nothing new" in cli.run("tidy", "orchard").stderr and (files(api), len(model.requests)) == (before, calls)


def test_what_the_user_has_settled_or_taken_out_does_not_come_back(api, cli):
    cli.run("tidy")
    sides = {"path": "frost.md", "other": "frost.md", "claim": "Friday", "other_claim": "Tuesday"}
    api.send("POST", f"/api/books/{BOOK}/conflicts", **sides, keep="both")
    api.send("PATCH", f"/api/books/{BOOK}/memory/frost.md", old_text=" (unsupported by its citation)", new_text="")
    api.note(BOOK, "people/Ida.md", "Mine again.", mode="replace")
    api.note(BOOK, "journal/2026-03-14.md", "More frost.", mode="append")
    assert cli.run("tidy").stdout == f"filed\t{BOOK}/frost.md\t2026-03-14: More frost.\n"


def test_a_dry_run_changes_nothing_and_leaves_all_to_do(api, cli):
    before = files(api)
    result = cli.run("tidy", "--dry-run")
    assert "2 filed, 1 unsupported. Nothing was changed." in result.stderr and files(api) == before
    assert "2 filed" in cli.run("tidy").stderr


def test_a_run_that_ends_early_or_meets_nonsense_is_taken_up_by_the_next(api, model, cli):
    assert "Run it again" in cli.run("tidy", "--max-steps", 1).stderr
    model.script[:] = [lambda asked: "Delete everything." if "left-handed" in str(asked) else judge(asked)]
    assert f"failed\t{BOOK}/journal/2026-03-14.md" in cli.run("tidy", status=1).stdout
    model.script[:] = [judge]
    assert cli.run("tidy").stderr == "1 filed.\n" and content(api, "frost.md").count("I now think") == 1


def test_nothing_is_copied_or_named_where_a_key_would_learn_of_it(api, cli):
    new_key(api.library, personal=["shared"])
    api.note("_personal", "shared/frost.md", "The frost came on a Friday.")
    api.note("_personal", "weather.md", "The frost came on a Tuesday.")
    api.note("_personal", "2026-03-15.md", "The frost made me weep.")
    cli.run("tidy", "_personal")
    assert re.fullmatch(r"The frost came on a Friday\. \^\w+", content(api, "shared/frost.md", "_personal"))
    assert all(words in content(api, "weather.md", "_personal") for words in ("weep", "contradicts [[shared/frost#"))


def test_an_odd_name_or_a_like_entry_is_filed_and_a_note_in_a_guessed_encoding_is_left_alone(api, cli):
    api.note(BOOK, "2026-03-15 talk %233.md", "- Ida called again.\n- Ida called")
    damaged = write(api.library.folder / f"memory/{BOOK}/frost.md", "# 霜\n\n".encode() + b"\xa3 frost")
    assert f"skipped\t{BOOK}/frost.md" in cli.run("tidy").stdout and damaged.read_bytes().endswith(b"\xa3 frost")
    ida = api.get(f"/api/books/{BOOK}/memory/people/Ida.md")
    assert ida["content"].count("Ida called") == 2 and ida["wikilinks"][0]["path"] == "2026-03-15 talk #3.md"


def test_chores_that_always_fail_do_not_keep_a_run_from_the_rest(api, model, cli):
    model.script[:] = [lambda asked: 400 if "Entry" in str(asked) else judge(asked)]
    assert "3 failed, 1 unsupported" in cli.run("tidy", "--max-steps", 1, status=1).stderr


def test_a_line_that_runs_on_from_a_filed_entry_is_filed_alone(api, cli):
    for line in ("Ida rang", "Ida wrote", "Ida came"):
        api.note(BOOK, "2026-03-15.md", line, mode="append")
        assert f"2026-03-15: {line}\n" in cli.run("tidy").stdout


def test_the_links_of_a_filed_entry_lead_where_they_did(api, cli):
    write(api.library.folder / f"memory/{BOOK}/journal/leaf one.png", PNG)
    links = "![](leaf%20one.png) [then](2026-03-14) [[../frost]] [[frost]] [web](https://example.org/a.md)"
    api.note(BOOK, "journal/2026-03-15.md", f"Ida drew {links}")
    cli.run("tidy")
    assert links in content(api, "journal/2026-03-15.md")
    assert "![](../journal/leaf%20one.png) [then](../journal/2026-03-14) [[../frost]]" in content(api, "people/Ida.md")
    assert "[then](journal/2026-03-14) [[./frost]] [[frost]] [web](https://example.org/a.md)" in content(
        api, "frost.md"
    )


def test_a_long_note_does_not_take_a_run_past_its_steps(api, model, cli):
    api.note("_personal", "long.md", "".join(f"Tree {n} stands by the wall, and bore well.\n" for n in range(300)))
    cli.settings["model_context"], model.script[:] = 8000, ['{"pairs": []}']
    skipped = cli.run("tidy", "_personal", "--max-steps", 2).stdout
    calls = int(re.search(r"^skipped\t_personal/long.md\t.* (\d+) calls", skipped)[1])
    assert model.requests == []
    assert cli.run("tidy", "_personal", "--max-steps", calls).stdout == "" and len(model.requests) == calls
