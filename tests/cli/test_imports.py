"""The commands that import, remove and rebuild."""

import json
import random
import resource
import zipfile
from unittest.mock import ANY

import pytest

from benchmarks.measures import timed_import
from tests.support.epubs import story, story_files, write, zipped


def test_options_override_and_a_folder_becomes_one_book(cli, tmp_path):
    write(tmp_path / "docs/a.txt", "梨花开了。".encode("gbk"))
    write(tmp_path / "docs/b.md", "# 二\n桃花也开了。".encode("gbk"))
    write(tmp_path / "docs/c.pdf", b"%PDF-1.4")
    (result,) = cli.imports(
        tmp_path / "docs", "--as-book", "花事", "--author", "Ida", "--language", "zh-CN", "--encoding", "gbk"
    )
    assert result["book"] == {
        "id": "hua-shi",
        "title": "花事",
        "authors": ["Ida"],
        "language": "zh-CN",
        "chapters": 2,
        "chars": 11,
        "added": ANY,
        "source_name": "docs.zip",
    }
    assert any("left out" in warning and "c.pdf" in warning for warning in result["warnings"])
    assert "no encoding" in cli.run("import", tmp_path / "docs", "--encoding", "rot13", status=2).stderr
    assert cli.run("remove", "hua-shi").stdout == "Removed hua-shi.\n"


def test_rebuild_gives_the_same_hits_and_refuses_another_library(cli, tmp_path):
    cli.imports(write(tmp_path / "a.epub", story()))
    before = cli.run("search", "frost", "--json").stdout
    assert "1 book from" in cli.run("rebuild").stdout and cli.run("search", "frost", "--json").stdout == before
    assert "--force" in cli.run("rebuild", "--library", tmp_path / "other", status=2).stderr
    assert "0 books" in cli.run("rebuild", "--force", "--library", tmp_path / "other").stdout


def test_two_imports_of_one_book_at_once(product, tmp_path):
    book = write(tmp_path / "a.epub", story())
    importers = [product.fork("import", "--json", book) for _ in range(3)]
    assert [importer.wait(60) for importer in importers] == [0, 0, 0], product.log
    results = [result for line in product.log.splitlines() for result in json.loads(line)["results"]]
    assert sorted((each["status"], each["book"]["id"]) for each in results) == [
        (status, "the-orchard") for status in ("imported", "unchanged", "unchanged")
    ]


@pytest.mark.slow
def test_an_illustrated_book_of_500_megabytes_takes_little_memory(product, tmp_path):
    picture = random.Random(1).randbytes(5_000_000)
    with zipfile.ZipFile(tmp_path / "big.epub", "w") as archive:
        for name, content in (story_files() | {f"book/{n}.jpg": picture for n in range(100)}).items():
            archive.writestr(name, content)
    assert timed_import(product, tmp_path / "big.epub")[1] < 300
    product.run("remove", "the-orchard")
    (tmp_path / "big.epub").unlink()


def with_page(page):
    return zipped(story_files() | {"book/1.xhtml": page})


@pytest.mark.slow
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
