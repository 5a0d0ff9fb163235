"""What leaves for the model, and models as they really are."""

import json

import pytest

from tests.support.api import Api

PRIVATE = ("Ida Moss", "张伟", "13812345678", "ida@example.org")
HANDBOOK = [
    ("Staff", ["Ida Moss keeps the keys. Ring 13812345678, or write to ida@example.org.", "张伟 mends the press."])
]


@pytest.fixture
def model(model, cli):
    cli.settings |= model.settings
    return model


def test_masked_details_never_leave_and_are_back_in_calls_answers_and_digests(api, model, cli):
    api.note(book := api.add(HANDBOOK), "张伟.md", "He knows Ida Moss.")
    cli.settings["mask_words"] = "ida moss，张伟"
    model.script += [
        ("search", json.dumps({"q": '"<HIDDEN_1>"'})),
        ("search", {"q": "<HIDDEN_2>"}),
        "“Ring <NUMBER_3>, or write to <EMAIL_4>” [@1:1].",
        "<HIDDEN_1> keeps the keys.",
    ]
    result = cli.run("ask", "How do I reach Ida Moss?", "--book", book)
    assert result.stdout == "“Ring 13812345678, or write to ida@example.org” [@1:1].\n"
    assert "<HIDDEN_2> mends the press" in model.told()
    cli.run("digest", book)
    assert api.get(f"/api/books/{book}/toc")["chapters"][0]["digest"]["summary"] == "Ida Moss keeps the keys."
    sent = json.dumps(model.requests, ensure_ascii=False)
    assert [each for each in PRIVATE if each in sent or json.dumps(each)[1:-1] in sent] == []


def test_what_is_embedded_is_masked_too(open_library, model, cli, tmp_path):
    settings = {"embedding_model": "vectors", "mask": True}
    api = Api(open_library(**model.settings | settings), tmp_path)
    cli.settings |= settings
    api.note(book := api.add(HANDBOOK), "a.md", "Ring 13812345678.")
    cli.run("embed", book)
    api.get("/api/passages", q="who has 13812345678?")
    api.get("/api/recall", q="pears")
    assert len(model.requests) >= 3 and "13812345678" not in str(model.requests) and "Ida Moss" in str(model.requests)


@pytest.mark.parametrize(
    "paragraph", ["The rain fell on the pears all night. " * 40, "雨下了一整夜，梨子都落了。" * 60]
)
def test_a_context_that_is_silently_cut_is_noticed_and_the_remedy_works(api, model, cli, paragraph):
    book = api.add([("Rain", [f"{n}. {paragraph}" for n in range(15)])])
    model.script.append("It rains.")
    model.counted_tokens = lambda asked: min(len(str(asked["messages"]).encode()) // 4, 4096)
    assert "OLLAMA_CONTEXT_LENGTH" in cli.run("digest", book, status=2).stderr
    assert "digest" not in api.get(f"/api/books/{book}/toc")["chapters"][0]
    cli.settings["model_context"] = 4096
    assert cli.run("digest", book).stdout == "1 chapter digested.\n"


@pytest.mark.parametrize("refusal", [400, "✂", "Wasps come and ✂"])
def test_a_chapter_that_a_filter_refuses_is_passed_over(api, model, cli, refusal):
    book = api.add()
    model.script.append(lambda asked: refusal if "Wasps" in str(asked) else "Pears.")
    for done in (2, 0):
        result = cli.run("digest", book, status=1)
        assert result.stdout.startswith(f"{done} chapters digested. 1 failed") and "Chapter 2" in result.stderr
    assert ["digest" in each for each in api.get(f"/api/books/{book}/toc")["chapters"]] == [True, False, True]


@pytest.mark.parametrize("opening", ["", "<think>"])
def test_reasoning_is_no_part_of_a_summary(api, model, cli, opening):
    book = api.add()
    model.script += [
        f"{opening}Keywords: let me see.</think>\n\nPears ripen.\nKeywords: pears",
        f"{opening}Hm.</think>",
    ]
    cli.run("digest", book, status=1)
    first, second, _ = api.get(f"/api/books/{book}/toc")["chapters"]
    assert (first["digest"]["summary"], first["digest"]["keywords"]) == ("Pears ripen.", ["pears"])
    assert "digest" not in second


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_count_that_is_just_a_context_s_size_is_put_to_the_test(api, model, cli, is_cut):
    book = api.add([("Rain", ["The rain fell on the pears all night. " * 400])])
    model.script.append("It rains.")
    model.counted_tokens = lambda asked: 4096 if is_cut or len(model.requests) == 1 else 4100
    assert ("OLLAMA_CONTEXT_LENGTH" in cli.run("digest", book, status=2 * is_cut).stderr) == is_cut
