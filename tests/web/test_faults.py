"""Each fault ends with nothing lost and no repair by hand."""

import http.client
import os
import resource
import shutil
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from booksapi.errors import Unavailable
from tests.support.api import Api
from tests.support.epubs import ORCHARD, story, story_files, write, zipped
from tests.support.processes import children, eventually

LONGER = [*ORCHARD, ("Winter", ["The frost came back."])]
NOTE = "/api/books/the-orchard/memory/a.md"
# Runs the command, and sends itself a signal just before one of its steps.
INTERRUPTED = """
import importlib, os, sys
from booksapi.cli import main
module, name, number = importlib.import_module(sys.argv.pop(1)), sys.argv.pop(1), int(sys.argv.pop(1))
setattr(module, name, lambda *_: os.kill(os.getpid(), number))
main()
"""


@pytest.fixture
def book(tmp_path):
    return write(tmp_path / "a.epub", story())


def answers(product):
    return (
        product.call("GET", "/api/books")[0] == 200 and product.call("GET", "/api/search?q=frost")[1].get("total") == 1
    )


@pytest.mark.parametrize(
    ("module", "step", "how", "is_committed"),
    [
        ("library.ingest.importer", "read_book", signal.SIGKILL, False),
        ("library.ingest.importer", "text_fields", signal.SIGINT, False),
        ("storage.folder.shelf", "write_whole", signal.SIGKILL, False),
        ("storage.postgres.book_rows", "delete_book", signal.SIGKILL, True),
        ("storage.postgres.book_rows", "_paragraph_rows", signal.SIGKILL, True),
        ("storage.postgres.book_rows", "_paragraph_rows", signal.SIGINT, True),
        ("storage.postgres.book_rows", "settle_index", signal.SIGKILL, True),
    ],
)
def test_an_importer_that_is_killed_at_any_stage(api, product, book, module, step, how, is_committed):
    api.add()
    write(book, story(LONGER))
    killed = product.spawn(
        f"booksapi.{module}", step, int(how), "import", book, command=[sys.executable, "-c", INTERRUPTED]
    )
    assert killed.wait(60) != 0 and api.chapters("the-orchard") in (ORCHARD, LONGER)
    api.library.synchronise()
    assert api.chapters("the-orchard") == (LONGER if is_committed else ORCHARD)
    assert api.add(LONGER) and api.chapters("the-orchard") == LONGER
    assert not list(api.library.shelf.root.glob("books/.staging/*"))


def test_a_worker_postgresql_and_the_server_are_killed_in_turn(alone, book):
    alone.serve(book).call("PUT", NOTE, {"content": "Kept."})
    for worker in children(alone.server.pid):
        os.kill(worker, signal.SIGKILL)
    assert eventually(lambda: answers(alone))
    postgres = alone.postgres_pid()
    for process in [postgres, *children(postgres)]:
        os.kill(process, signal.SIGKILL)
    assert eventually(lambda: answers(alone)) and alone.postgres_pid() != postgres
    alone.stop(signal.SIGKILL)
    assert answers(alone.serve()) and alone.get(NOTE)["content"] == "Kept."


def test_while_the_database_is_away_callers_get_a_503_and_then_service_resumes(product, book, postgres, database_url):
    product.serve(book)
    name = psycopg.conninfo.conninfo_to_dict(database_url)["dbname"]
    with psycopg.connect(postgres.conninfo, autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        for url in ("/api/books", "/healthz"):
            status, problem, headers = product.call("GET", url)
            assert (status, problem["code"], headers["Retry-After"]) == (503, "database_unavailable", "2")
        admin.execute(f"CREATE DATABASE {name}")
    assert eventually(lambda: answers(product))


def test_a_volume_that_goes_missing_empties_nothing(product, book, tmp_path):
    product.serve(book).library.rename(tmp_path / "unmounted")
    product.library.mkdir()
    assert (
        product.call("GET", "/healthz")[1]["code"]
        == product.call("PUT", NOTE, {"content": "x"})[1]["code"]
        == "library_missing"
    )
    assert "mount it" in product.run("import", book, status=2).stderr and answers(product)
    (tmp_path / "unmounted").replace(product.library)
    assert product.call("PUT", NOTE, {"content": "x"})[0] == 201


def test_a_volume_that_goes_in_the_middle_of_a_look_removes_no_book(api, monkeypatch):
    book, shelf = api.add(), api.library.shelf

    def unmount():
        shutil.rmtree(shelf.root, ignore_errors=True)
        return {}

    monkeypatch.setattr(shelf, "records", unmount)
    with pytest.raises(Unavailable):
        api.library.synchronise()
    assert api.chapters(book) == ORCHARD


def test_a_library_folder_that_has_moved(alone, book, tmp_path):
    alone.imports(book)
    alone.library = alone.library.rename(tmp_path / "moved")
    assert "1:2" in alone.run("search", "frost").stdout


def test_a_disk_that_fills_during_a_write(api, book):
    """A limit on the size of files makes the kernel fail a write halfway, as a full disk does."""
    api.note(api.add(), "a.md", "Kept.")
    write(book, story([*LONGER, ("Big", [os.urandom(2000).hex() for _ in range(50)])]))
    data, limits = book.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        refusals = [
            api.call("PUT", NOTE, json={"content": "x" * 99_999, "mode": "replace"}),
            api.call("POST", "/api/books?filename=a.epub", data=data),
        ]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(each.status_code, "free space" in each.json["hint"]) for each in refusals] == [(503, True)] * 2
    assert api.get(NOTE)["content"] == "Kept." and api.chapters("the-orchard") == ORCHARD
    assert (
        not list(api.library.shelf.root.rglob(".unfinished*")) and api.import_file("a.epub", data).status == "updated"
    )


