"""Correcting a stored book, its reading position, and dropping a conversation."""

import gzip
import json

import pytest

from booksapi.storage.folder.digests import Digest
from tests.support.api import Api
from tests.support.callers import TOKENS, bearer
from tests.support.epubs import ORCHARD, story
from tests.support.exports import claude

BOOK = "the-orchard"
URL = f"/api/books/{BOOK}"
FILED = (
    '<dc:creator>Ida</dc:creator><dc:subject>Fruit</dc:subject><meta name="calibre:series" content="Farms"/>'
    '<meta name="calibre:series_index" content="2"/>'
)
CORRECTED = {
    "title": "梨园",
    "authors": ["Wu, Lao", "Ida"],
    "language": "en-GB",
    "series": "Seasons",
    "series_index": 1.5,
    "tags": ["work", "Pears, ripe"],
    "private": True,
    "position": "2:1",
}
LONGER = [*ORCHARD, ("Winter", ["The trees slept."])]
CHATS = [claude(name, [("user", f"Of {name}."), ("assistant", "Noted.")]) for name in ("apples", "zebras", "cherries")]


def details(api, names=CORRECTED):
    book = api.get(URL)
    return {name: book[name] for name in names if name in book}


def test_corrections_need_no_source_and_outlast_updates_restores_and_rebuilds(api, cli):
    api.add(metadata=FILED)
    added = api.get(URL)["added"]
    api.send("PATCH", URL, title="A first try")
    api.add(LONGER, metadata=FILED)
    for source in cli.library.glob("books/*/source-*"):
        source.unlink()
    assert api.send("PATCH", URL, **CORRECTED).items() >= CORRECTED.items()
    assert api.add([*LONGER, ("Thaw", ["Buds."])], metadata=FILED) == BOOK and details(api) == CORRECTED
    cli.run("restore", BOOK)
    assert details(api) == CORRECTED
    cli.run("rebuild", "--force")
    assert details(api) == CORRECTED and api.get("/api/books")["books"][0].items() >= CORRECTED.items()
    assert details(api, ["added", "source_name"]) == {"added": added, "source_name": "book.epub"}


def test_what_the_file_says_can_be_taken_away_for_good(api):
    api.add(metadata=FILED)
    assert api.send("PATCH", URL, series="Fields")["series_index"] == 2
    api.send("PATCH", URL, position="1:1")
    api.send("PATCH", URL, authors=[], series="", tags=[], position="")
    api.add(LONGER, metadata=FILED)
    assert details(api) == {"title": "The Orchard", "authors": [], "language": "en"}
    assert (
        api.send("PATCH", URL, tags="a, b,A", author="Wu, Lao").items()
        >= {"tags": ["a", "b"], "authors": ["Wu, Lao"]}.items()
    )


def test_only_a_change_of_language_indexes_the_text_again(api):
    api.add([("Un", ["Les chevaux mangeaient."])])
    key = api.rows_key(BOOK)
    api.send("PATCH", URL, title="Le Verger", position="1:1", tags=["x"], private=True)
    assert api.rows_key(BOOK) == key and api.refs(BOOK, "cheval") == []
    api.send("PATCH", URL, language="French")
    assert api.rows_key(BOOK) != key and api.refs(BOOK, "cheval") == api.refs(None, "cheval") == ["1:1"]


@pytest.mark.parametrize(
    ("wrong", "status", "code"),
    [
        ({"language": "12"}, 400, "bad_language"),
        ({"position": "the end"}, 400, "bad_ref"),
        ({"position": "2:9"}, 404, "ref_not_found"),
        ({"series_index": 2}, 400, "missing_parameter"),
        ({"series": "A", "series_index": "nan"}, 400, "bad_parameter"),
        ({"title": " \n"}, 400, "bad_parameter"),
    ],
)
def test_a_wrong_correction_changes_nothing(api, wrong, status, code):
    api.add()
    before = api.get(URL)
    assert api.problem(status, "PATCH", URL, json={"tags": ["x"]} | wrong)["code"] == code
    assert api.get(URL) == before


def test_a_private_book_stays_so_when_it_is_mended_or_comes_back(open_library, tmp_path):
    library = open_library(**TOKENS)
    owner, agent = (Api(library, tmp_path, bearer(key)) for key in TOKENS.values())
    owner.send("PATCH", f"/api/books/{owner.add()}", private=True)
    library.shelf.record_file(BOOK).write_text("{")
    assert "corrections" in owner.import_file("a.epub", story(), replace=BOOK).warnings[0]
    assert agent.book_ids() == []
    owner.send("DELETE", URL)
    assert owner.add() == BOOK and agent.book_ids() == []
    owner.send("PATCH", URL, private=False)
    assert agent.book_ids() == [BOOK]


