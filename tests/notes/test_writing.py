import signal
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest

from tests.support.api import Api
from tests.support.epubs import write
from tests.support.processes import eventually

NOTE = "---\ntitle: 看园的人\naliases: [老吴]\n---\n他在果园里住了四十年，每一棵梨树都是他亲手种下的。\n"


def test_the_three_modes(notes, api):
    first = notes.write("人物/a.txt", "one\r\n")
    assert first["created"] and notes.write("人物/a.txt", "one\r\n")["revision"] == first["revision"]
    exists = api.problem(409, "PUT", f"{notes.url}/人物/a.txt", json={"content": "two"})
    assert exists["code"] == "note_exists" and "append" in exists["hint"] and "replace" in exists["hint"]
    notes.write("人物/a.txt", "two", if_revision=first["revision"])
    stale = api.problem(409, "PUT", f"{notes.url}/人物/a.txt", json={"content": "x", "if_revision": first["revision"]})
    assert stale["code"] == "revision_conflict"
    notes.write("人物/a.txt", "three", mode="append")
    notes.write("b.md", "new", mode="append")
    assert (notes.folder / "人物/a.txt").read_bytes() == b"two\nthree" and notes.text("b.md") == "new"


@pytest.mark.parametrize(
    "path",
    [
        "../x.md",
        "a/../../x.md",
        "/x.md",
        "a//x.md",
        "..\\x.md",
        ".git/x",
        "nul.md",
        "a:b.md",
        "a.",
        "a\0",
        "长" * 90,
        "A.md",
        "a.md/b",
        "link/x.md",
        "a.png",
    ],
)
def test_an_unsafe_path_is_refused(shared_notes, tmp_path, path):
    notes = shared_notes
    notes.write("a.md", "here")
    (notes.folder / "link").symlink_to(tmp_path)
    body = {"action": "write_memory", "book": notes.book, "path": path, "content": "x"}
    assert notes.api.problem(400, "POST", "/api/books_api", json=body)["code"] == "bad_path"
    assert not list(tmp_path.rglob("x.md"))


def test_a_note_over_the_limit_is_refused_and_a_long_one_is_read_in_parts(notes, api):
    assert api.problem(413, "PUT", f"{notes.url}/a.md", json={"content": "长" * 700_000})["code"] == "note_too_large"
    notes.write("a.md", "梨" * 25_000)
    assert "".join(api.every("content", f"{notes.url}/a.md")) == "梨" * 25_000 and len(notes.text("a.md")) == 10_000


def test_every_revision_can_be_read_and_a_deleted_note_restored(notes, api):
    notes.write("a.md", "first")
    (notes.folder / "a.md").write_text("by hand")
    notes.write("a.md", "third", mode="replace")
    notes.edit("a.md", new_path="b/c.md")
    deleted = api.send("DELETE", f"{notes.url}/b/c.md")
    changes = notes.history("b/c.md")
    assert [change["action"] for change in changes] == ["delete", "move", "replace", "edit_by_hand", "create"]
    assert [notes.text("b/c.md", revision=change["revision"]) for change in changes[2:]] == [
        "third",
        "by hand",
        "first",
    ]
    assert deleted["revision"] in api.problem(404, "GET", f"{notes.url}/b/c.md")["hint"]
    notes.edit("b/c.md", restore=deleted["revision"])
    assert notes.text("b/c.md") == "third"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"set": {"status": "refuted"}}, "status:   hypothesis", "status: refuted"),
        ({"set": {"tags": ["梨"]}}, "tags:\n    - a\n    - b", "tags:\n- 梨"),
        ({"set": {"status": None}}, "status:   hypothesis  # for now\n", ""),
        ({"set": {"due": "2027-01-05"}}, "'007'\n", "'007'\ndue: 2027-01-05\n"),
        ({"old_text": "Ida\nsaw", "new_text": "Ona\nsaw"}, "Ida", "Ona"),
        ({"section": "clues", "content": "Frost."}, "saw it.\n", "saw it.\nFrost.\n"),
        ({"section": "Doubts", "content": "None."}, "Later.\n", "Later.\n\n## Doubts\nNone.\n"),
    ],
)
def test_an_edit_leaves_the_rest_as_typed(shared_notes, newline, changes, old, new):
    notes = shared_notes
    typed = "---\n# mine\nstatus:   hypothesis  # for now\ntags:\n    - a\n    - b\n# also mine\nid: '007'\n---\n"
    typed += "## Clues\nIda\nsaw it.\n\n## End\nLater.\n"
    notes.write("a.md", typed.replace("\n", newline))
    notes.edit("a.md", **changes)
    assert notes.text("a.md") == typed.replace(old, new).replace("\n", newline)


