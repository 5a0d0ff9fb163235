import random
import signal
import zipfile

import pytest

from benchmarks.measuring import timed_import
from tests.support.epubs import ORCHARD, story, story_files, write
from tests.support.processes import children, eventually, living


def test_one_bad_file_does_not_stop_the_others_and_a_running_server_shows_the_rest(product, tmp_path):
    product.serve()
    paths = [
        write(tmp_path / "bad.epub", story()[:99]),
        tmp_path / "absent.epub",
        write(tmp_path / "good.epub", story()),
    ]
    results = product.imports(*paths, status=1)
    assert [result["status"] for result in results] == ["refused", "refused", "imported"]
    assert "cut off" in results[0]["error"] and product.chapters(results[2]["book"]["id"]) == ORCHARD


def test_options_override_and_a_folder_becomes_one_book(product, tmp_path):
    write(tmp_path / "docs/a.txt", "梨花开了。".encode("gbk"))
    write(tmp_path / "docs/b.md", "# 二\n桃花也开了。".encode("gbk"))
    write(tmp_path / "docs/c.pdf", b"%PDF-1.4")
    (result,) = product.imports(
        tmp_path / "docs", "--as-book", "花事", "--author", "Ida", "--language", "zh-CN", "--encoding", "gbk"
    )
    assert result["book"] == {
        "id": "hua-shi",
        "title": "花事",
        "authors": ["Ida"],
        "language": "zh-CN",
        "chapters": 2,
        "chars": 11,
    }
    assert any("left out" in warning and "c.pdf" in warning for warning in result["warnings"])
    assert "no encoding" in product.run("import", tmp_path / "docs", "--encoding", "rot13", status=2).stderr
    assert product.run("remove", "hua-shi").stdout == "Removed hua-shi.\n"


def test_the_inbox_is_imported_at_the_start_and_while_serving(product):
    write(product.library / "inbox/a.epub", story())
    assert product.serve().get("/api/books")["total"] == 1
    write(product.library / "inbox/later.txt", "Plums.")
    assert eventually(lambda: product.get("/api/search", q="plums")["total"] == 2)


def test_rebuild_gives_the_same_hits_and_refuses_another_library(product, tmp_path):
    product.imports(write(tmp_path / "a.epub", story()))
    before = product.run("search", "frost", "--json").stdout
    assert "1 books" in product.run("rebuild").stdout and product.run("search", "frost", "--json").stdout == before
    assert "--force" in product.run("rebuild", "--library", tmp_path / "other", status=2).stderr
    assert "0 books" in product.run("rebuild", "--force", "--library", tmp_path / "other").stdout


def test_a_port_in_use_and_a_bad_setting_are_named(product):
    assert "--port" in product.run("serve", "--port", product.serve().port, status=2).stderr
    assert "BOOKSAPI_TOKEN=" in product.run("serve", "--host", "0.0.0.0", status=2).stderr
    product.settings["workers"] = "many"
    assert "BOOKSAPI_WORKERS" in product.run("books", status=2).stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_stopping_leaves_no_process_behind(alone, tmp_path, how):
    alone.library = tmp_path / "我的 书架"
    alone.serve(write(tmp_path / "a.epub", story()))
    alone.run("books")  # which must not stop the database that the server uses
    assert alone.search("the-orchard", "frost")["total"] == 1 and f"{alone.base}/api" in alone.log
    started = {*children(alone.server.pid), alone.postgres_pid()}
    assert alone.stop(how) == 0 and "Traceback" not in alone.log
    assert eventually(lambda: started.isdisjoint(living()), 5)


def test_an_illustrated_book_of_500_megabytes_takes_little_memory(product, tmp_path):
    picture = random.Random(1).randbytes(5_000_000)
    with zipfile.ZipFile(tmp_path / "big.epub", "w") as archive:
        for name, content in (story_files() | {f"book/{n}.jpg": picture for n in range(100)}).items():
            archive.writestr(name, content)
    assert timed_import(product, tmp_path / "big.epub")[1] < 300
    product.run("remove", "the-orchard")
    (tmp_path / "big.epub").unlink()


def test_chinese_prints_under_an_ascii_locale(product, tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    assert "果园" in product.run("import", write(tmp_path / "果园.txt", "梨花开了。"), encoding="utf-8").stdout