def test_a_read_only_folder_is_still_read(open_library, tmp_path_factory):
    root = Path("/tmp", f"booksapi-read-only-{os.getpid()}")
    api = Api(open_library(library=root), tmp_path_factory.mktemp("read-only"))
    api.note(api.add(), "a.md", "Kept.")
    api.library.look_at_inbox()  # which opens the connections that another user could not
    folders = [root, *(path for path in root.rglob("*") if path.is_dir())]
    is_root = os.geteuid() == 0
    try:
        for folder in folders:
            folder.chmod(0o555)
        os.seteuid(65534 if is_root else os.geteuid())  # permissions do not bind root
        api.library.look_at_inbox()
        assert api.problem(503, "PUT", NOTE, json={"content": "x", "mode": "append"})["code"] == "file_error"
        assert api.problem(503, "DELETE", "/api/books/the-orchard")["code"] == "file_error"
        assert api.get(NOTE)["content"] == "Kept." and api.search("the-orchard", "frost")["total"] == 1
    finally:
        os.seteuid(0 if is_root else os.geteuid())
        for folder in folders:
            folder.chmod(0o755)
        shutil.rmtree(root)


def test_two_imports_of_one_book_at_once(product, book):
    with ThreadPoolExecutor(3) as pool:
        results = [each for (each,) in pool.map(product.imports, [book] * 3)]
    assert sorted((each["status"], each["book"]["id"]) for each in results) == [
        (status, "the-orchard") for status in ("imported", "unchanged", "unchanged")
    ]


def test_a_book_that_is_replaced_during_searches(product, book):
    product.serve(book)
    done, seen = threading.Event(), set()

    def keep_searching(scope):
        while not done.is_set():
            reply = product.get("/api/search", q="frost", **scope)
            seen.add((reply["total"], tuple(hit["ref"] for hit in sorted(reply["hits"], key=lambda hit: hit["ref"]))))

    with ThreadPoolExecutor(4) as pool:
        searchers = [pool.submit(keep_searching, scope) for scope in [{"book": "the-orchard"}, {}] * 2]
        try:
            for chapters, total in [(LONGER, 2), (ORCHARD, 1)] * 5:
                assert product.call("POST", "/api/books?filename=a.epub&replace=the-orchard", story(chapters))[0] == 200
                assert product.search("the-orchard", "frost")["total"] == total
        finally:
            done.set()
    assert [each.result() for each in searchers] and seen == {(1, ("1:2",)), (2, ("1:2", "4:1"))}


def test_slow_and_idle_clients_starve_nobody(product, book):
    product.settings["workers"] = 1
    product.serve(book)
    post = "POST /api/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\nq=fro"
    openings = ["", "GET /api/bo", post.format(7), post.format(900_000), "GET /api/books HTTP/1.0\r\n\r\n"]
    with ExitStack() as stack:
        wires = [stack.enter_context(socket.create_connection(("127.0.0.1", product.port), 15)) for _ in range(200)]
        for wire, opening in zip(wires, openings * 40, strict=True):
            wire.sendall(opening.encode())
        impatient = http.client.HTTPConnection("127.0.0.1", product.port, timeout=4)
        for _ in range(2):
            impatient.request("GET", "/api/search?q=frost")
            assert b"Tuesday" in impatient.getresponse().read()
        wires[2].sendall(b"st")
        assert b"Tuesday" in wires[2].recv(9999) + wires[2].recv(9999)


@pytest.mark.parametrize(
    ("url", "size", "code"),
    [("/api/books?filename=a.epub", 2**30 + 1, "file_too_large"), (NOTE, 10**8, "body_too_large")],
)
def test_an_oversized_body_is_refused_before_it_is_sent(product, book, url, size, code):
    connection = http.client.HTTPConnection("127.0.0.1", product.serve(book).port, timeout=10)
    connection.request("POST", url, headers={"Content-Length": str(size)})
    response = connection.getresponse()
    assert response.status == 413 and code.encode() in response.read()


def with_page(page):
    return zipped(story_files() | {"book/1.xhtml": page})


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.txt", lambda: "It rained. " * 9_200_000, "100,000,000 characters"),
        ("a.epub", lambda: zipped(dict.fromkeys(map(str, range(200_001)), "")), "200,000 entries"),
        ("a.epub", lambda: with_page(" " * 300_000_000), "zip bomb"),
        ("a.epub", lambda: with_page("<div>" * 1_000_000), "nested"),
        (
            "a.epub",
            lambda: with_page(f'<!DOCTYPE p [<!ENTITY a "{"a" * 50_000}">]><p>{"&a;" * 100_000}</p>'),
            "entities",
        ),
    ],
)
def test_a_file_over_a_limit_is_refused_under_a_cap_on_memory(product, tmp_path, name, make, words):
    path = write(tmp_path / name, make())
    cap = ((900 if name == "a.txt" else 400) << 20,) * 2
    result = product.run("import", path, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, cap))
    path.unlink()
    assert words in result.stderr
