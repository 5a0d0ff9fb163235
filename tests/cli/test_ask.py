"""The commands that use a model: ask, digest and compile."""

import pytest

from tests.support.epubs import ORCHARD, write

SEARCH = ("search", {"q": "frost"})
TRUE = "On a Tuesday: “The frost came on a Tuesday” [1:2]."


@pytest.fixture
def model(model, cli):
    cli.settings |= model.settings
    return model


def test_ask_shows_its_steps_follows_up_and_saves_a_cited_note(api, model, cli):
    api.note(api.add(), "weather.md", "Look for frost.")
    model.script += [SEARCH, TRUE, "Ida did [@1:1]."]
    result = cli.run("ask", "When was the frost?", "--book", "orchard", "--save", input="Who counted?\n")
    assert (
        result.stdout == TRUE.replace("[1", "[@1") + "\nIda did [@1:1].\n"
        and '· search {"q": "frost"}' in result.stderr
    )
    assert all(
        words in model.told() for words in ("Look for frost.", "[1:2] The frost came", "When was", "Who counted?")
    )
    note = api.get("/api/books/the-orchard/memory/answers/when-was-the-frost.md")["content"]
    assert "[@1:2]" in note and "model: scripted" in note


@pytest.mark.parametrize(("answer", "is_doubted"), [(TRUE, False), ("On a Friday.", True)])
def test_an_answer_that_cites_nothing_is_called_doubtful(api, model, cli, answer, is_doubted):
    model.script.append(answer)
    assert ("cites nothing" in cli.run("ask", "When was the frost?", "--book", api.add()).stderr) == is_doubted


def test_nothing_is_sent_until_a_model_is_set(cli):
    assert "BOOKSAPI_MODEL_URL" in cli.run("ask", "When?", status=2).stderr


def test_digest_resumes_works_in_parts_and_redoes_only_what_changed(api, model, cli):
    book = api.add()
    model.script += ["Trees are counted.\nKeywords: harvest, Ida", 401]
    assert "401" in cli.run("digest", book, status=2).stderr
    model.script[:] = ["Later things."]
    assert cli.run("digest", book).stdout == "2 chapters digested.\n"
    (entry,) = api.get(f"/api/books/{book}/toc", q="harvests")["chapters"]
    assert entry["digest"] == {"model": "scripted", "summary": "Trees are counted.", "keywords": ["harvest", "Ida"]}
    assert api.search(book, "harvest")["total"] == 0
    api.add([*ORCHARD[:2], ("Cider", [*ORCHARD[2][1], *["It ran all night. " * 200] * 3])])
    cli.settings["model_context"], before = 4000, len(model.requests)
    assert cli.run("digest", book).stdout == "1 chapter digested.\n" and len(model.requests) - before == 4


def test_compile_follows_the_rules_and_only_adds_to_notes_that_exist(api, model, cli):
    api.note(book := api.add(), "people/Ida.md", "Mine.")
    write(api.library.shelf.memory / "AGENTS.md", "Write in French.")
    model.script += [
        ("write_memory", {"path": "people/Ida.md", "content": "Gone.", "mode": "replace"}),
        ("edit_memory", {"path": "people/Ida.md", "old_text": "Mine", "new_text": ""}),
        ("write_memory", {"path": "Ida.md", "content": "Twice."}),
        ("write_memory", {"path": "people/Ida.md", "content": "Saw the [[frost]].", "mode": "append"}),
        ("write_memory", {"book": "_personal", "path": "frost.md", "content": "“The frost came” [@1:1]"}),
        ("edit_memory", {"path": "frost.md", "old_text": "1:1", "new_text": "1:2"}),
        "Two notes.",
    ]
    assert (
        cli.run("compile", book).stdout.endswith("check_memory finds 0 problems.\n")
        and "Write in French." in model.told()
    )
    notes = {(note["book"], note["path"]): note["content"] for note in api.get("/api/recall")["notes"]}
    assert notes == {
        (book, "people/Ida.md"): "Mine.\nSaw the [[frost]].",
        (book, "frost.md"): "“The frost came” [@1:2]",
    }