@pytest.mark.parametrize("fence", ["```", "~~~~"])
def test_a_new_section_does_not_fall_into_code_that_was_left_open(notes, fence):
    notes.write("a.md", f"{fence}\nx = 1")
    for line in ("One.", "Two."):
        notes.edit("a.md", section="Clues", content=line)
    assert notes.text("a.md") == f"{fence}\nx = 1\n{fence}\n\n## Clues\nOne.\nTwo.\n"


def test_an_edit_that_does_not_fit_changes_nothing(notes, api):
    notes.write("a.md", "---\na: [1\n---\npear pear")
    notes.write("b.md", "taken")
    for changes, status in [
        ({"old_text": "pear", "new_text": ""}, 409),
        ({"set": {"a": 1}}, 400),
        ({"old_text": "a:", "new_text": "", "new_path": "b.md"}, 409),
        ({}, 400),
    ]:
        api.problem(status, "PATCH", f"{notes.url}/a.md", json=changes)
    assert len(notes.history("a.md")) == 1 and ("a.md", "bad_front_matter") in notes.problems()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("café.md", NOTE.encode("utf-8-sig")),
        ("café.md", NOTE.replace("\n", "\r\n").encode()),
        ("café.md", NOTE.encode("gbk")),
        ("café.md", NOTE.encode("utf-16")),
        (unicodedata.normalize("NFD", "café.md"), NOTE.encode()),
    ],
    ids=["bom", "crlf", "gbk", "utf-16", "decomposed name"],
)
def test_a_note_reads_the_same_however_an_editor_saved_it(shared_notes, name, data):
    notes = shared_notes
    write(notes.folder / name, data)
    write(notes.folder / "broken.md", b"\0\1\2" * 99)
    assert [(note["path"], note["title"]) for note in notes.api.get(notes.url)["notes"]] == [("café.md", "看园的人")]
    assert notes.text("café.md").replace("\r\n", "\n") == NOTE and notes.recalled("老吴") == ["café.md"]
    notes.write("café.md", "又及。", mode="append")
    assert (notes.folder / name).read_text("utf-8") == NOTE + "又及。" and (
        "broken.md",
        "unreadable",
    ) in notes.problems()


def test_writers_in_several_processes_lose_nothing(product, notes):
    product.serve()
    url = notes.url
    revision = product.call("PUT", f"{url}/race.md", {"content": "start"})[1]["revision"]
    with ThreadPoolExecutor(16) as pool:
        list(
            pool.map(lambda n: product.call("PUT", f"{url}/log.md", {"content": str(n), "mode": "append"}), range(100))
        )
        raced = pool.map(
            lambda n: product.call("PUT", f"{url}/race.md", {"content": str(n), "if_revision": revision})[0], range(16)
        )
        assert sorted(raced) == [200] + [409] * 15
    assert sorted(map(int, product.get(f"{url}/log.md")["content"].split())) == list(range(100))


@pytest.mark.slow
def test_every_acknowledged_write_outlasts_a_killed_server(product, open_library, tmp_path):
    product.serve()
    acknowledged = []

    def keep_writing(writer):
        with suppress(OSError, HTTPException):
            for n in range(10_000):
                body = {"content": f"{writer}-{n}", "mode": "append"}
                if product.call("PUT", f"/api/books/_personal/memory/{n % 3}.md", body)[0] < 300:
                    acknowledged.append(body["content"])

    writers = [threading.Thread(target=keep_writing, args=[writer]) for writer in range(8)]
    for writer in writers:
        writer.start()
    eventually(lambda: len(acknowledged) > 100)
    product.stop(signal.SIGKILL)
    for writer in writers:
        writer.join()
    after_restart = Api(open_library(), tmp_path).every("notes", "/api/recall", book="_personal")
    kept = [line for note in after_restart for line in note["content"].split()]
    assert set(acknowledged) <= set(kept) and len(kept) == len(set(kept))