def test_the_position_is_a_spoiler_guard_that_get_book_tells_of(api):
    api.add()
    assert api.problem(400, "GET", f"{URL}/search?q=the&to_chapter=position")["code"] == "no_position"
    assert "reading" not in api.get(URL)
    api.send("PATCH", URL, position="2:1")
    api.note(BOOK, "late.md", "The press [@3:1]")
    assert "chapter 2 of 3" in api.get(URL)["reading"] and api.get(URL, to_chapter="position")["notes"] == []
    assert api.refs(BOOK, "frost|plums|press", to_chapter="position") == ["1:2", "2:1"]
    assert api.refs(BOOK, "frost|plums|press", from_chapter="position") == ["2:1", "3:1"]
    assert api.get(f"{URL}/chapters/position")["chapter"] == 2


def test_the_position_follows_its_paragraph_or_else_the_one_before(api):
    api.send("PATCH", f"/api/books/{api.add()}", position="2:1")
    api.add([("Preface", ["A word first."]), *ORCHARD])
    assert api.get(URL)["position"] == "3:1"
    api.import_file("a.epub", story([ORCHARD[0], ORCHARD[2]]), replace=BOOK)
    assert api.get(URL)["position"] == "1:2"


def files_saying(word, folder):
    contents = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return [
        path for path, data in contents.items() if word in (gzip.decompress(data) if path.suffix == ".gz" else data)
    ]


def test_a_dropped_conversation_is_gone_for_good_and_moves_no_ref(api, cli):
    chats = [chat | {"uuid": f"id-{number}"} for number, chat in enumerate(CHATS)]
    archive = api.import_file("a.json", json.dumps(chats)).book.id
    api.note(archive, "a.md", "[@2:1] and [@3:1]")
    with api.library.view() as view:
        book = view.book(archive)
        for number, summary in [(1, "apples"), (2, "zebras")]:
            view.digests(book).add(
                Digest(chapter_hash=book.chapter(number).hash, model="m", summary=summary, keywords=[])
            )
    assert "zebras" in cli.run("drop", archive, 2, "--dry-run").stdout and api.refs(archive, "zebras") == ["2:1"]
    assert "a.md" in cli.run("drop", archive, 2).stderr
    assert api.get(f"/api/books/{archive}/memory/a.md")["content"].startswith("[@2:1 gone")
    assert api.get(f"/api/books/{archive}/toc")["chapters"][0]["digest"]["summary"] == "apples"
    later = json.dumps([chats[0], claude("zebras", [("user", "More zebras.")]) | {"uuid": "id-1"}, chats[2]])

    def check_is_gone():
        assert files_saying(b"zebra", cli.library / "books") == []
        assert api.search(None, "zebras")["total"] == 0 and api.refs(archive, "cherries", speaker="user") == ["3:1"]
        assert api.chapters(archive)[1] == ("(dropped)", [])
        assert api.search(archive, "noted", chapter=2, speaker="assistant")["total"] == 0

    check_is_gone()
    api.import_file("b.json", later)
    check_is_gone()
    api.import_file("b.json", later, replace=archive)
    check_is_gone()
    cli.run("remove", archive)
    api.import_file("b.json", later)
    check_is_gone()


def test_a_drop_that_cannot_be_for_good_is_refused(api, cli):
    archive = api.import_file("a.json", json.dumps(CHATS)).book.id
    api.import_file("b.json", json.dumps(CHATS[:2]), replace=archive)
    url = f"/api/books/{archive}/chapters"
    assert api.problem(409, "DELETE", f"{url}/1")["code"] == "kept_in_an_edition"
    cli.run("prune", archive)
    assert api.send("DELETE", f"{url}/1")["title"] == "apples" and api.send("DELETE", f"{url}/1")["warnings"]
    assert "remove the archive" in api.problem(422, "DELETE", f"{url}/2")["hint"]
    assert api.problem(404, "DELETE", f"{url}/3")["code"] == "chapter_not_found"
    assert api.problem(400, "DELETE", f"/api/books/{api.add()}/chapters/1")["code"] == "not_an_archive"


def test_a_note_from_before_a_drop_can_be_restored(api):
    archive = api.import_file("a.json", json.dumps(CHATS)).book.id
    before = api.note(archive, "a.md", "[@2:1] and [@3:1]")["revision"]
    api.send("DELETE", f"/api/books/{archive}/chapters/2")
    (warning,) = api.send("PATCH", f"/api/books/{archive}/memory/a.md", restore=before)["warnings"]
    assert warning.startswith("[@2:1] does not exist")
