"""What the pages hold, as far as it shows without a browser."""

import json
import re

import jinja2
import pytest
from jinja2 import nodes

from booksapi.web.pages import asking, faults
from booksapi.web.pages.layout import HERE
from tests.support.api import Api
from tests.support.callers import TOKENS, bearer
from tests.support.epubs import story_files, zipped


def test_an_empty_library_says_what_to_do_and_a_cover_is_served(api):
    assert "Add one above" in api.call("GET", "/").text
    files = story_files() | {"book/c.png": b"\x89PNG..."}
    files["book/package.opf"] = files["book/package.opf"].replace(
        "</manifest>", '<item id="c" href="c.png" properties="cover-image"/></manifest>'
    )
    api.import_file("a.epub", zipped(files))
    assert (
        api.call("GET", re.search(r'class="cover" src="([^"]+)', api.call("GET", "/").text)[1]).mimetype == "image/png"
    )


def phrases_of_the_pages():
    """Yield each text that a template or a module gives to `say`."""
    for path in (HERE / "templates").iterdir():
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
            waiting = call.args[:1] if getattr(call.node, "name", "") == "say" else []
            for node in waiting:
                if isinstance(node, nodes.CondExpr):
                    waiting += [node.expr1, node.expr2]
                elif isinstance(node, nodes.Const):
                    yield node.value
    for path in HERE.glob("*.py"):
        yield from re.findall(r'\bsay\("(.+?)"', path.read_text("utf-8"))
    yield from asking.WORDS_BY_ACTION.values()
    yield from [*faults.WORDS_BY_CODE.values(), *faults.WORDS_BY_STATUS.values(), faults.OTHER_WORDS]


def test_every_phrase_has_its_chinese_with_the_same_blanks():
    chinese = json.loads((HERE / "zh.json").read_bytes())
    assert sorted(set(phrases_of_the_pages()) - chinese.keys()) == []
    for english, translated in chinese.items():
        assert set(re.findall(r"{\w+}", translated)) >= set(re.findall(r"{\w+}", english)), english


def test_long_contents_can_be_filtered_down_to_chapters_without_their_volumes(api):
    volumes = (f"# Book {book}\n" + "".join(f"## Chapter {n}\nRain.\n" for n in range(1, 81)) for book in (1, 2))
    api.import_file("a.md", "".join(volumes))
    assert api.call("GET", "/book/a").text.count("<summary lang") == 2
    filtered = api.call("GET", "/book/a?q=chapter")
    assert filtered.status_code == 200 and "Book 2 · Chapter 80" in filtered.text


def test_a_form_that_is_sent_twice_does_its_work_once(api):
    book = api.add()
    revision = api.note(book, "a.md", "Frost.")["revision"]
    for url, form in [
        (f"/book/{book}/notes", {"path": "a.md", "revision": revision, "content": "Hail."}),
        (f"/book/{book}/notes", {"path": "b", "revision": "", "content": "Rain."}),
        ("/todos", {"text": "Prune", "due": ""}),
    ]:
        assert [api.call("POST", url, data=form).status_code for _ in range(2)] == [303, 303]
    assert api.get("/api/todos")["total"] == 1


def test_no_form_is_taken_from_another_site_or_from_a_visitor(open_library, tmp_path):
    library = open_library(**TOKENS, public_read=True)
    owner, visitor = Api(library, tmp_path, bearer("owner-key")), Api(library, tmp_path)
    owner.note(book := owner.add(), "a.md", "Frost.")
    rules = [rule for rule in owner.client.application.url_map.iter_rules() if "." in rule.endpoint]
    form = {"path": "a.md", "new_path": "b.md", "text": "Prune", "title": "Mine", "language": "en"}
    for url in (
        rule.rule.replace("<book>", book).replace("<int:chapter>", "1") for rule in rules if "POST" in rule.methods
    ):
        assert owner.call("POST", url, {"Origin": "http://other.example"}, data=form).status_code == 403, url
        is_for_anyone = url.endswith(("sign-out", "no-spoilers", "read-on/1"))
        response = visitor.call("POST", url, data=form)
        if url == "/consent":
            assert response.location.startswith("/sign-in")
        else:
            assert response.status_code == (303 if is_for_anyone else 401), url
    assert "position" not in owner.get(f"/api/books/{book}") and not (library.folder / "no-spoilers").exists()


def test_a_row_keeps_its_empty_cells(api):
    api.import_file("a.md", "# A\n\n| a | b | c |\n|-|-|-|\n| | two | |\n| one | | three |\n")
    rows = re.findall(r"<tr .*?</tr>", api.call("GET", "/book/a/1").text)
    cells = [[re.sub(" ?<a .*", "", cell) for cell in re.findall("<td.*?>(.*?)</td>", row)] for row in rows]
    assert cells[1][:2] == ["", "two"] and cells[2] == ["one", "", "three"]


def test_an_emptied_field_takes_its_detail_away(api):
    url = f"/api/books/{(book := api.add())}"
    api.send("PATCH", url, authors=["Ida"], tags=["fruit"], series="Fen", series_index=2, private=True)
    form = {"title": "The Orchard", "language": "en"}
    api.call("POST", f"/book/{book}/details", data=form | {"series": "Fen"})
    details = api.get(url)
    assert (details["authors"], details["series"]) == ([], "Fen") and not {"tags", "series_index", "private"} & {
        *details
    }
    api.call("POST", f"/book/{book}/details", data=form)
    assert "series" not in api.get(url)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_notes_page_hides_the_names_of_its_lines_but_not_their_like_in_code(api, newline):
    text = "One. ^first\n\n> Two.\n\n^second\n\n```\nx ^2\n^start\n```"
    api.note(book := api.add(), "a.md", text.replace("\n", newline))
    html = api.call("GET", f"/book/{book}/notes/a.md").text
    assert "One.</p>" in html and "^second" not in html and "x ^2\n^start" in html
