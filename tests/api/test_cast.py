"""The cast of a book, at each door, and what it may know under the spoiler guard."""

import pytest

FERRY = [
    ("渡口", ["渡口有个艄公，姓柳，名青，字子安，撑了十年的船。", "柳青道：“上船罢。”", "客人见柳青和气，便上了船。"]),
    ("哑婆", ["子安问道：“你是谁？”哑婆笑道：“过路的。”", "众人见哑婆可怜。哑婆道：“多谢。”", "卖茶的便是阿桂。"]),
    ("真名", ["原来哑婆，本名沈秋娘，是柳青的姑母。", "沈秋娘道：“我找了你十年。”子安见沈秋娘落泪，也哭了。"]),
]
MILL = [
    ("The Mill", ["It rained.", "Tobias Finch, the miller, shut his gate. “Go home,” said Tobias."]),
    ("The Pedlar", ["“Good day,” said Wren. Tobias nodded.", "“And to you,” said Mrs. Finch. Wren smiled."]),
    ("The Hat", ["It was Lady Corvane, alias Wren, who paid.", "“Keep it,” said Lady Corvane."]),
]


@pytest.fixture(scope="module")
def api(shared_api):
    for title, chapters, language in (("Ferry", FERRY, "zh"), ("Mill", MILL, "en")):
        shared_api.add(chapters, title=title, language=language)
        shared_api.add(chapters[:2], title=f"Cut {title}", language=language)
    return shared_api


def test_a_person_has_names_with_their_refs_a_count_and_an_introduction(api):
    assert api.get("/api/books/ferry/cast")["people"][1] == {
        "name": "柳青",
        "names": ["子安"],
        "name_refs": ["1:1"],
        "count": 6,
        "first": "1:1",
        "intro": {"ref": "1:1", "text": "渡口有个艄公，姓柳，名青，字子安，撑了十年的船。"},
    }


def test_a_list_that_is_cut_says_so(api):
    cut, whole = api.get("/api/books/mill/cast", limit=1), api.get("/api/books/mill/cast")
    assert cut["people"] == whole["people"][:1] and cut["more"] and "more" not in whole


@pytest.mark.parametrize(
    ("book", "q", "names"),
    [("ferry", "子安", ["柳青"]), ("ferry", "阿桂", ["阿桂"]), ("mill", '"tobias finch"', ["Tobias"])],
)
def test_any_name_of_anyone_says_who_it_is(api, book, q, names):
    assert [person["name"] for person in api.get(f"/api/books/{book}/cast", q=q)["people"]] == names


@pytest.mark.parametrize("book", ["ferry", "mill"])
@pytest.mark.parametrize("q", ["Zed", "赵无", "众人", "rained", ".", "😀", "Mr.", "a*b", "柳 青 的"])
def test_what_is_no_name_finds_nobody_and_gets_a_hint(api, book, q):
    reply = api.get(f"/api/books/{book}/cast", q=q)
    assert reply["people"] == [] and "search" in reply["hint"]


def test_several_names_at_once_are_refused(api):
    assert "one name" in api.problem(400, "GET", "/api/books/mill/cast?q=Wren|Tobias")["detail"]


@pytest.mark.parametrize(("book", "mask", "secret"), [("ferry", "哑婆", "沈秋娘"), ("mill", "Wren", "Lady Corvane")])
def test_the_spoiler_guard_gives_the_cast_of_the_book_cut_off_there(api, book, mask, secret):
    for path, parameters in (("cast", {}), ("cast", {"q": mask}), ("trace", {"q": mask}), ("cast", {"q": secret})):
        whole = api.get(f"/api/books/{book}/{path}", **parameters)
        guarded = api.get(f"/api/books/{book}/{path}", **parameters, to_chapter=2)
        assert mask in str(whole) and secret in str(whole) and secret not in str(guarded)
        assert guarded | {"book": f"cut-{book}"} == api.get(f"/api/books/cut-{book}/{path}", **parameters)


def test_trace_names_what_else_its_subject_is_called_even_before_from_chapter(api):
    trace = "/api/books/ferry/trace"
    assert api.get(trace, q="子安", from_chapter=2)["other_names"] == [{"term": "子安", "names": ["柳青"]}]
    assert "other_names" not in api.get(trace, q="子安|柳青") and "other_names" not in api.get(trace, q="渡口")


def test_the_person_whom_a_story_follows_is_found_though_others_seldom_meet_her(api):
    deeds = ["阮秋娘道：“走罢。”", "阮秋娘想了半日。", "阮秋娘的船开了。"] * 20
    api.add([("一", [*deeds, "众人见阮秋娘来了。"])], title="Followed", language="zh")
    assert [person["name"] for person in api.get("/api/books/followed/cast")["people"]] == ["阮秋娘"]
